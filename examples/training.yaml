# Training jobs as pod groups, on four nodes of 8 GPUs. Each worker fills a node.
#
#   rota simulate examples/training.yaml --also-serve volcano --data training
#   rota explain app default.mpi --data training
kind: Node
metadata:
  name: gpu
  annotations: {rota/count: "4"}
status: {allocatable: {cpu: "64", memory: 512Gi, nvidia.com/gpu: "8"}}
---
# An Indexed Job that opts in. Three start together, and the fourth index follows alone.
apiVersion: batch/v1
kind: Job
metadata: {name: tune}
spec:
  completionMode: Indexed
  parallelism: 3
  completions: 4
  template:
    metadata:
      annotations: {rota/gang: "true"}
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers: [{name: main, image: busybox, command: [sleep, "600"], resources: {limits: {nvidia.com/gpu: 8}}}]
---
# What the MPI operator makes with --gang-scheduling=volcano. One node is free, and it takes none until it can have three.
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  name: mpi
  annotations: {rota/submit-at: 1m}
spec: {minMember: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: mpi-worker
  annotations: {rota/count: "3", rota/submit-at: 1m, scheduling.k8s.io/group-name: mpi}
spec:
  schedulerName: volcano
  restartPolicy: Never
  containers: [{name: main, image: busybox, command: [sleep, "1200"], resources: {limits: {nvidia.com/gpu: 8}}}]
---
# The data is fetched first. Then two Jobs of two workers are one group, which needs the whole cluster.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pretrain
  annotations: {rota/submit-at: 15m}
spec:
  replicatedJobs:
    - name: fetch
      template:
        spec:
          template:
            metadata:
              annotations: {rota/gang: "true"}
            spec:
              schedulerName: yunikorn
              containers: [{name: main, image: busybox, command: [sleep, "120"], resources: {requests: {cpu: 2}}}]
    - name: workers
      replicas: 2
      dependsOn: [{name: fetch, status: Complete}]
      template:
        spec:
          parallelism: 2
          completions: 2
          template:
            metadata:
              annotations: {rota/gang: "true"}
            spec:
              schedulerName: yunikorn
              containers: [{name: main, image: busybox, command: [sleep, "3600"], resources: {limits: {nvidia.com/gpu: 8}}}]
