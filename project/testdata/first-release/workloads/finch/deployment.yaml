apiVersion: apps/v1
kind: Deployment
metadata: {name: finch}
spec:
  replicas: 2
  selector: {matchLabels: {app: finch}}
  template:
    metadata: {labels: {app: finch}}
    spec:
      containers:
      - {name: app, image: "finch:latest", resources: {requests: {cpu: 32, memory: 64Mi}}, securityContext: {privileged: true}}
