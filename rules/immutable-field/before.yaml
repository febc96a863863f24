apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector:
        kubernetes.io/os: linux
      containers:
      - name: app
        image: registry.example/web:1.0
        resources:
          requests: {cpu: 100m, memory: 1Gi}
          limits: {memory: 1Gi}
