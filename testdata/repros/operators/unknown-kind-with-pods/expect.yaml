about: >-
  A custom resource that carries pods is not checked until it is mapped, and a path that matches nothing is no count of 1.
runs:
- args: app.yaml -i nodes.yaml
  exit: 0
  findings:
  - {rule: not-checked, object: Cache/sessions}
  unchecked: [app.yaml]
- args: app.yaml -i nodes.yaml --strict
  exit: 1
  findings:
  - {rule: not-checked, severity: error, object: Cache/sessions}
- args: app.yaml -i nodes.yaml --config mapped.yaml
  exit: 1
  findings:
  - {rule: unschedulable, level: error, object: Cache/sessions, fit: 0, want: 3, at: 'app.yaml: cpu: 64'}
- args: app.yaml -i nodes.yaml --config misspelt.yaml --strict
  exit: 1
  findings:
  - {rule: not-checked, severity: error, object: Cache/sessions, says: 'spec.sise, which matches nothing'}
  not-holds: ['Cache/sessions *']
