{{- if not .Values.observe }}
{{- /* The older spellings that YuniKorn's chart had for some entries. */}}
{{- $older := dict "queues.yaml" .Values.configuration "service.placeholderImage" .Values.placeHolderImage }}
{{- range list "processNamespaces" "bypassNamespaces" "labelNamespaces" "noLabelNamespaces" }}
{{- $_ := set $older (print "admissionController.filtering." .) (get $.Values.admissionController .) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rota.metadata" (list . "scheduler" "yunikorn-defaults") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- range $key, $value := $older }}
  {{- if and $value (not (hasKey ($.Values.yunikornDefaults | default dict) $key)) }}
  {{ quote $key }}: {{ quote $value }}
  {{- end }}
  {{- end }}
  {{- range $key, $value := .Values.yunikornDefaults }}
  {{- /* Helm reads every number as a float, and would print a million as 1e+06. */}}
  {{ quote $key }}: {{ ternary (toJson $value) $value (kindIs "float64" $value) | quote }}
  {{- end }}
{{- end }}
