apiVersion: example.com/v1
kind: Cache
metadata: {name: sessions}
spec:
  size: 3
  server:
    resources: {requests: {cpu: 64}}
