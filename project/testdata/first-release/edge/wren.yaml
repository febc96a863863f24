apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: wren, namespace: argocd}
spec:
  project: default
  destination: {name: edge-1, namespace: wren}
  source:
    repoURL: https://git.example.com/platform.git
    path: charts/service
