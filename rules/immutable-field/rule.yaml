title: A change alters a field that cannot be updated
custom:
  category: admission
  severity: error
