{{/* After `helm upgrade --reuse-values` the map `replica` may lack any key, so its defaults are here. */}}

{{/* Not empty if the scheduler is a Deployment, whose pods have no volume. */}}
{{- define "rota.diskless" -}}
{{ if and (.Values.replica).url (not .Values.replica.keepVolume) }}true{{ end }}
{{- end }}

{{- define "rota.podCount" -}}
{{- if kindIs "invalid" .Values.replicaCount -}}
{{ if and (include "rota.diskless" .) (not .Values.observe) }}2{{ else }}1{{ end }}
{{- else -}}
{{ .Values.replicaCount }}
{{- end }}
{{- end }}

{{- define "rota.stopGraceSeconds" -}}
{{ .Values.replica.stopGraceSeconds | default 10 | int }}
{{- end }}

{{/* The item of extraArgs that sets a flag, from (list $ FLAG). */}}
{{- define "rota.extraArg" -}}
{{- $pattern := printf "^%s(=|$)" (index . 1) -}}
{{ range (first .).Values.extraArgs }}{{ if regexMatch $pattern (toString .) }}{{ . }}{{ end }}{{ end }}
{{- end }}

{{- define "rota.replicaArgs" -}}
- {{ printf "--replica=%s" .Values.replica.url | quote }}
- --stop-grace={{ include "rota.stopGraceSeconds" . }}s
{{- if .Values.replica.newHistory }}
- --new-history
{{- end }}
{{- $size := .Values.replica.retainSize | default (ternary "" "2Gi" (empty (include "rota.diskless" .))) }}
{{- if and $size (not (include "rota.extraArg" (list . "--retain-size"))) }}
- --retain-size={{ toJson $size | trimAll "\"" }}
{{- end }}
{{- end }}

{{/* From the map `replica`. The Secret's keys are named, since any other could set a flag. */}}
{{- define "rota.replicaEnv" -}}
{{- with .endpoint }}
- {name: AWS_ENDPOINT_URL, value: {{ quote . }}}
{{- end }}
{{- with .region }}
- {name: AWS_REGION, value: {{ quote . }}}
{{- end }}
{{- if .caConfigMap }}
- {name: AWS_CA_BUNDLE, value: /etc/rota/replica-ca/ca.crt}
{{- end }}
{{- with $secret := .secretName }}
{{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" "AWS_SESSION_TOKEN" }}
- name: {{ . }}
  valueFrom:
    secretKeyRef: {name: {{ quote $secret }}, key: {{ . }}, optional: {{ eq . "AWS_SESSION_TOKEN" }}}
{{- end }}
{{- end }}
{{- end }}
