# A value that YuniKorn's chart also has keeps its name and meaning.

image:
  # Build it from tools/deploy/Dockerfile, and push it where the nodes can pull it.
  repository: rota
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []  # Names of Secrets.

# Each entry becomes a key of the ConfigMap yunikorn-defaults. queues.yaml can be one.
yunikornDefaults: {}

# The spec.schedulerName that Rota serves.
schedulerName: yunikorn

# Further names that it serves, such as [volcano], for operators that set their own. No other scheduler may serve them.
alsoServe: []

# Only record what the present scheduler does. Rota then has read rights alone, and the chart leaves out whatever
# YuniKorn's own release holds: yunikorn-defaults, the admission controller and the name yunikorn-service.
observe: false

# 1, or 2 with replica.url. More than one gives standbys, which without replica.url each have a log of their own.
replicaCount: null

# The log in a bucket. The scheduler is then a Deployment that needs no volume and survives a dead node.
# To move an install that has a log, see "From a volume to a bucket" in docs/install.md.
replica:
  url: ""  # s3://BUCKET/PREFIX, or file:///DIR on a shared file system of extraVolumes.
  # An existing Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and perhaps AWS_SESSION_TOKEN.
  # For a web identity, set serviceAccountAnnotations instead.
  secretName: ""
  endpoint: ""  # Of a store other than Amazon's, such as https://minio.example:9000.
  region: ""
  caConfigMap: ""  # An existing ConfigMap whose ca.crt signed the store's certificate.
  retainSize: ""  # How much of the log a pod keeps: 2Gi, or all with keepVolume. The bucket keeps all.
  stopGraceSeconds: null  # How long a pod that stops tries to ship: 10.
  keepVolume: false  # Stay a StatefulSet, and ship the log that is on its volume.
  newHistory: false  # Start a new log in an empty bucket, although the Lease names an earlier one.

# Further flags of `rota serve`, such as [--retain-age=90d, --archive=/var/lib/rota/archive].
extraArgs: []

# For the scheduler's pod and its container.
extraVolumes: []
extraVolumeMounts: []

# Unused with replica.url, unless replica.keepVolume is set.
persistence:
  size: 10Gi  # `helm upgrade` alone cannot change it: see "Growing the volume" in docs/operations.md.
  storageClassName: ""  # The cluster's default.

# Every request but those for the probes and the page's own files needs a bearer token that Kubernetes accepts.
# Turn it off for scripts that have none.
authentication:
  enabled: true

tls:
  secretName: ""  # A Secret of type kubernetes.io/tls. With it, the Service speaks HTTPS.

service:
  name: ""  # yunikorn-service, or RELEASE-observer while observing.
  type: ClusterIP
  port: 9080
  portWeb: 9889

ingress:
  enabled: false
  ingressClassName: ""
  annotations: {}
  hosts: []  # Each has `host` and `paths`.
  pathType: Prefix
  tls: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  tlsConfig: {}

# Gives the Lease the API server's priority level for elections, so that no renewal waits behind Rota's own binds.
flowSchema:
  enabled: false

serviceAccount: rota-scheduler
serviceAccountAnnotations: {}  # Such as eks.amazonaws.com/role-arn.
hostNetwork: false
resources:
  requests:
    cpu: 200m
    memory: 256Mi
  limits:
    memory: 2Gi
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
podSecurityContext: &pod
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  # Otherwise each start would open the data directory to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
schedulerSecurityContext: &container
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

embedAdmissionController: true
admissionController:
  replicaCount: 1
  serviceAccount: rota-admission-controller
  # Turn it on where the API server cannot reach the pods' network.
  hostNetwork: false
  service:
    type: ClusterIP
  resources:
    requests:
      cpu: 50m
      memory: 64Mi
    limits:
      memory: 512Mi
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
admissionPodSecurityContext: *pod
admissionContainerSecurityContext: *container
