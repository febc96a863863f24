# Every key of the first release. Users' files look like this, so it must always load, and must never be edited.
paths: [charts, ../shared]
exclude: "**/fixtures"
inventory: clusters/dev.yaml
values: [common.yaml]
set: [a=1]
set-string: [b=2]
namespace: shop
release: shop
kube-version: "1.30"
api-versions: [monitoring.coreos.com/v1]
chart-dirs: [pulled]
ci-values: true
targets:
- name: prod
  paths: [overlays/prod]
  inventory: [clusters/prod.yaml]
  values: prod.yaml
  namespace: live
  charts:
  - {path: charts/db, values: db.yaml, release: db}
kinds:
- {kind: Cache, group: example.com, like: StatefulSet, replicas: spec.size, template: spec.pod, labels: spec.labels,
   resources: spec.resources, fields: {nodeSelector: spec.nodes}}
preset: security
rules:
  a: off
  b: on
  c: note
  d: {severity: error, parameters: {most: 3}}
policies: policy
data: data
policy-namespaces: [main]
combine: true
ignore:
- {rules: [a], path: "charts/**", kind: Job, namespace: x, name: "y-*", target: prod, reason: because}
baseline: baseline.json
fail-on: warning
strict: true
limits:
  file-size: 1Mi
  document-size: 2 KiB
  document-nodes: 3
  nesting: 4
  inventory-size: 5Gi
  chart-size: 6
  render-size: 7Mi
  render-time: 8s
  policy-time: 9m
  nodes: 10
  replicas: 11
  steps: 12
