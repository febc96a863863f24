apiVersion: apps/v1
kind: Deployment
metadata: {name: stoat, namespace: old}
spec:
  replicas: 2
  selector: {matchLabels: {app: stoat}}
  template:
    metadata: {labels: {app: stoat}}
    spec:
      containers:
      - {name: app, image: "stoat:latest", resources: {requests: {cpu: 100m, memory: 64Mi}}, securityContext: {privileged: true}}
