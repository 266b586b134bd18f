# On one node of 10 cores, etl has 6 until minute 100. Training arrives at minute 10 for 8, and a report after it.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs}
data:
  queues.yaml: |
    partitions:
      - name: default
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: default
                properties: {rota.time.max: 6h}
---
apiVersion: v1
kind: Node
metadata: {name: node}
status: {allocatable: {cpu: 10, memory: 64Gi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: etl
  labels: {applicationId: etl, yunikorn.apache.org/username: ana}
  annotations: {rota/time-limit: 100m, rota/run-for: 90m, rota/submit-at: 0s}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 6}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: training
  labels: {applicationId: training, yunikorn.apache.org/username: bo}
  annotations: {rota/time-limit: 1h, rota/run-for: 50m, rota/submit-at: 10m}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 8}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: report
  labels: {applicationId: report, yunikorn.apache.org/username: cy}
  annotations: {rota/time-limit: 3h, rota/run-for: 20m, rota/submit-at: 12m}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 5}}}]
