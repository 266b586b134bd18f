# Blocks b1 and b2, each with racks r1 and r2 of 4 nodes of 8 GPUs. The free nodes are 4, 3, 3 and 2, in path order.
kind: Node
metadata:
  name: b2-r2
  labels: {example.com/block: b2, example.com/rack: r2}
  annotations: {rota/count: "4"}
status: {allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 8}}
---
kind: Node
metadata:
  name: b1-r2
  labels: {example.com/block: b1, example.com/rack: r2}
  annotations: {rota/count: "4"}
status: {allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 8}}
---
kind: Node
metadata:
  name: b2-r1
  labels: {example.com/block: b2, example.com/rack: r1}
  annotations: {rota/count: "4"}
status: {allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 8}}
---
kind: Node
metadata:
  name: b1-r1
  labels: {example.com/block: b1, example.com/rack: r1}
  annotations: {rota/count: "4"}
status: {allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 8}}
---
kind: Pod
metadata: {name: old-b1-r2-3, labels: {applicationId: old-b1-r2-3, queue: root.other}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 30
  nodeName: b1-r2-3
  containers: [{name: main, resources: {requests: {cpu: 1, nvidia.com/gpu: 8}}}]
---
kind: Pod
metadata: {name: old-b2-r1-3, labels: {applicationId: old-b2-r1-3, queue: root.other}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 30
  nodeName: b2-r1-3
  containers: [{name: main, resources: {requests: {cpu: 1, nvidia.com/gpu: 8}}}]
---
kind: Pod
metadata: {name: old-b2-r2-2, labels: {applicationId: old-b2-r2-2, queue: root.other}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 30
  nodeName: b2-r2-2
  containers: [{name: main, resources: {requests: {cpu: 1, nvidia.com/gpu: 8}}}]
---
kind: Pod
metadata: {name: old-b2-r2-3, labels: {applicationId: old-b2-r2-3, queue: root.other}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 30
  nodeName: b2-r2-3
  containers: [{name: main, resources: {requests: {cpu: 1, nvidia.com/gpu: 8}}}]
