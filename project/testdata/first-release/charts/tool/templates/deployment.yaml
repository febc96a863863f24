apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: "{{ .Release.Name }}"}}
  template:
    metadata:
      labels: {app: "{{ .Release.Name }}"}
    spec:
      containers:
      - name: web
        image: web:latest
        resources:
          requests: {cpu: {{ .Values.cpu }}, memory: 512m}
