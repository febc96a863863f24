title: Helm's record of the release does not fit its Secret
custom:
  category: admission
  severity: error
