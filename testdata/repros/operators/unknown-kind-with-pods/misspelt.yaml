kinds: [{kind: Cache, replicas: spec.sise}]
