{{- if and (include "rota.diskless" .) (not .Values.observe) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "rota.metadata" (list . "scheduler" (printf "%s-scheduler" .Release.Name)) | nindent 2 }}
spec:
  maxUnavailable: 1
  # Pods that wait for the bucket must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "rota.selector" (list . "scheduler") | nindent 6 }}
{{- end }}
