# 50,000 pods are placed on 5,000 nodes, run for a minute, and end.
apiVersion: v1
kind: Node
metadata:
  name: node
  annotations: {rota/count: "5000"}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata:
  name: task
  labels: {applicationId: sweep}
  annotations: {rota/count: "50000"}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "60"]
      resources: {requests: {cpu: "1", memory: 1Gi}}
