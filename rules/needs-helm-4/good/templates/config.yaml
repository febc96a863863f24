apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  shop.toml: {{ toToml .Values | quote }}
