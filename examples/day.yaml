# The cluster of docs/day-to-day.md. Ana's Spark job fills root.etl, so Bo's two reports wait. Cy's crawler has run away.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: yunikorn}
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules: [{name: provided}]
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: etl
                maxapplications: 5
                resources: {max: {vcore: 8}}
              - name: ml
                resources: {max: {pods: 4}}
              - name: urgent
---
apiVersion: v1
kind: Node
metadata:
  name: node
  annotations: {rota/count: "2"}
status:
  allocatable: {cpu: "10", memory: 32Gi, pods: "110"}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: orders
      namespace: etl
      labels: {spark-app-selector: spark-d5f6e2, spark-app-name: nightly-orders, queue: root.etl}
      annotations: {rota/count: "2", yunikorn.apache.org/user.info: '{"user": "ana"}'}
    spec: &spec
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: main
          image: alpine
          resources: {requests: {cpu: "4"}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: crawler
      namespace: ml
      labels: {applicationId: crawler, queue: root.ml}
      annotations: {rota/count: "9", yunikorn.apache.org/user.info: '{"user": "cy"}'}
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: main
          image: alpine
          resources: {requests: {cpu: "1"}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sales
      namespace: etl
      labels: {applicationId: sales, queue: root.etl}
      annotations: {rota/submit-at: 1s, yunikorn.apache.org/user.info: '{"user": "bo"}'}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata:
      name: stock
      namespace: etl
      labels: {applicationId: stock, queue: root.etl}
      annotations: {rota/submit-at: 1s, yunikorn.apache.org/user.info: '{"user": "bo"}'}
    spec: *spec
