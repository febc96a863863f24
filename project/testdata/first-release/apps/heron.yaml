apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: heron, namespace: argocd}
spec:
  project: default
  destination: {name: west, namespace: heron}
  source:
    repoURL: https://git.example.com/platform.git
    path: workloads/heron
