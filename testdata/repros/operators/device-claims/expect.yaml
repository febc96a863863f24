about: >-
  Two pods each claim one of two devices. What is unknown about devices, or cannot be counted by node, is no error and no tick.
runs:
- args: app.yaml -i nodes.yaml -i local.yaml --strict
  exit: 0
  holds: ['Deployment/web install']
- args: app.yaml -i nodes.yaml -i local.yaml -i used-by-other.yaml
  exit: 1
  findings:
  - {rule: unschedulable, level: error, fit: 1, want: 2, says: cannot allocate all claims, mentions: 'app.yaml: resourceClaims'}
- args: app.yaml -i nodes.yaml -i local.yaml -i used-by-itself.yaml
  exit: 0
  holds: ['Deployment/web install']
- args: app.yaml -i nodes.yaml
  exit: 0
  findings:
  - {rule: not-checked, object: Deployment/web, says: lists no DeviceClass}
  not-holds: ['Deployment/web *']
- args: app.yaml -i nodes.yaml -i networked.yaml
  exit: 0
  findings:
  - {rule: not-checked, object: Deployment/web, says: several nodes}
  not-holds: ['Deployment/web *']
- args: app.yaml -i nodes.yaml -i local.yaml -i unlisted-claim.yaml
  exit: 0
  not-holds: ['Deployment/web *']
