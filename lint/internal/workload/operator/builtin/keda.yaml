# KEDA 2.20.2: pkg/scaling/executor/scale_jobs.go. Jobs past the minimum are not placed, since they wait their turn.
kinds:
- kind: ScaledJob
  group: keda.sh
  unless: metadata.annotations["autoscaling.keda.sh/paused"]
  like: CronJob
  let:
    parallelism: spec.jobTargetRef.parallelism | 1
    completions: spec.jobTargetRef.completions | parallelism
    jobs: ${math.greatest(1, math.least(spec.?minReplicaCount.orValue(0), spec.?maxReplicaCount.orValue(100)))}
  replicas: ${jobs * math.least(parallelism, completions)}
  selector:
    scaledjob.keda.sh/name: ${metadata.name}
  template: spec.jobTargetRef.template
  patches:
  - labels:
      app.kubernetes.io/name: ${metadata.name}
      app.kubernetes.io/part-of: ${metadata.name}
      app.kubernetes.io/managed-by: keda-operator
  defaults:
  - spec: {restartPolicy: OnFailure}
