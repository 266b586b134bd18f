apiVersion: batch/v1
kind: Job
metadata:
  generateName: backtest-
spec:
  template:
    metadata:
      labels: {applicationId: backtest}
    spec:
      activeDeadlineSeconds: 18000
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          resources: {requests: {cpu: 4}}
