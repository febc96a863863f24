title: A hook or an early sync wave needs what is made after it
custom:
  category: admission
  severity: warning
