title: A chart renders with Helm 4, and not with Helm 3
custom:
  category: rendering
  severity: note
