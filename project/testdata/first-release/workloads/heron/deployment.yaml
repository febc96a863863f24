apiVersion: apps/v1
kind: Deployment
metadata: {name: heron}
spec:
  replicas: 2
  selector: {matchLabels: {app: heron}}
  template:
    metadata: {labels: {app: heron}}
    spec:
      containers:
      - {name: app, image: "heron:latest", resources: {requests: {cpu: 100m, memory: 64Mi}}, securityContext: {privileged: true}}
