releases:
- {name: badger, namespace: badgers, chart: ./charts/tool}
