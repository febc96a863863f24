kinds: [{kind: Cache, group: example.com, replicas: spec.size, resources: spec.server.resources}]
