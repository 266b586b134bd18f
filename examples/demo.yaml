# The demo: Spark-like gangs, training, builds and ad hoc queries share eight nodes. At about 35 s a Spark gang takes
# its guarantee back from a backfill. `rota serve --demo` has this file built in, and plays it again every five minutes,
# so every pod and Job in it is deleted before then.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: yunikorn}
data:
  queues.yaml: |
    partitions:
      - name: default
        queues:
          - name: root
            submitacl: "*"
            properties: {preemption.delay: 5s}
            queues:
              - name: analytics
                queues:
                  - name: etl
                    resources:
                      guaranteed: {vcore: 48}
                  - name: adhoc
                    properties: {application.sort.policy: fair}
                    resources:
                      guaranteed: {vcore: 9}
                      max: {vcore: 9}
              - name: training
                resources:
                  guaranteed: {vcore: 32, nvidia.com/gpu: 8}
              - name: ci
                maxapplications: 2
                resources:
                  guaranteed: {vcore: 16}
                  max: {vcore: 24}
              - name: services
                resources:
                  guaranteed: {vcore: 4}
              - name: backfill
---
apiVersion: v1
kind: Node
metadata:
  name: worker
  labels: {node.kubernetes.io/instance-type: general-16}
  annotations: {rota/count: "6"}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu
  labels: {node.kubernetes.io/instance-type: gpu-4}
  annotations: {rota/count: "2"}
spec:
  taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: "16", memory: 128Gi, nvidia.com/gpu: "4", pods: "110"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notebooks, namespace: services}
spec:
  replicas: 3
  selector: {matchLabels: {applicationId: notebooks}}
  template:
    metadata:
      labels: {applicationId: notebooks, queue: root.services}
      annotations: {yunikorn.apache.org/user.info: '{"user": "platform"}'}
    spec:
      schedulerName: yunikorn
      containers: [{name: main, image: notebook, resources: {requests: {cpu: "1", memory: 4Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-orders-driver
  namespace: analytics
  labels: {applicationId: etl-orders, queue: root.analytics.etl}
  annotations:
    rota/submit-at: 0s
    rota/run-for: 55s
    rota/delete-at: 2m
    yunikorn.apache.org/user.info: '{"user": "etl"}'
    yunikorn.apache.org/task-group-name: driver
    yunikorn.apache.org/task-groups: |
      [{"name": "driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
       {"name": "executor", "minMember": 5, "minResource": {"cpu": "4", "memory": "12Gi"}}]
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "1", memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-orders-exec
  namespace: analytics
  labels: {applicationId: etl-orders, queue: root.analytics.etl}
  annotations:
    rota/count: "5"
    rota/created-by: etl-orders-driver
    rota/run-for: 51s
    yunikorn.apache.org/task-group-name: executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "4", memory: 12Gi}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: unit-tests
  namespace: ci
  annotations: {rota/submit-at: 1s, rota/delete-at: 4m59s}
spec:
  parallelism: 8
  completions: 80
  template:
    metadata:
      labels: {applicationId: unit-tests, queue: root.ci}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "ci"}'
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - {name: main, image: worker, command: [sleep, "7"], resources: {limits: {cpu: "2", memory: 4Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train-vision
  namespace: training
  annotations: {rota/submit-at: 3s, rota/delete-at: 4m59s}
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      labels: {applicationId: train-vision, queue: root.training}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "research"}'
        yunikorn.apache.org/task-group-name: worker
        yunikorn.apache.org/task-groups: |
          [{"name": "worker", "minMember": 4, "minResource": {"cpu": "3", "memory": "24Gi", "nvidia.com/gpu": "1"},
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}]
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: main, image: worker, command: [sleep, "60"], resources: {limits: {cpu: "3", memory: 24Gi, nvidia.com/gpu: "1"}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: sales-query
  namespace: analytics
  labels: {applicationId: sales-query, queue: root.analytics.adhoc}
  annotations:
    rota/count: "8"
    rota/submit-at: 5s
    rota/run-for: 12s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "analyst"}'
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: worker, resources: {requests: {cpu: "3", memory: 6Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: churn-query
  namespace: analytics
  labels: {applicationId: churn-query, queue: root.analytics.adhoc}
  annotations:
    rota/count: "8"
    rota/submit-at: 9s
    rota/run-for: 12s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "marketing"}'
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: worker, resources: {requests: {cpu: "3", memory: 6Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: audit-query
  namespace: analytics
  labels: {applicationId: audit-query, queue: root.analytics.adhoc}
  annotations:
    rota/count: "8"
    rota/submit-at: 50s
    rota/run-for: 12s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "finance"}'
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: worker, resources: {requests: {cpu: "3", memory: 6Gi}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train-language
  namespace: training
  annotations: {rota/submit-at: 12s, rota/delete-at: 4m59s}
spec:
  parallelism: 8
  completions: 8
  template:
    metadata:
      labels: {applicationId: train-language, queue: root.training}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "research"}'
        yunikorn.apache.org/task-group-name: worker
        yunikorn.apache.org/task-groups: |
          [{"name": "worker", "minMember": 8, "minResource": {"cpu": "3", "memory": "24Gi", "nvidia.com/gpu": "1"},
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}]
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: main, image: worker, command: [sleep, "110"], resources: {limits: {cpu: "3", memory: 24Gi, nvidia.com/gpu: "1"}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: backfill
  namespace: analytics
  labels: {applicationId: backfill, queue: root.backfill}
  annotations:
    rota/count: "24"
    rota/submit-at: 18s
    rota/run-for: 70s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "etl"}'
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: worker, resources: {requests: {cpu: "3", memory: 8Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-clicks-driver
  namespace: analytics
  labels: {applicationId: etl-clicks, queue: root.analytics.etl}
  annotations:
    rota/submit-at: 30s
    rota/run-for: 70s
    rota/delete-at: 3m
    yunikorn.apache.org/user.info: '{"user": "etl"}'
    yunikorn.apache.org/task-group-name: driver
    yunikorn.apache.org/task-groups: |
      [{"name": "driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
       {"name": "executor", "minMember": 5, "minResource": {"cpu": "4", "memory": "12Gi"}}]
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "1", memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-clicks-exec
  namespace: analytics
  labels: {applicationId: etl-clicks, queue: root.analytics.etl}
  annotations:
    rota/count: "5"
    rota/created-by: etl-clicks-driver
    rota/run-for: 66s
    yunikorn.apache.org/task-group-name: executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "4", memory: 12Gi}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: flaky-test
  namespace: ci
  annotations: {rota/submit-at: 45s, rota/delete-at: 4m59s}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 2
  template:
    metadata:
      labels: {applicationId: flaky-test, queue: root.ci}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "ci"}'
        rota/result: Failed
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - {name: main, image: worker, command: [sleep, "6"], resources: {limits: {cpu: "2", memory: 4Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: release-build
  namespace: ci
  annotations: {rota/submit-at: 1m40s, rota/delete-at: 4m59s}
spec:
  parallelism: 6
  completions: 90
  template:
    metadata:
      labels: {applicationId: release-build, queue: root.ci}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "ci"}'
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - {name: main, image: worker, command: [sleep, "12"], resources: {limits: {cpu: "3", memory: 6Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-billing-driver
  namespace: analytics
  labels: {applicationId: etl-billing, queue: root.analytics.etl}
  annotations:
    rota/submit-at: 2m30s
    rota/run-for: 130s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "finance"}'
    yunikorn.apache.org/task-group-name: driver
    yunikorn.apache.org/task-groups: |
      [{"name": "driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
       {"name": "executor", "minMember": 10, "minResource": {"cpu": "4", "memory": "12Gi"}}]
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "1", memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: etl-billing-exec
  namespace: analytics
  labels: {applicationId: etl-billing, queue: root.analytics.etl}
  annotations:
    rota/count: "10"
    rota/created-by: etl-billing-driver
    rota/run-for: 126s
    yunikorn.apache.org/task-group-name: executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: spark, resources: {requests: {cpu: "4", memory: 12Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: analytics
  labels: {applicationId: report, queue: root.analytics.adhoc}
  annotations:
    rota/count: "15"
    rota/submit-at: 2m40s
    rota/run-for: 22s
    rota/delete-at: 4m59s
    yunikorn.apache.org/user.info: '{"user": "finance"}'
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  terminationGracePeriodSeconds: 2
  containers: [{name: main, image: worker, resources: {requests: {cpu: "3", memory: 6Gi}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fine-tune
  namespace: training
  annotations: {rota/submit-at: 3m, rota/delete-at: 4m59s}
spec:
  parallelism: 6
  completions: 6
  template:
    metadata:
      labels: {applicationId: fine-tune, queue: root.training}
      annotations:
        yunikorn.apache.org/user.info: '{"user": "research"}'
        yunikorn.apache.org/task-group-name: worker
        yunikorn.apache.org/task-groups: |
          [{"name": "worker", "minMember": 6, "minResource": {"cpu": "3", "memory": "24Gi", "nvidia.com/gpu": "1"},
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}]
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: main, image: worker, command: [sleep, "105"], resources: {limits: {cpu: "3", memory: 24Gi, nvidia.com/gpu: "1"}}}
