# OpenTelemetry Operator 0.158.0, in internal/manifests/collector: container.go, poddisruptionbudget.go and the three
# controllers. As a sidecar, a collector has no pods of its own.
kinds:
- kind: OpenTelemetryCollector
  group: opentelemetry.io
  let:
    mode: "${spec.?mode.orValue('') == '' ? 'deployment' : spec.mode}"
    # In v1alpha1 the configuration is one string, which is not read.
    config: "${type(spec.?config.orValue('')) == map ? spec.config : {}}"
    pipelines: ${config.?service.pipelines.orValue({})}
    receivers: >-
      ${config.?receivers.orValue({}).map(name, pipelines.exists(p, name in pipelines[p].?receivers.orValue([])), config.receivers[name])}
    endpoints: >-
      ${(receivers + receivers.map(r, r.?protocols.orValue({}).map(p, r.protocols[p])).flatten())
        .map(r, string(r.?endpoint.orValue('')))
        .filter(e, e.matches('^(0.0.0.0|\\[::\\]|\\$\\{.*\\})?:[0-9]+$'))}
  selector:
    app.kubernetes.io/instance: ${namespace}.${metadata.name}
    app.kubernetes.io/component: opentelemetry-collector
    app.kubernetes.io/part-of: opentelemetry
    app.kubernetes.io/managed-by: opentelemetry-operator
  container: otc-container
  labels: metadata.labels
  resources: spec.resources | null
  fields:
    affinity: spec.affinity
    containers: spec.additionalContainers
    hostNetwork: spec.hostNetwork
    initContainers: spec.initContainers
    nodeSelector: spec.nodeSelector
    priorityClassName: spec.priorityClassName
    tolerations: spec.tolerations
    volumes: spec.volumes
  patches:
  - each: spec.ports
    when: element.port
    container:
      ports: [{containerPort: "${element.port}", hostPort: "${element.hostPort}", protocol: "${element.protocol}"}]
  - each: "${spec.?hostNetwork.orValue(false) ? endpoints : []}"
    container:
      ports: [{containerPort: "${int(element.substring(element.lastIndexOf(':') + 1))}"}]
  # The collector serves its own metrics, on a port that the configuration may move.
  - when: spec.hostNetwork
    unless: ${size(config) == 0 || config.?service.telemetry.metrics.hasValue()}
    container: {ports: [{containerPort: 8888}]}
  defaults:
  - labels:
      app.kubernetes.io/name: ${metadata.name}-collector
  unchecked:
  - unless: ${mode in ['deployment', 'statefulset', 'daemonset']}
    reason: its mode is unknown
  pods:
  - &deployment
    unless: ${mode in ['statefulset', 'daemonset', 'sidecar']}
    owner: Deployment/${metadata.name}-collector
    replicas: spec.autoscaler.minReplicas | spec.replicas | 1
    max-replicas: spec.autoscaler.maxReplicas | null
    strategy: ${spec.deploymentUpdateStrategy}
    fields: {topologySpreadConstraints: spec.topologySpreadConstraints}
    budgets:
    - spec:
        minAvailable: ${spec.podDisruptionBudget.minAvailable}
        maxUnavailable: "${has(spec.podDisruptionBudget) ? spec.podDisruptionBudget.?maxUnavailable : 1}"
  - <<: *deployment
    unless: ${mode != 'statefulset'}
    like: StatefulSet
    ordered: ${spec.?podManagementPolicy.orValue('') == 'OrderedReady'}
    owner: StatefulSet/${metadata.name}-collector
    strategy: {}
    claims:
    - each: spec.volumeClaimTemplates
      name: ${element.metadata.name}
      spec: ${element.spec}
  - when: ${mode == 'daemonset'}
    like: DaemonSet
    owner: DaemonSet/${metadata.name}-collector
    strategy: ${spec.daemonSetUpdateStrategy}
