# Two nodes of four H100s and one of four A100s, published by a DRA driver. The queue root.research may use four H100s.
# Its sweep prefers them and falls back on the A100s. root.serving needs H100s, and two of its pods share one.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs}
data:
  queues.yaml: |
    partitions:
      - name: default
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: research
                resources:
                  max: {nvidia.com/gpu: 8, nvidia.com/gpu@NVIDIA-H100-80GB-HBM3: 4}
              - name: serving
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
    - cel: {expression: device.driver == 'gpu.nvidia.com'}
---
apiVersion: v1
kind: Node
metadata: {name: hopper, annotations: {rota/count: "2"}}
status: {allocatable: {cpu: 64, memory: 512Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: hopper-gpus, annotations: {rota/count: "2"}}
spec:
  driver: gpu.nvidia.com
  nodeName: hopper
  pool: {name: hopper, generation: 1, resourceSliceCount: 1}
  devices:
    - &h100
      name: gpu-0
      attributes: {productName: {string: NVIDIA H100 80GB HBM3}}
      capacity: {memory: {value: 80Gi}}
    - {<<: *h100, name: gpu-1}
    - {<<: *h100, name: gpu-2}
    - {<<: *h100, name: gpu-3}
---
apiVersion: v1
kind: Node
metadata: {name: ampere}
status: {allocatable: {cpu: 64, memory: 512Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: ampere-gpus}
spec:
  driver: gpu.nvidia.com
  nodeName: ampere
  pool: {name: ampere, generation: 1, resourceSliceCount: 1}
  devices:
    - &a100
      name: gpu-0
      attributes: {productName: {string: NVIDIA A100-SXM4-40GB}}
      capacity: {memory: {value: 40Gi}}
    - {<<: *a100, name: gpu-1}
    - {<<: *a100, name: gpu-2}
    - {<<: *a100, name: gpu-3}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two-gpus}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          firstAvailable:
            - name: large
              deviceClassName: gpu.nvidia.com
              count: 2
              selectors:
                - cel: {expression: "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) >= 0"}
            - {name: any, deviceClassName: gpu.nvidia.com, count: 2}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sweep, annotations: {rota/run-for: 1h}}
spec:
  parallelism: 6
  completions: 6
  template:
    metadata:
      labels: {applicationId: sweep, queue: root.research}
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      resourceClaims:
        - {name: gpus, resourceClaimTemplateName: two-gpus}
      containers:
        - name: train
          resources:
            requests: {cpu: 8, memory: 64Gi}
            claims: [{name: gpus}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: chat-gpu}
spec:
  devices:
    requests:
      - name: gpu
        exactly:
          deviceClassName: gpu.nvidia.com
          selectors:
            - cel: {expression: "device.attributes['gpu.nvidia.com'].productName.contains('H100')"}
---
apiVersion: v1
kind: Pod
metadata:
  name: chat
  labels: {applicationId: chat, queue: root.serving}
  annotations: {rota/count: "2", rota/submit-at: 10m, rota/run-for: 90m}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  resourceClaims:
    - {name: gpu, resourceClaimName: chat-gpu}
  containers:
    - name: serve
      resources:
        requests: {cpu: 4, memory: 32Gi}
        claims: [{name: gpu}]
