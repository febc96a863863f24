apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrator
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {argocd.argoproj.io/hook: PreSync}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: migrator  # want "needs ServiceAccount/migrator"
      containers:
      - name: migrate
        image: registry.example/migrate:1.0
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 64Mi}}
