{{- range $table := until 16 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: digests-{{ $table }}
data:
  table: |
    {{- range $row := until 10 }}
    {{ printf "%d/%d" $table $row | sha256sum }}
    {{- end }}
{{- end }}
