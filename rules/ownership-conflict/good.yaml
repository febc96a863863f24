apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data: {level: info}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker-settings
data: {level: debug}
