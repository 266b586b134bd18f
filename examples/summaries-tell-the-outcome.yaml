# Each application that ends has one summary, with its true outcome, and no start time if it never started. In
# YUNIKORN-1932 that start time was -62135596800000, and every summary said Completed.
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
  name: succeeds
  labels: {applicationId: succeeds}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: fails
  labels: {applicationId: fails}
  annotations:
    rota/result: Failed
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: cancelled
  labels: {applicationId: cancelled}
  annotations:
    rota/delete-at: 10s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "3600"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: too-large
  labels: {applicationId: never-starts}
  annotations:
    rota/delete-at: 10s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "64", memory: 512Mi}}
