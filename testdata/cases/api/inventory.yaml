apiVersion: speclint/v1
kind: Inventory
kubernetes: "1.34"
pools:
- {name: workers, count: 9, zones: [a, b, c], allocatable: {cpu: 64, memory: 256Gi}}
