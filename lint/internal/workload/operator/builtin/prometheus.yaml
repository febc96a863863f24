# Prometheus Operator 0.93.0: pkg/prometheus/common.go, and statefulset.go in pkg/prometheus/server, pkg/prometheus/agent,
# pkg/alertmanager and pkg/thanos. The config reloader has the operator's default resources, which its flags can change.
kinds:
- &prometheus
  kind: Prometheus
  group: monitoring.coreos.com
  like: StatefulSet
  ordered: ${spec.?podManagementPolicy.orValue('') == 'OrderedReady'}
  times: spec.shards | 1
  let:
    app: "'prometheus'"
    prefix: "'prometheus'"
    shard: &shard "${index == 0 ? '' : '-shard-' + string(index)}"
  owner: StatefulSet/${prefix}-${metadata.name}${shard}
  replicas: spec.replicas | 1
  strategy: ${spec.updateStrategy}
  selector: &selector
    app.kubernetes.io/name: ${app}
    app.kubernetes.io/instance: ${metadata.name}
    app.kubernetes.io/managed-by: prometheus-operator
  container: prometheus
  labels: spec.podMetadata.labels
  resources: spec.resources | null
  fields:
    affinity: spec.affinity
    hostNetwork: spec.hostNetwork
    nodeSelector: spec.nodeSelector
    priorityClassName: spec.priorityClassName
    schedulerName: spec.schedulerName
    tolerations: spec.tolerations
    volumes: spec.volumes
  patches:
  - labels:
      prometheus: ${metadata.name}
  - &shardLabels
    labels:
      operator.prometheus.io/name: ${metadata.name}
      operator.prometheus.io/shard: ${string(index)}
  - &reloader
    spec:
      containers:
      - name: config-reloader
        resources: {requests: {cpu: 10m, memory: 50Mi}, limits: {cpu: 10m, memory: 50Mi}}
  - when: spec.thanos
    spec: {containers: [{name: thanos-sidecar, resources: "${spec.thanos.resources}"}]}
  - when: ${spec.?hostNetwork.orValue(false) && has(spec.thanos)}
    spec: {containers: [{name: thanos-sidecar, ports: [{containerPort: 10901}, {containerPort: 10902}]}]}
  - &containers
    spec:
      containers: ${spec.containers}
      initContainers: ${spec.initContainers}
  - &webPort
    when: spec.hostNetwork
    unless: spec.listenLocal
    container: {ports: [{containerPort: 9090}, {containerPort: 8080}]}
  - &plainSpreads
    each: spec.topologySpreadConstraints
    unless: element.additionalLabelSelectors
    spec: {topologySpreadConstraints: ["${element}"]}
  - &selectingSpreads
    each: spec.topologySpreadConstraints
    when: element.additionalLabelSelectors
    spec:
      topologySpreadConstraints:
      - $from: ${element}
        additionalLabelSelectors: null
        labelSelector:
          matchLabels:
            <<: *selector
            operator.prometheus.io/shard: "${element.additionalLabelSelectors == 'OnShard' ? string(index) : null}"
  - &ephemeral
    when: spec.storage.ephemeral
    unless: spec.storage.emptyDir
    spec: {volumes: [{name: db, ephemeral: "${spec.storage.ephemeral}"}]}
  claims:
  - when: spec.storage.volumeClaimTemplate
    unless: spec.storage.emptyDir | spec.storage.ephemeral
    name: "${spec.storage.volumeClaimTemplate.?metadata.name.orValue(prefix + '-' + metadata.name + '-db')}"
    spec: ${spec.storage.volumeClaimTemplate.spec}

- <<: *prometheus
  kind: PrometheusAgent
  let:
    app: "'prometheus-agent'"
    prefix: "'prom-agent'"
    shard: *shard
    onEachNode: ${spec.?mode.orValue('') == 'DaemonSet'}
  patches: [*shardLabels, *reloader, *containers, *webPort, *plainSpreads, *selectingSpreads, *ephemeral]
  pods:
  - unless: onEachNode
  - when: onEachNode
    like: DaemonSet
    owner: DaemonSet/${prefix}-${metadata.name}

- <<: *prometheus
  kind: Alertmanager
  times: 1
  let: {app: "'alertmanager'", prefix: "'alertmanager'"}
  container: alertmanager
  patches:
  - labels:
      alertmanager: ${metadata.name}
  - *reloader
  - *containers
  - *plainSpreads
  - *ephemeral
  - when: spec.hostNetwork
    container: {ports: [{containerPort: 9094}, {containerPort: 9094, protocol: UDP}]}
  - <<: *webPort
    container: {ports: [{containerPort: 9093}, {containerPort: 8080}]}
  defaults: &memory
  - container: {resources: {requests: {memory: 200Mi}}}

- <<: *prometheus
  kind: ThanosRuler
  times: 1
  let: {app: "'thanos-ruler'", prefix: "'thanos-ruler'"}
  container: thanos-ruler
  patches:
  - labels:
      thanos-ruler: ${metadata.name}
  - *reloader
  - *containers
  - *plainSpreads
  - *ephemeral
  defaults: *memory
