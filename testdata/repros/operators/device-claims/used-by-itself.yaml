apiVersion: v1
kind: Pod
metadata: {name: web-0, namespace: shop, ownerReferences: [{kind: Deployment, name: web}]}
spec: {nodeName: w-1, containers: [{name: c}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: web-0-gpu, namespace: shop}
status:
  allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: p, device: a}]}}
  reservedFor: [{resource: pods, name: web-0}]
