about: >-
  A pod selects an instance type, and the pool does not say which it has.
runs:
- args: app.yaml -i nodes.yaml
  exit: 0
  not-holds: ['Deployment/web install']
- args: app.yaml -i typed.yaml
  exit: 0
  holds: ['Deployment/web install']
