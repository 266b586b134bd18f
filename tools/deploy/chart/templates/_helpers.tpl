{{/* Each of these three takes (list $ COMPONENT ...). The webhook leaves pods labelled `app: yunikorn` alone. */}}
{{- define "rota.selector" -}}
app: yunikorn
component: rota-{{ index . 1 }}
release: {{ (first .).Release.Name | quote }}
{{- end }}

{{- define "rota.metadata" -}}
name: {{ index . 2 | quote }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "rota.selector" . | nindent 2 }}
{{- end }}

{{/* The start of a pod template. The third item holds the component's values. */}}
{{- define "rota.pod" -}}
{{- $values := index . 2 -}}
metadata:
  labels:
    {{- merge (include "rota.selector" . | fromYaml) ($values.podLabels | default dict) | toYaml | nindent 4 }}
  annotations: {{ toJson $values.podAnnotations }}
spec:
  # Never Rota, which could not start itself.
  schedulerName: default-scheduler
  serviceAccountName: {{ $values.serviceAccount | quote }}
  # A Service named rota would otherwise set variables that read as flags.
  enableServiceLinks: false
  {{- if $values.hostNetwork }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with (first .).Values.imagePullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "rota.image" -}}
{{- if hasSuffix "apache/yunikorn" .Values.image.repository }}
{{- fail "image.repository names YuniKorn's image. Set it, and image.tag, to Rota's." }}
{{- end -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"") | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "rota.serviceName" -}}
{{ .Values.service.name | default (ternary (printf "%s-observer" .Release.Name) "yunikorn-service" .Values.observe) }}
{{- end }}

{{/* A role and its binding to one account, from (list $ COMPONENT KIND ACCOUNT). The rules follow it. */}}
{{- define "rota.role" -}}
{{- $release := (first .).Release -}}
{{- $kind := index . 2 -}}
{{- $name := printf "%s-%s" $release.Name (index . 1) -}}
{{- $metadata := include "rota.metadata" (list (first .) (index . 1) $name) | fromYaml -}}
{{- if eq $kind "ClusterRole" }}{{ $metadata = omit $metadata "namespace" }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ index . 3 | quote }}, namespace: {{ quote $release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
{{- end }}
