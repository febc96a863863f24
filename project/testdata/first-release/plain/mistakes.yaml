apiVersion: apps/v1
kind: Deployment
metadata: {name: mismatch, labels: {team: a}}
spec:
  replicas: 1
  selector: {matchLabels: {app: one}}
  template:
    metadata: {labels: {app: other}}
    spec:
      restartPolicy: Never
      containers:
      - name: App
        image: app:1
        imagePullPolicy: Sometimes
        ports: [{containerPort: 70000}]
        volumeMounts: [{name: absent, mountPath: /data}]
        resources: {requests: {cpu: 2}, limits: {cpu: 1}}
        commands: [run]
---
apiVersion: v1
kind: Service
metadata: {name: Bad_Name}
spec: {selector: {app: nothing}, ports: [{port: 80}, {port: 81}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "61 * * * *"
  jobTemplate: {spec: {template: {spec: {containers: [{name: job, image: "job:1"}]}}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {port: 80, mode: a, mode: b}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: old}
spec: {minAvailable: 1, selector: {matchLabels: {app: other}}}
