# An application is Running once its pod runs, and Completed after the pod ends, whether or not anyone deletes the pod.
# In YUNIKORN-230 it stayed in Starting.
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
  name: kept
  labels: {applicationId: kept}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "30"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: deleted
  labels: {applicationId: deleted}
  annotations:
    rota/delete-at: 45s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "30"]
      resources: {requests: {cpu: "1", memory: 512Mi}}
