about: >-
  A LimitRange gives a container a default request above that of its pod, which the API server then refuses.
runs:
- args: app.yaml limits.yaml -i nodes.yaml
  exit: 1
  findings:
  - {rule: limit-range, level: error, object: Deployment/web, mentions: 'app.yaml: cpu: 200m'}
  not-holds: ['Deployment/web *']
