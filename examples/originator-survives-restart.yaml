# Run it with --restart-at 5s. The driver stays the originator, though its executors and placeholders were made in the
# same second and sort before it, and the applications that wait keep their order. In YUNIKORN-2665 the originator
# became whichever pod was listed first.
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
  name: word-count-driver
  labels: {applicationId: word-count}
  annotations:
    rota/run-for: 40s
    yunikorn.apache.org/task-group-name: driver
    yunikorn.apache.org/task-groups: |
      [{"name": "driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "512Mi"}},
       {"name": "executor", "minMember": 3, "minResource": {"cpu": "1", "memory": "512Mi"}}]
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: executor
  labels: {applicationId: word-count}
  annotations:
    rota/count: "2"
    rota/created-by: word-count-driver
    rota/run-for: 39s
    yunikorn.apache.org/task-group-name: executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: executor-late
  labels: {applicationId: word-count}
  annotations:
    rota/submit-at: 10s
    rota/created-by: word-count-driver
    rota/run-for: 29s
    yunikorn.apache.org/task-group-name: executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      resources: {requests: {cpu: "1", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: second
  labels: {applicationId: second}
  annotations:
    rota/submit-at: 1s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "4", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: third
  labels: {applicationId: third}
  annotations:
    rota/submit-at: 1s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "4", memory: 512Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: fourth
  labels: {applicationId: fourth}
  annotations:
    rota/submit-at: 1s
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      command: [sleep, "10"]
      resources: {requests: {cpu: "4", memory: 512Mi}}
