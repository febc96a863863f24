apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: batch-1}
spec:
  replicas: 1
  strategy: {rollingUpdate: {maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, runs-on: fargate}}
    spec:
      containers: [{name: c, image: "registry.example.com/c:1", resources: {requests: {cpu: 17}}}]
