apiVersion: speclint/v1
kind: Inventory
pools: [{name: workers, count: 2, allocatable: {cpu: 2, memory: 8Gi}}]
