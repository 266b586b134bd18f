{{- $scheme := ternary "HTTPS" "HTTP" (not (empty .Values.tls.secretName)) -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "rota.metadata" (list . "scheduler" (printf "%s-scheduler" .Release.Name)) | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  serviceName: {{ .Release.Name }}-scheduler
  # A standby is never ready, so nothing may wait for it to be.
  podManagementPolicy: Parallel
  updateStrategy:
    type: {{ ternary "OnDelete" "RollingUpdate" (gt (int .Values.replicaCount) 1) }}
  selector:
    matchLabels:
      {{- include "rota.selector" (list . "scheduler") | nindent 6 }}
  template:
    {{- include "rota.pod" (list . "scheduler" .Values) | nindent 4 }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      containers:
        - name: rota
          {{- include "rota.image" . | nindent 10 }}
          args:
            - serve
            - --listen=:9080
            - --namespace={{ .Release.Namespace }}
            - --scheduler-name={{ .Values.schedulerName }}
            - {{ ternary "--observe" "--leader-elect" .Values.observe }}
            {{- if .Values.authentication.enabled }}
            - --require-tokens
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/rota/tls/tls.crt
            - --tls-key=/etc/rota/tls/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # As a variable, it also serves `kubectl exec ... -- rota verify`.
            - {name: ROTA_DATA, value: /var/lib/rota/data}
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
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with .Values.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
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
