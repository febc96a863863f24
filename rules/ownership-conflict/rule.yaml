title: One object is made twice
custom:
  category: admission
  severity: warning
