# An operator's morning. The queue root.etl runs one job of ten minutes at a time, and four want it. A job in root.adhoc
# never ends, and has the rest of the node.
apiVersion: v1
kind: Node
metadata: {name: node}
status:
  allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs}
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules:
          - name: provided
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: etl
                resources: {max: {vcore: 2}}
              - name: adhoc
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: load
      labels: {applicationId: load, queue: root.etl}
      annotations: &of-ana {rota/run-for: 10m, yunikorn.apache.org/user.info: '{"user": "ana"}'}
    spec: &spec
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: main
          image: alpine
          resources: {requests: {cpu: "2"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: report, labels: {applicationId: report, queue: root.etl}, annotations: *of-ana}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata: {name: sample, labels: {applicationId: sample, queue: root.etl}, annotations: *of-ana}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata: {name: urgent, labels: {applicationId: urgent, queue: root.etl}, annotations: *of-ana}
    spec: *spec
  - apiVersion: v1
    kind: Pod
    metadata: {name: runaway, labels: {applicationId: runaway, queue: root.adhoc}}
    spec: *spec
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 1m}
spec: {command: top, application: urgent, user: olga, reason: the board meets at nine}
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 2m}
spec: {command: hold, application: report, user: ana, member: true, reason: its input is late}
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 3m}
spec: {command: move, application: sample, to: root.adhoc, user: olga}
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 5m}
spec: {command: cancel, application: runaway, user: olga, reason: it loops}
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 15m}
spec: {command: pause, queue: root.etl, for: 30m, user: olga, reason: the database is upgraded}
---
apiVersion: rota/v1
kind: Command
metadata:
  annotations: {rota/submit-at: 25m}
spec: {command: release, application: report, user: ana, member: true}
