apiVersion: v1
kind: LimitRange
metadata: {name: d, namespace: shop}
spec: {limits: [{type: Container, defaultRequest: {cpu: 500m}}]}
