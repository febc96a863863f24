apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  shop.toml: {{ mustToToml .Values | quote }}  # want "it came with Helm 4"
