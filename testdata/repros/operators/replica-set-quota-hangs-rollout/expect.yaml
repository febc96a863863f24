about: >-
  A Deployment makes the ReplicaSet of a new revision before it deletes an old one, and the quota allows only one. See
  getNewReplicaSet in pkg/controller/deployment/sync.go.
runs:
- args: app.yaml full.yaml -i nodes.yaml
  exit: 1
  findings:
  - {rule: rollout-deadlock, level: error, object: Deployment/web, mentions: 'full.yaml: count/replicasets.apps'}
  holds: ['Deployment/web install']
  not-holds: ['Deployment/web rollout']
- args: app.yaml roomy.yaml -i nodes.yaml
  exit: 0
  holds: ['Deployment/web rollout']
