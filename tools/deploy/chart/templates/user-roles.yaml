# The chart binds nobody to these.
# What kubectl-rota needs to find the leader and reach it. A ClusterRole would open every pod of the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-tunnel
  namespace: {{ quote .Release.Namespace }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  # A WebSocket is opened with get, and SPDY with create.
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ quote .Values.schedulerName }}]
    verbs: [get]
{{- if .Values.authentication.enabled }}
{{- $routes := list "/ws/v1/*" "/rota/v1/*" "/metrics" "/debug/fullstatedump" }}
---
# Reads everything: REST, the metrics and the web page.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-viewer
rules:
  - {nonResourceURLs: {{ toJson $routes }}, verbs: [get]}
  - {nonResourceURLs: [/ws/v1/validate-conf], verbs: [post]}
---
# Reads everything, and gives any command.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-operator
rules:
  - {nonResourceURLs: {{ toJson $routes }}, verbs: [get]}
  - {nonResourceURLs: [/rota/v1/*], verbs: [command]}
---
# Reads and commands their own applications, and the queues whose adminacl names them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-member
rules:
  - {nonResourceURLs: [/rota/v1/*], verbs: [member]}
{{- end }}
