# Joins examples/night, which has a preemption at 02:00:30, with one of each other kind of activity but an outage.
kind: Node
metadata: {name: a-node-whose-name-is-as-long-as-a-label-may-be-0123456789012345}
status: {allocatable: {memory: 1Gi}}
---
kind: Pod
metadata:
  name: greedy
  labels: {queue: root.ml}
  annotations:
    rota/submit-at: 10m
    rota/run-for: 5m
    rota/end-reason: OOMKilled
    rota/exit-code: "137"
    yunikorn.apache.org/app-id: greedy0123456789012345678901234567890123456789012345678901234567
    yunikorn.apache.org/user.info: '{"user": "<b>eve</b>"}'
spec: {schedulerName: yunikorn, restartPolicy: Never, containers: [{name: main, image: worker}]}
---
kind: Pod
metadata:
  name: endless
  labels: {applicationId: endless, queue: root.web}
  annotations: {rota/submit-at: 3h, rota/time-limit: 30m}
spec: {schedulerName: yunikorn, restartPolicy: Never, containers: [{name: main, image: worker}]}
---
kind: Command
metadata: {annotations: {rota/submit-at: 5h}}
spec: {command: pause, queue: root.web, user: olga, reason: a runaway}
