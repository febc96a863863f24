# CloudNativePG 1.30.0: pkg/specs/pods.go, pkg/specs/poddisruptionbudget.go and pkg/specs/pgbouncer/deployments.go.
kinds:
- kind: Cluster
  group: postgresql.cnpg.io
  # The operator makes bare pods, but adds and replaces them one at a time.
  like: StatefulSet
  ordered: true
  let:
    instances: spec.instances | 1
    antiAffinity: spec.affinity.enablePodAntiAffinity | true
    antiAffinityType: spec.affinity.podAntiAffinityType | 'preferred'
    # During maintenance the operator drops the budget of the replicas, and that of a lone primary.
    maintenance: ${spec.?nodeMaintenanceWindow.inProgress.orValue(false) && spec.?nodeMaintenanceWindow.reusePVC.orValue(true)}
  replicas: instances
  selector:
    cnpg.io/cluster: ${metadata.name}
    cnpg.io/podRole: instance
  container: postgres
  labels: spec.inheritedMetadata.labels
  resources: spec.resources | null
  fields:
    nodeSelector: spec.affinity.nodeSelector
    tolerations: spec.affinity.tolerations
    priorityClassName: spec.priorityClassName
    schedulerName: spec.schedulerName
    topologySpreadConstraints: spec.topologySpreadConstraints
  patches:
  - labels: &labels
      app.kubernetes.io/name: postgresql
      app.kubernetes.io/instance: ${metadata.name}
      app.kubernetes.io/component: database
      app.kubernetes.io/managed-by: cloudnative-pg
    spec:
      affinity:
        nodeAffinity: ${spec.affinity.nodeAffinity}
        podAffinity: ${spec.affinity.additionalPodAffinity}
        podAntiAffinity: ${spec.affinity.additionalPodAntiAffinity}
  - when: ${antiAffinityType == 'required' && antiAffinity}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - &apart
            topologyKey: "${spec.?affinity.topologyKey.orValue('') == '' ? 'kubernetes.io/hostname' : spec.affinity.topologyKey}"
            labelSelector:
              matchLabels:
                cnpg.io/cluster: ${metadata.name}
                cnpg.io/podRole: instance
  - when: ${antiAffinityType in ['preferred', ''] && antiAffinity}
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 100, podAffinityTerm: *apart}
  claims:
  - when: spec.storage
    name: storage
    names: ${metadata.name}-*
    spec:
      $from: ${spec.storage.pvcTemplate}
      storageClassName: "${spec.storage.?storageClass.orValue('') == '' ? null : spec.storage.storageClass}"
      resources: {requests: {storage: "${spec.storage.?size.orValue('') == '' ? null : spec.storage.size}"}}
  - when: spec.walStorage
    name: walStorage
    names: ${metadata.name}-*-wal
    spec:
      $from: ${spec.walStorage.pvcTemplate}
      storageClassName: "${spec.walStorage.?storageClass.orValue('') == '' ? null : spec.walStorage.storageClass}"
      resources: {requests: {storage: "${spec.walStorage.?size.orValue('') == '' ? null : spec.walStorage.size}"}}
  - each: spec.tablespaces
    name: ${element.name}
    names: ${metadata.name}-*-tbs-${element.name}
    spec:
      $from: ${element.storage.pvcTemplate}
      storageClassName: ${element.storage.storageClass}
      resources: {requests: {storage: "${element.storage.size}"}}
  budgets:
  # One budget keeps the primary, and another all replicas but one. The operator moves the primary off a cordoned node, so
  # together they let one instance go at a time, and never the last.
  - when: spec.enablePDB | true
    unless: ${maintenance && instances == 1}
    spec:
      minAvailable: "${instances == 1 || maintenance ? 1 : instances - 1}"

- kind: Pooler
  group: postgresql.cnpg.io
  owner: Deployment/${metadata.name}
  replicas: spec.instances | 1
  selector:
    cnpg.io/poolerName: ${metadata.name}
  template: spec.template | null
  container: pgbouncer
  strategy: ${spec.deploymentStrategy}
  patches:
  - labels:
      <<: *labels
      app.kubernetes.io/instance: ${spec.cluster.name}
      app.kubernetes.io/component: pooler
      cnpg.io/cluster: ${spec.cluster.name}
      cnpg.io/podRole: pooler
  - when: pod.spec.hostNetwork
    container: {ports: [{containerPort: 5432}, {containerPort: 9127}]}
