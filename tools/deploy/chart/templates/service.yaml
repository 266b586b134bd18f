{{- $name := include "rota.serviceName" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "rota.metadata" (list . "scheduler" $name) | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  {{- if and (.Values.replica).url (ne .Values.service.type "LoadBalancer") }}
  # A standby is a little behind, so a client that changed pods would see time go back. Some load balancers refuse this.
  sessionAffinity: ClientIP
  {{- end }}
  selector:
    {{- include "rota.selector" (list . "scheduler") | nindent 4 }}
  # Where YuniKorn has its REST API and its web page. Rota serves both on one port.
  ports:
    - {name: yunikorn-core, port: {{ .Values.service.port }}, targetPort: http}
    - {name: yunikorn-service, port: {{ .Values.service.portWeb }}, targetPort: http}
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "rota.metadata" (list $ "scheduler" $.Release.Name) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .ingressClassName }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls: {{ toJson .tls }}
  rules:
    {{- range .hosts }}
    - host: {{ quote .host }}
      http:
        paths:
          {{- range .paths | default (list "/") }}
          - path: {{ quote . }}
            pathType: {{ $.Values.ingress.pathType }}
            backend:
              service: {name: {{ quote $name }}, port: {number: {{ $.Values.service.portWeb }} }}
          {{- end }}
    {{- end }}
{{- end }}
{{- end }}
{{- with .Values.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $.Release.Name }}-scheduler
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ toJson .labels }}
spec:
  selector:
    matchLabels:
      {{- include "rota.selector" (list $ "scheduler") | nindent 6 }}
  endpoints:
    - port: yunikorn-core
      path: /metrics
      interval: {{ quote .interval }}
      {{- if $.Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson .tlsConfig }}
      {{- end }}
      {{- if $.Values.authentication.enabled }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      {{- end }}
{{- end }}
{{- end }}
