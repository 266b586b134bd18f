# Running pods are deleted, as with kubectl. The container history and the running count agree at every point, and the
# application ends. In YUNIKORN-408 they disagreed, and it never finished.
apiVersion: v1
kind: Node
metadata:
  name: node
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata:
  name: early
  labels: {applicationId: batch}
  annotations:
    rota/delete-at: 90s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 10
  containers:
    - name: main
      image: alpine
      command: [sleep, "3600"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: late
  labels: {applicationId: batch}
  annotations:
    rota/count: "2"
    rota/delete-at: 3m
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 10
  containers:
    - name: main
      image: alpine
      command: [sleep, "3600"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
