# Strimzi 1.2.0, in cluster-operator's model package: KafkaPool, KafkaCluster, KafkaConnectCluster and
# PodDisruptionBudgetUtils. Brokers without node pools, ZooKeeper and inherited resources are as in 0.45.0.
kinds:
- kind: KafkaNodePool
  group: kafka.strimzi.io
  parent:
    kinds: [Kafka]
    name: metadata.labels["strimzi.io/cluster"]
  like: StatefulSet
  ordered: false
  owner: StrimziPodSet/${cluster}-${metadata.name}
  let:
    cluster: metadata.labels["strimzi.io/cluster"]
    component: "'kafka'"
    # The pool's template for pods replaces the Kafka's as a whole.
    settings: spec.template.pod | parent.spec.kafka.template.pod
    storage: spec.storage
  replicas: spec.replicas
  selector:
    strimzi.io/cluster: ${cluster}
    strimzi.io/name: ${cluster}-kafka
    strimzi.io/pool-name: ${metadata.name}
  container: kafka
  labels: settings.metadata.labels
  resources: spec.resources | parent.spec.kafka.resources | null
  fields: &fields
    affinity: settings.affinity
    tolerations: settings.tolerations
    topologySpreadConstraints: settings.topologySpreadConstraints
    priorityClassName: settings.priorityClassName
    schedulerName: settings.schedulerName
  patches:
  - &labels
    labels:
      strimzi.io/kind: Kafka
      strimzi.io/component-type: ${component}
      app.kubernetes.io/name: ${component}
      app.kubernetes.io/instance: ${cluster}
      app.kubernetes.io/part-of: strimzi-${cluster}
      app.kubernetes.io/managed-by: strimzi-cluster-operator
  - labels:
      strimzi.io/broker-role: ${string('broker' in spec.?roles.orValue([]))}
      strimzi.io/controller-role: ${string('controller' in spec.?roles.orValue([]))}
  - when: parent.spec.kafka.rack.topologyKey
    requires: {key: "${parent.spec.kafka.rack.topologyKey}", operator: Exists}
  defaults: &inherited
  - labels: ${metadata.labels}
  claims:
  - &single
    when: ${storage != null && storage.?type.orValue('') == 'persistent-claim'}
    name: data
    spec:
      storageClassName: ${storage.class}
      resources: {requests: {storage: "${storage.size}"}}
      selector: "${has(storage.selector) ? {'matchLabels': storage.selector} : null}"
  - &jbod
    each: storage.volumes
    when: ${element.?type.orValue('') == 'persistent-claim'}
    name: data-${element.id}
    spec:
      storageClassName: ${element.class}
      resources: {requests: {storage: "${element.size}"}}
      selector: "${has(element.selector) ? {'matchLabels': element.selector} : null}"
  budgets:
  # One budget covers all pools. The operator writes it as a minAvailable of all nodes less maxUnavailable.
  - spec:
      maxUnavailable: ${parent.spec.kafka.template.podDisruptionBudget.maxUnavailable | 1}
      selector:
        matchLabels:
          strimzi.io/cluster: ${cluster}
          strimzi.io/name: ${cluster}-kafka

- kind: Kafka
  group: kafka.strimzi.io
  name: ${component}
  let:
    cluster: metadata.name
    settings: item.template.pod
    storage: item.storage
    # Only the v1beta2 API has brokers that are in no node pool.
    pooled: ${!apiVersion.endsWith('v1beta2') || metadata.?annotations[?'strimzi.io/node-pools'].orValue('') == 'enabled'}
    kraft: ${metadata.?annotations[?'strimzi.io/kraft'].orValue('') == 'enabled'}
  selector:
    strimzi.io/cluster: ${cluster}
    strimzi.io/name: ${cluster}-${component}
  labels: settings.metadata.labels
  resources: item.resources | null
  fields: *fields
  patches: [*labels]
  defaults: *inherited
  pods:
  - &stateful
    at: spec.kafka | null
    when: item.replicas
    unless: pooled
    let: {component: "'kafka'"}
    like: StatefulSet
    ordered: false
    owner: StrimziPodSet/${cluster}-${component}
    replicas: item.replicas
    patches:
    - &rack
      when: item.rack.topologyKey
      requires: {key: "${item.rack.topologyKey}", operator: Exists}
    claims: [*single, *jbod]
    budgets: &budgets
    - spec: {maxUnavailable: "${item.template.podDisruptionBudget.maxUnavailable | 1}"}
  - <<: *stateful
    at: spec.zookeeper | null
    unless: kraft
    let: {component: "'zookeeper'"}
  - at: spec.entityOperator | null
    when: item.topicOperator | item.userOperator
    let: {component: "'entity-operator'"}
    owner: Deployment/${cluster}-${component}
    strategy: {type: Recreate}
    resources: item.topicOperator.resources | item.userOperator.resources | null
    patches:
    - when: item.topicOperator.resources
      spec: {containers: [{name: user-operator, resources: "${item.userOperator.resources}"}]}
  - &stateless
    at: spec.cruiseControl | null
    let: {component: "'cruise-control'"}
    owner: Deployment/${cluster}-${component}
    strategy: &strategy
      type: ${item.template.deployment.deploymentStrategy | 'RollingUpdate'}
      rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  - <<: *stateless
    at: spec.kafkaExporter | null
    let: {component: "'kafka-exporter'"}

- &connect
  kind: KafkaConnect
  group: kafka.strimzi.io
  at: spec
  like: StatefulSet
  ordered: false
  owner: StrimziPodSet/${metadata.name}-${suffix}
  let: {settings: item.template.pod, suffix: "'connect'", component: "'kafka-connect'"}
  replicas: item.replicas | 3
  selector:
    strimzi.io/cluster: ${metadata.name}
    strimzi.io/kind: ${kind}
    strimzi.io/name: ${metadata.name}-${suffix}
  labels: settings.metadata.labels
  resources: item.resources | null
  fields: *fields
  patches:
  - labels:
      strimzi.io/component-type: ${component}
      app.kubernetes.io/name: ${component}
      app.kubernetes.io/instance: ${metadata.name}
      app.kubernetes.io/part-of: strimzi-${metadata.name}
      app.kubernetes.io/managed-by: strimzi-cluster-operator
  - *rack
  defaults: *inherited
  budgets: *budgets

- <<: *connect
  kind: KafkaMirrorMaker2
  let: {settings: item.template.pod, suffix: "'mirrormaker2'", component: "'kafka-mirror-maker-2'"}

- <<: *connect
  kind: KafkaBridge
  like: Deployment
  owner: Deployment/${metadata.name}-bridge
  let: {settings: item.template.pod, suffix: "'bridge'", component: "'kafka-bridge'"}
  replicas: item.replicas | 1
  strategy: *strategy
