title: An admission policy refuses the object or its pods
custom:
  category: admission
  severity: error
