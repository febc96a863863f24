apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: otter, namespace: argocd}
spec:
  project: default
  destination: {name: east, namespace: otter}
  source:
    repoURL: https://git.example.com/platform.git
    path: charts/service
    helm: {valuesObject: {cpu: 64}}
