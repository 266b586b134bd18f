# One pod is applied and deleted every 5 s, so its application keeps going from Completing back to Running. The count of
# running applications is 0 or 1 throughout. In YUNIKORN-2010 it fell below zero.
apiVersion: v1
kind: Node
metadata:
  name: node
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: List
items:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: &metadata
      name: sleeper
      labels: {applicationId: sleeper}
      annotations: {rota/submit-at: 0s, rota/delete-at: 50ms}  # The first is deleted before it runs.
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: alpine
          command: [sleep, "3600"]
          resources: {requests: {cpu: "1", memory: 512Mi}}
  - {<<: *pod, metadata: {<<: *metadata, annotations: {rota/submit-at: 5s, rota/delete-at: 8s}}}
  - {<<: *pod, metadata: {<<: *metadata, annotations: {rota/submit-at: 10s, rota/delete-at: 13s}}}
  - {<<: *pod, metadata: {<<: *metadata, annotations: {rota/submit-at: 15s, rota/delete-at: 18s}}}
  - {<<: *pod, metadata: {<<: *metadata, annotations: {rota/submit-at: 20s, rota/delete-at: 23s}}}
  - {<<: *pod, metadata: {<<: *metadata, annotations: {rota/submit-at: 25s, rota/delete-at: 28s}}}
