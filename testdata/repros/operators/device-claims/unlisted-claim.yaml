apiVersion: v1
kind: Pod
metadata: {name: other, namespace: shop}
spec: {nodeName: w-1, containers: [{name: c}], resourceClaims: [{name: gpu, resourceClaimName: other}]}
