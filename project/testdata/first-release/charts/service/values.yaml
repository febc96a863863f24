replicas: 2
cpu: 100m
