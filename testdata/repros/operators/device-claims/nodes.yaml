apiVersion: speclint/v1
kind: Inventory
kubernetes: "1.34"
pools:
- {name: w, count: 2, allocatable: {cpu: 4, memory: 8Gi}}
