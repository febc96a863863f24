title: A field is newer than the cluster
custom:
  category: admission
  severity: warning
