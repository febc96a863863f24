apiVersion: speclint/v1
kind: Inventory
kubernetes: "1.33"
pools:
- name: m5.xlarge
  count: 3
  names: [node-1, node-2, node-3]
  zones: [zone-1, zone-0]
  allocatable: {cpu: 4, memory: 16Gi, pods: 58}
  labels: {node.kubernetes.io/instance-type: m5.xlarge}
  unknownLabels: []
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: kube-system}
spec:
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: agent, resources: {requests: {cpu: 500m}}}]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
