# For its first 3 s one application runs. Then one with markup for a name joins it, and a third waits for ever.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: yunikorn}
data:
  queues.yaml: |
    partitions:
      - name: default
        queues:
          - name: root
            submitacl: "*"
            properties: {rota.fairshare.half-life: 1h}
            queues:
              - {name: etl, resources: {guaranteed: {vcore: 2}, max: {vcore: 8}}}
              - {name: idle, properties: {rota.budget: vcore=10}}
---
apiVersion: v1
kind: Node
metadata: {name: node, annotations: {rota/count: "5000"}}
status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
---
apiVersion: v1
kind: Pod
metadata: {name: first, labels: {applicationId: first, queue: root.etl}, annotations: {rota/count: "3"}}
spec:
  schedulerName: yunikorn
  containers: [{name: main, image: worker, resources: {requests: {cpu: "1", memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: markup
  labels: {queue: root.etl}
  annotations:
    rota/submit-at: 3s
    yunikorn.apache.org/app-id: '<img src=x onerror="document.title=1">&amp;/?#'
spec:
  schedulerName: yunikorn
  containers: [{name: main, image: worker, resources: {requests: {cpu: "4"}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: held, labels: {applicationId: held, queue: root.etl}, annotations: {rota/submit-at: 4s}}
spec:
  schedulerName: yunikorn
  containers: [{name: main, image: worker, resources: {requests: {cpu: "2"}}}]
