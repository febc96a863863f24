# Flink Kubernetes Operator 1.15.0: FlinkConfigBuilder and FlinkUtils.getNumTaskManagers.
kinds:
- kind: FlinkDeployment
  group: flink.apache.org
  unless: ${spec.?job.state.orValue('running') == 'suspended'}
  name: ${component}
  let:
    config: spec.flinkConfiguration
    slots: config["taskmanager.numberOfTaskSlots"] | config.taskmanager.numberOfTaskSlots | 1
    parallelism: spec.job.parallelism | config["parallelism.default"] | 1
    # Flink's units are powers of two, whatever their case. Any other amount is a Kubernetes quantity.
    amount: "${memory == null ? '' : string(memory).lowerAscii().replace(' ', '').replace('b', '')}"
    bytes: >-
      ${amount.matches('^[0-9]+[kmgt]$') ? amount.upperAscii() + 'i' : amount.matches('^[0-9]+$') ? amount : memory}
  # An upgrade stops the whole cluster first.
  strategy: {type: Recreate}
  selector:
    app: ${metadata.name}
    component: ${component}
  template: spec.podTemplate | null
  container: flink-main-container
  patches:
  - labels: ${own.podTemplate.metadata.labels}
    spec: ${own.podTemplate.spec}
  - container:
      resources:
        requests: &amounts
          cpu: ${cpu}
          memory: ${bytes}
          ephemeral-storage: ${own.resource.ephemeralStorage}
        limits: *amounts
  pods:
  - owner: Deployment/${metadata.name}
    let:
      component: "'jobmanager'"
      own: spec.jobManager
      cpu: own.resource.cpu | config["kubernetes.jobmanager.cpu.amount"] | config["kubernetes.jobmanager.cpu"] | 1
      memory: own.resource.memory | config["jobmanager.memory.process.size"]
    replicas: own.replicas | 1
  - &taskManagers
    when: ${has(spec.job) || spec.?mode.orValue('') == 'standalone'}
    let:
      component: "'taskmanager'"
      own: spec.taskManager
      cpu: own.resource.cpu | config["kubernetes.taskmanager.cpu.amount"] | config["kubernetes.taskmanager.cpu"] | slots
      memory: own.resource.memory | config["taskmanager.memory.process.size"]
      needed: ${(math.greatest(int(parallelism), 1) + int(slots) - 1) / int(slots)}
    replicas: own.replicas | needed
  # A session cluster starts task managers as jobs come.
  - <<: *taskManagers
    when: ${!has(spec.job) && spec.?mode.orValue('') != 'standalone'}
    like: CronJob
    replicas: 1
