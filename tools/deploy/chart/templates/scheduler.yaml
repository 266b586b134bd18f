{{- $scheme := ternary "HTTPS" "HTTP" (not (empty .Values.tls.secretName)) -}}
{{- $replica := ternary dict .Values.replica (empty (.Values.replica).url) -}}
{{- $diskless := include "rota.diskless" . -}}
{{- $pods := include "rota.podCount" . -}}
apiVersion: apps/v1
kind: {{ if $diskless }}Deployment{{ else }}StatefulSet{{ end }}
metadata:
  {{- include "rota.metadata" (list . "scheduler" (printf "%s-scheduler" .Release.Name)) | nindent 2 }}
spec:
  replicas: {{ $pods }}
  {{- if not $diskless }}
  serviceName: {{ .Release.Name }}-scheduler
  # A standby is never ready, so nothing may wait for it to be.
  podManagementPolicy: Parallel
  updateStrategy:
    type: {{ ternary "OnDelete" "RollingUpdate" (gt (int $pods) 1) }}
  {{- else if .Values.observe }}
  # No Lease keeps two observers from writing at once.
  strategy:
    type: Recreate
  {{- else if .Values.hostNetwork }}
  # The old pod holds the node's port.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- else }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- end }}
  selector:
    matchLabels:
      {{- include "rota.selector" (list . "scheduler") | nindent 6 }}
  template:
    {{- include "rota.pod" (list . "scheduler" .Values) | nindent 4 }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- if $replica }}
      # The last snapshot and freeing the Lease come on top of the time for shipping.
      terminationGracePeriodSeconds: {{ add (include "rota.stopGraceSeconds" .) 30 }}
      {{- end }}
      {{- if $diskless }}
      # A wish, so that a small or full cluster still has a standby. Pods that an update is about to remove do not count.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "rota.selector" (list . "scheduler") | nindent 14 }}
      {{- end }}
      containers:
        - name: rota
          {{- include "rota.image" . | nindent 10 }}
          args:
            - serve
            - --listen=:9080
            - --namespace={{ .Release.Namespace }}
            - --scheduler-name={{ .Values.schedulerName }}
            {{- with .Values.alsoServe }}
            - {{ printf "--also-serve=%s" (join "," .) | quote }}
            {{- end }}
            - {{ ternary "--observe" "--leader-elect" .Values.observe }}
            {{- if .Values.authentication.enabled }}
            - --require-tokens
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/rota/tls/tls.crt
            - --tls-key=/etc/rota/tls/tls.key
            {{- end }}
            {{- if $replica }}
            {{- include "rota.replicaArgs" . | nindent 12 }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # As a variable, it also serves `kubectl exec ... -- rota verify`.
            - {name: ROTA_DATA, value: /var/lib/rota/data}
            {{- with include "rota.replicaEnv" $replica | trim }}
            {{- nindent 12 . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 9080}
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /livez, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.schedulerSecurityContext }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rota}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/rota/tls, readOnly: true}
            {{- end }}
            {{- if $replica.caConfigMap }}
            - {name: replica-ca, mountPath: /etc/rota/replica-ca, readOnly: true}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- if $diskless }}
        # No sizeLimit: it would evict the pod just when the bucket is away and the frames are nowhere else.
        - {name: data, emptyDir: {}}
        {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with $replica.caConfigMap }}
        - {name: replica-ca, configMap: {name: {{ quote . }}}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
  {{- if not $diskless }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size | quote }}
  {{- end }}
