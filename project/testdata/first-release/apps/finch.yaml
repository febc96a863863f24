apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: finch, namespace: argocd}
spec:
  project: default
  destination: {name: west, namespace: finch}
  source:
    repoURL: https://git.example.com/platform.git
    path: workloads/finch
