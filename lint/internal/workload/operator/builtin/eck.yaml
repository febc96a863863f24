# Elastic Cloud on Kubernetes 3.5.0, in pkg/controller: elasticsearch/nodespec, elasticsearch/pdb, and each kind's pod.go.
# The default anti-affinity is only preferred, and is left out.
kinds:
- kind: Elasticsearch
  group: elasticsearch.k8s.elastic.co
  at: spec.nodeSets
  like: StatefulSet
  ordered: false
  name: ${item.name}
  owner: StatefulSet/${metadata.name}-es-${item.name}
  let:
    memory: "'2Gi'"
    zoneKey: item.zoneAwareness.topologyKey | 'topology.kubernetes.io/zone'
    budget: spec.podDisruptionBudget
    sets: >-
      ${spec.nodeSets.map(s, {
        'name': s.name,
        'count': s.?count.orValue(0),
        'roles': s.?config[?'node.roles'].or(s.?config.node.roles).orValue(
          ['master', 'data', 'ingest'].filter(role, s.?config[?('node.' + role)].or(s.?config.node[?role]).orValue(true) != false))})}
    roles: ${sets.filter(s, s.name == item.name)[0].roles}
    oneNode: ${sets.map(s, s.count > 0, s.count) == [1]}
    oneOfARole: ${['master', 'data', 'ingest'].exists(role, sets.map(s, s.count > 0 && role in s.roles, s.count) == [1])}
  replicas: item.count | 0
  selector:
    elasticsearch.k8s.elastic.co/cluster-name: ${metadata.name}
    elasticsearch.k8s.elastic.co/statefulset-name: ${metadata.name}-es-${item.name}
  template: item.podTemplate | null
  container: elasticsearch
  resources: item.resources | null
  patches:
  - labels:
      common.k8s.elastic.co/type: elasticsearch
      elasticsearch.k8s.elastic.co/node-master: ${string('master' in roles)}
      elasticsearch.k8s.elastic.co/node-data: ${string('data' in roles)}
      elasticsearch.k8s.elastic.co/node-ingest: ${string('ingest' in roles)}
  - when: item.zoneAwareness
    requires:
      key: ${zoneKey}
      operator: "${has(item.zoneAwareness.zones) ? 'In' : 'Exists'}"
      values: ${item.zoneAwareness.zones}
  - when: item.zoneAwareness
    unless: ${pod.spec.?topologySpreadConstraints.orValue([]).exists(c, c.topologyKey == zoneKey)}
    spec:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: ${zoneKey}
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels:
            elasticsearch.k8s.elastic.co/statefulset-name: ${metadata.name}-es-${item.name}
  defaults: &defaults
  # The defaults apply only if the container has neither requests nor limits.
  - unless: container.resources.requests | container.resources.limits
    container:
      resources:
        requests: {memory: "${memory}", cpu: "${cpu}"}
        limits: {memory: "${memory}", cpu: "${cpuLimit | cpu}"}
  claims:
  - &templates
    each: item.volumeClaimTemplates
    name: ${element.metadata.name}
    spec: ${element.spec}
  - unless: ${size(item.?volumeClaimTemplates.orValue([])) > 0 ||
      item.?podTemplate.spec.volumes.orValue([]).exists(v, v.name == 'elasticsearch-data')}
    name: elasticsearch-data
    spec: {resources: {requests: {storage: 1Gi}}}
  budgets:
  # An empty podDisruptionBudget turns the budget off. With an enterprise licence the default is a budget for each role.
  - when: budget.spec
    spec: ${budget.spec}
  - unless: ${budget != null && (size(budget) == 0 || has(budget.spec)) || oneNode}
    spec:
      maxUnavailable: "${oneOfARole ? 0 : 1}"
      selector:
        matchLabels:
          elasticsearch.k8s.elastic.co/cluster-name: ${metadata.name}

- &stateless
  kind: Kibana
  group: kibana.k8s.elastic.co
  at: spec
  owner: Deployment/${metadata.name}-kb
  let: {memory: "'2Gi'"}
  replicas: item.count | 0
  selector:
    common.k8s.elastic.co/type: kibana
    kibana.k8s.elastic.co/name: ${metadata.name}
  template: item.podTemplate | null
  container: kibana
  resources: item.resources | null
  defaults: *defaults

- <<: *stateless
  kind: ApmServer
  group: apm.k8s.elastic.co
  owner: Deployment/${metadata.name}-apm-server
  let: {memory: "'512Mi'"}
  selector:
    common.k8s.elastic.co/type: apm-server
    apm.k8s.elastic.co/name: ${metadata.name}
  container: apm-server

- <<: *stateless
  kind: EnterpriseSearch
  group: enterprisesearch.k8s.elastic.co
  owner: Deployment/${metadata.name}-ent
  let: {memory: "'4Gi'"}
  selector:
    common.k8s.elastic.co/type: enterprise-search
    enterprisesearch.k8s.elastic.co/name: ${metadata.name}
  container: enterprise-search

- <<: *stateless
  kind: ElasticMapsServer
  group: maps.k8s.elastic.co
  owner: Deployment/${metadata.name}-ems
  let: {memory: "'200Mi'"}
  selector:
    common.k8s.elastic.co/type: maps
    maps.k8s.elastic.co/name: ${metadata.name}
  container: maps

- <<: *stateless
  kind: Logstash
  group: logstash.k8s.elastic.co
  like: StatefulSet
  ordered: false
  owner: StatefulSet/${metadata.name}-ls
  let: {memory: "'2Gi'", cpu: "'1'", cpuLimit: "'2'"}
  selector:
    common.k8s.elastic.co/type: logstash
    logstash.k8s.elastic.co/name: ${metadata.name}
  container: logstash
  strategy: ${item.updateStrategy}
  claims: [*templates]

- &shipper
  kind: Beat
  group: beat.k8s.elastic.co
  let: {memory: "'300Mi'", cpu: "'100m'", controller: "${metadata.name + '-beat-' + spec.type}"}
  selector:
    common.k8s.elastic.co/type: beat
    beat.k8s.elastic.co/name: ${metadata.name}
  template: item.podTemplate | null
  container: ${spec.type}
  resources: spec.resources | null
  defaults: *defaults
  pods:
  - at: spec.daemonSet | null
    like: DaemonSet
    owner: DaemonSet/${controller}
    strategy: ${item.updateStrategy}
  - at: spec.deployment | null
    owner: Deployment/${controller}
    replicas: item.replicas | 1
    strategy: ${item.strategy}
  - at: spec.statefulSet | null
    like: StatefulSet
    ordered: ${item.?podManagementPolicy.orValue('') == 'OrderedReady'}
    owner: StatefulSet/${controller}
    replicas: item.replicas | 1
    claims: [*templates]

- <<: *shipper
  kind: Agent
  group: agent.k8s.elastic.co
  let:
    memory: "${spec.?mode.orValue('') == 'fleet' ? '1Gi' : '400Mi'}"
    cpu: "'200m'"
    controller: ${metadata.name + '-agent'}
  selector:
    common.k8s.elastic.co/type: agent
    agent.k8s.elastic.co/name: ${metadata.name}
  container: agent
