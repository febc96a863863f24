inventory: inventory.yaml
baseline: baseline.json
policies: policy
preset: security
fail-on: warning
rules:
  zone-loss: warning
targets:
- name: edge
  paths: edge
