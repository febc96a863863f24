# VictoriaMetrics Operator 0.74.1: api/operator/v1beta1, internal/controller/operator/factory/build, and the default
# resources of docs/env.md. The operator's environment can change those. Config reloaders are left out.
kinds:
- &app
  kind: VMSingle
  group: operator.victoriametrics.com
  at: spec
  let: {app: "'vmsingle'", cpu: "'150m'", memory: "'500Mi'", cpuLimit: "'1200m'", memoryLimit: "'1500Mi'"}
  owner: Deployment/${app}-${metadata.name}
  replicas: item.replicaCount | 1
  max-replicas: item.hpa.maxReplicas | null
  strategy: {type: Recreate}
  selector:
    app.kubernetes.io/name: ${app}
    app.kubernetes.io/instance: ${metadata.name}
    app.kubernetes.io/component: monitoring
    managed-by: vm-operator
  container: ${main | app}
  labels: item.podMetadata.labels
  resources: item.resources | null
  fields:
    affinity: item.affinity
    hostNetwork: item.hostNetwork
    initContainers: item.initContainers
    nodeSelector: item.nodeSelector
    priorityClassName: item.priorityClassName
    runtimeClassName: item.runtimeClassName
    schedulerName: item.schedulerName
    tolerations: item.tolerations
    volumes: item.volumes
  patches:
  # A resource gets its defaults only if it has neither a request nor a limit.
  - when: item.useDefaultResources | true
    unless: item.resources.requests.cpu | item.resources.limits.cpu
    container: {resources: {requests: {cpu: "${cpu}"}, limits: {cpu: "${cpuLimit}"}}}
  - when: item.useDefaultResources | true
    unless: item.resources.requests.memory | item.resources.limits.memory
    container: {resources: {requests: {memory: "${memory}"}, limits: {memory: "${memoryLimit}"}}}
  - spec:
      containers: ${item.containers}
  - each: item.topologySpreadConstraints
    when: element.labelSelector
    spec: {topologySpreadConstraints: ["${element}"]}
  - each: item.topologySpreadConstraints
    unless: element.labelSelector
    spec:
      topologySpreadConstraints:
      - $from: ${element}
        labelSelector: {matchLabels: {app.kubernetes.io/name: "${app}", app.kubernetes.io/instance: "${metadata.name}"}}
  claims:
  - when: item.storage
    name: data
    spec: ${item.storage}
  budgets:
  - when: item.podDisruptionBudget
    spec:
      minAvailable: ${item.podDisruptionBudget.minAvailable}
      maxUnavailable: ${item.podDisruptionBudget.maxUnavailable}
      selector: "${has(item.podDisruptionBudget.selectorLabels) ? {'matchLabels': item.podDisruptionBudget.selectorLabels} : null}"

- <<: *app
  kind: VLSingle
  let: {app: "'vlsingle'", cpu: "'150m'", memory: "'500Mi'", cpuLimit: "'1200m'", memoryLimit: "'1500Mi'"}

- <<: *app
  kind: VTSingle
  let: {app: "'vtsingle'", cpu: "'150m'", memory: "'500Mi'", cpuLimit: "'1200m'", memoryLimit: "'1500Mi'"}

- &stateless
  <<: *app
  kind: VMAlert
  let: {app: "'vmalert'", cpu: "'50m'", memory: "'200Mi'", cpuLimit: "'200m'", memoryLimit: "'500Mi'"}
  replicas: item.hpa.minReplicas | item.replicaCount | 1
  strategy:
    type: ${item.updateStrategy}
    rollingUpdate: ${item.rollingUpdate}
  claims: []

- <<: *stateless
  kind: VMAuth
  let: {app: "'vmauth'", cpu: "'50m'", memory: "'100Mi'", cpuLimit: "'200m'", memoryLimit: "'300Mi'"}

- <<: *stateless
  kind: VMAgent
  let:
    {app: "'vmagent'", cpu: "'50m'", memory: "'200Mi'", cpuLimit: "'200m'", memoryLimit: "'500Mi'", storage: item.statefulStorage,
     suffix: "${item.?shardCount.orValue(0) > 1 ? '-' + string(index) : ''}"}
  pods:
  - unless: ${item.?daemonSetMode.orValue(false) || item.?statefulMode.orValue(false)}
    times: item.shardCount | 1
    owner: Deployment/${app}-${metadata.name}${suffix}
  - &stateful
    when: item.statefulMode
    unless: item.daemonSetMode
    times: item.shardCount | 1
    like: StatefulSet
    owner: StatefulSet/${app}-${metadata.name}${suffix}
    strategy: {type: RollingUpdate}
    claims:
    - when: storage.volumeClaimTemplate.spec
      unless: storage.emptyDir
      name: "${storage.volumeClaimTemplate.?metadata.name.orValue(app == 'vmselect' ? 'vmselect-cachedir' : app + '-db')}"
      spec: ${storage.volumeClaimTemplate.spec}
    - each: item.claimTemplates
      name: ${element.metadata.name}
      spec: ${element.spec}
  - when: item.daemonSetMode
    like: DaemonSet
    owner: DaemonSet/${app}-${metadata.name}
    strategy: {type: RollingUpdate}

- <<: *stateless
  kind: VMAlertmanager
  let:
    {app: "'vmalertmanager'", main: "'alertmanager'", cpu: "'30m'", memory: "'56Mi'", cpuLimit: "'100m'", memoryLimit: "'256Mi'",
     storage: item.storage}
  pods:
  - {<<: *stateful, when: true}

- <<: *stateless
  kind: VMCluster
  name: ${app}
  pods:
  - <<: *stateful
    at: spec.vmstorage | null
    when: true
    let: {app: "'vmstorage'", cpu: "'250m'", memory: "'500Mi'", cpuLimit: "'1'", memoryLimit: "'1500Mi'", storage: item.storage}
  - <<: *stateful
    at: spec.vmselect | null
    when: true
    let: {app: "'vmselect'", cpu: "'100m'", memory: "'500Mi'", cpuLimit: "'500m'", memoryLimit: "'1000Mi'", storage: item.storage}
  - at: spec.vminsert | null
    let: {app: "'vminsert'", cpu: "'150m'", memory: "'200Mi'", cpuLimit: "'500m'", memoryLimit: "'500Mi'"}
  - at: spec.requestsLoadBalancer.spec | null
    when: spec.requestsLoadBalancer.enabled
    owner: Deployment/vmclusterlb-${metadata.name}
    let:
      {app: "'vmclusterlb-vmauth-balancer'", main: "'vmauth'", cpu: "'50m'", memory: "'100Mi'", cpuLimit: "'200m'",
       memoryLimit: "'300Mi'"}

- <<: *stateless
  kind: VLAgent
  let: {app: "'vlagent'", cpu: "'50m'", memory: "'200Mi'", cpuLimit: "'200m'", memoryLimit: "'500Mi'", storage: item.storage}
  pods:
  - {<<: *stateful, when: true, unless: item.k8sCollector.enabled}
  - when: item.k8sCollector.enabled
    like: DaemonSet
    owner: DaemonSet/${app}-${metadata.name}

- &logs
  <<: *stateless
  kind: VLCluster
  name: ${app}
  let: {prefix: "'vl'", cpu: "'100m'", memory: "'256Mi'", cpuLimit: "'1'", memoryLimit: "'1Gi'"}
  pods:
  - <<: *stateful
    at: spec.vlstorage | spec.storage | null
    when: true
    let: {app: "${prefix + 'storage'}", cpu: "'200m'", memory: "'512Mi'", memoryLimit: "'2Gi'", storage: item.storage}
  - at: spec.vlselect | spec.select | null
    let: {app: "${prefix + 'select'}"}
  - at: spec.vlinsert | spec.insert | null
    let: {app: "${prefix + 'insert'}"}

- <<: *logs
  kind: VTCluster
  let: {prefix: "'vt'", cpu: "'100m'", memory: "'256Mi'", cpuLimit: "'1'", memoryLimit: "'1Gi'"}

# These make resources of the kinds above, with default requests even where they state none.
- &distributed
  kind: VMDistributed
  group: operator.victoriametrics.com
  unchecked: [{reason: the clusters and agents that it makes for each zone are not worked out}]
- {<<: *distributed, kind: VLDistributed}
