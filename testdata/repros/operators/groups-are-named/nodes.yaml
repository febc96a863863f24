apiVersion: speclint/v1
kind: Inventory
pools:
- {name: w, count: 3, allocatable: {cpu: 4, memory: 1Gi}}
