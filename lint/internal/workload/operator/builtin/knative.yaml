# Knative Serving 1.23.0: pkg/reconciler/revision/resources/deploy.go and pkg/deployment/config.go, with the defaults of
# config-autoscaler and config-deployment. The default anti-affinity is only preferred, and is left out.
kinds:
- &service
  kind: Service
  group: serving.knative.dev
  let:
    scale: spec.template.metadata.annotations
    least: scale["autoscaling.knative.dev/min-scale"] | scale["autoscaling.knative.dev/minScale"] | 0
    most: scale["autoscaling.knative.dev/max-scale"] | scale["autoscaling.knative.dev/maxScale"] | 0
    initial: scale["autoscaling.knative.dev/initial-scale"] | scale["autoscaling.knative.dev/initialScale"] | 1
    revision: spec.template.spec
  replicas: ${math.greatest(int(least), int(initial), 1)}
  max-replicas: "${int(most) > 0 ? int(most) : null}"
  # Traffic moves once the new revision has its pods. An old revision with no minimum may by then have scaled to zero.
  strategy:
    type: "${int(least) > 0 ? 'BlueGreen' : 'OnDelete'}"
  selector:
    serving.knative.dev/configuration: ${metadata.name}
  labels: spec.template.metadata.labels
  fields:
    affinity: revision.affinity
    containers: revision.containers
    hostNetwork: revision.hostNetwork
    initContainers: revision.initContainers
    nodeSelector: revision.nodeSelector
    priorityClassName: revision.priorityClassName
    runtimeClassName: revision.runtimeClassName
    schedulerName: revision.schedulerName
    tolerations: revision.tolerations
    topologySpreadConstraints: revision.topologySpreadConstraints
    volumes: revision.volumes
  patches:
  - when: ${kind == 'Service'}
    labels:
      serving.knative.dev/service: ${metadata.name}
  - spec:
      containers:
      - name: queue-proxy
        resources:
          requests:
            cpu: ${scale["queue.sidecar.serving.knative.dev/cpu-resource-request"] | '25m'}
            memory: ${scale["queue.sidecar.serving.knative.dev/memory-resource-request"]}
          limits:
            cpu: ${scale["queue.sidecar.serving.knative.dev/cpu-resource-limit"]}
            memory: ${scale["queue.sidecar.serving.knative.dev/memory-resource-limit"]}
  defaults:
  - container: {name: user-container}

- <<: *service
  kind: Configuration
