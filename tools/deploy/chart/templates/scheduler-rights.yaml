{{- $account := .Values.serviceAccount -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "rota.metadata" (list . "scheduler" $account) | nindent 2 }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
---
{{ include "rota.role" (list . "scheduler" "ClusterRole" $account) }}
rules:
  - apiGroups: [""]
    resources: [pods, nodes, namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  # These declare pod groups. None has to be installed.
  - apiGroups: [scheduling.k8s.io, scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list, watch]
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list, watch]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [list, watch]}
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, resourceclaims, devicetaintrules]
    verbs: [list, watch]
  # It shows whether to believe who is said to have changed the configuration.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [yunikorn-admission-controller-mutations]
    verbs: [get]
  {{- if or (not .Values.observe) (.Values.replica).url }}
  # Its UID says whether the log is this cluster's, before the Lease is taken or the replica is touched.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  {{- end }}
  {{- if not .Values.observe }}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  # Placeholders are created, and they and victims are deleted.
  - {apiGroups: [""], resources: [pods], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods/status, persistentvolumeclaims, persistentvolumes], verbs: [patch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaims/status], verbs: [patch]}
  # From Kubernetes 1.36, a change to a claim's allocation needs this too.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/binding], verbs: [patch]}
  # A plain request that a DeviceClass serves gets a claim, which the pod owns.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods/finalizers], verbs: [update]}
  # Its phase is set if Rota serves the name volcano, which extraArgs can say too.
  - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  {{- end }}
  {{- if .Values.authentication.enabled }}
  # These are questions. The API server stores nothing for them.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- end }}
---
{{ include "rota.role" (list . "scheduler" "Role" $account) }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
  {{- if not .Values.observe }}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ quote .Values.schedulerName }}]
    verbs: [get, update]
  {{- end }}
