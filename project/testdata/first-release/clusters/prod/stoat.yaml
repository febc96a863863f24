apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: stoat, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  path: ./workloads/stoat
  targetNamespace: stoats
  sourceRef: {kind: GitRepository, name: flux-system}
