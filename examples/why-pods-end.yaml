# Pods that end in different ways, a Spark job whose driver is outside the cluster, and a quota that is raised.
#
#   rota simulate examples/why-pods-end.yaml --data ends
#   rota export --data ends --what summaries
#   rota export --data ends --what config --queue root.etl
kind: Node
metadata: {name: worker}
status: {allocatable: {cpu: "8", memory: 32Gi}}
---
kind: ConfigMap
metadata: {name: yunikorn-configs}
data:
  queues.yaml: |
    partitions:
      - queues:
          - name: root
            submitacl: "*"
            queues: [{name: default}, {name: etl, resources: {max: {vcore: 2}}}]
---
kind: ConfigMap
metadata:
  name: yunikorn-configs
  annotations: {rota/submit-at: 1m, kubernetes.io/change-cause: month-end close}
  managedFields:
    - {manager: kubectl-edit, time: "2026-01-01T00:01:00Z", fieldsV1: {f:data: {f:queues.yaml: {}}}}
data:
  queues.yaml: |
    partitions:
      - queues:
          - name: root
            submitacl: "*"
            queues: [{name: default}, {name: etl, resources: {max: {vcore: 4}}}]
---
# It runs out of memory, and so does its one retry.
kind: Job
metadata:
  name: greedy
  annotations: {rota/run-for: 10s, rota/end-reason: OOMKilled, rota/exit-code: "137"}
spec:
  backoffLimit: 1
  template:
    metadata: {labels: {applicationId: greedy}}
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers: [{name: main, image: workload, resources: {requests: {cpu: "1"}}}]
---
kind: Pod
metadata: {name: slow, labels: {applicationId: slow}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  activeDeadlineSeconds: 20
  containers: [{name: main, image: workload, resources: {requests: {cpu: "1"}}}]
---
kind: Pod
metadata:
  name: drained
  labels: {applicationId: drained}
  annotations: {rota/delete-at: 25s, rota/end-reason: EvictionByEvictionAPI, rota/exit-code: "143"}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{name: main, image: workload, resources: {requests: {cpu: "1"}}}]
---
# Their driver stops them, and deletes them.
kind: Pod
metadata:
  name: notebook-exec
  labels: {spark-app-selector: notebook, spark-role: executor}
  annotations: {rota/count: "2", rota/delete-at: 40s, rota/exit-code: "0"}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{name: main, image: spark, resources: {requests: {cpu: "1"}}}]
