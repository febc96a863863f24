apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data: {level: info}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings  # want "made twice"
data: {level: debug}
