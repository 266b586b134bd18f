# A night on two nodes. Ana's backfill fills the queue root.etl, so Bo's two reports wait for it. Cy's training takes
# the rest of the cluster, until Di's service claims what its queue is guaranteed.
apiVersion: v1
kind: Node
metadata:
  name: node
  annotations: {rota/count: "2"}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata:
  name: backfill
  namespace: etl
  labels: {applicationId: backfill, queue: root.etl, cost-center: data}
  annotations: {rota/count: "2", rota/run-for: 6h, yunikorn.apache.org/user.info: '{"user": "ana"}'}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: main
      image: alpine
      resources: {requests: {cpu: "4", memory: 8Gi}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: training
      namespace: ml
      labels: {applicationId: training, queue: root.ml, cost-center: research}
      annotations: {rota/count: "2", rota/run-for: 4h, yunikorn.apache.org/user.info: '{"user": "cy"}'}
    spec: &spec
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: main
          image: alpine
          resources: {requests: {cpu: "4", memory: 8Gi}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sales
      namespace: etl
      labels: {applicationId: sales, queue: root.etl, cost-center: data}
      annotations: {rota/submit-at: 30m, rota/run-for: 20m, yunikorn.apache.org/user.info: '{"user": "bo"}'}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata:
      name: stock
      namespace: etl
      labels: {applicationId: stock, queue: root.etl, cost-center: data}
      annotations: {rota/submit-at: 1h, rota/run-for: 20m, yunikorn.apache.org/user.info: '{"user": "bo"}'}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata:
      name: search
      namespace: web
      labels: {applicationId: search, queue: root.web, cost-center: product}
      annotations: {rota/submit-at: 2h, rota/run-for: 1h, yunikorn.apache.org/user.info: '{"user": "di"}'}
    spec: *spec
