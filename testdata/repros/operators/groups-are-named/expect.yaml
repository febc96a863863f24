about: >-
  Two node sets state no resources, so ECK gives each pod 2Gi, which no node has. Each gets a finding on its own line.
runs:
- args: app.yaml -i nodes.yaml
  exit: 1
  findings:
  - {rule: unschedulable, level: error, object: Elasticsearch/logs, says: 'hot: 0 of 2', at: 'app.yaml: name: hot'}
  - {rule: unschedulable, level: error, object: Elasticsearch/logs, says: 'warm: 0 of 2', at: 'app.yaml: name: warm'}
