about: >-
  Fargate runs the pods that a profile selects and no others, whatever they tolerate. The one EC2 node is too small.
runs:
- args: selected.yaml -i cluster.yaml
  exit: 0
  holds: ['Deployment/web install']
- args: unlabelled.yaml -i cluster.yaml
  exit: 1
  findings:
  - {rule: unschedulable, level: error, object: Deployment/web, fit: 0, want: 1}
- args: too-large.yaml -i cluster.yaml
  exit: 1
  findings:
  - {rule: unschedulable, level: error, object: Deployment/web, at: 'too-large.yaml: cpu: 17'}
