# RabbitMQ Cluster Operator 2.22.3: internal/resource/statefulset.go, and the defaults of its CRD.
# The default spread over zones is only preferred, and is left out.
kinds:
- kind: RabbitmqCluster
  group: rabbitmq.com
  like: StatefulSet
  owner: StatefulSet/${metadata.name}-server
  let:
    override: spec.override.statefulSet.spec
    storage: spec.persistence.storage | '10Gi'
    noStorage: ${!quantity(string(storage)).isGreaterThan(quantity('0'))}
  ordered: ${override != null && override.?podManagementPolicy.orValue('') == 'OrderedReady'}
  replicas: override.replicas | spec.replicas | 1
  strategy: ${override.updateStrategy}
  selector:
    app.kubernetes.io/name: ${metadata.name}
    app.kubernetes.io/component: rabbitmq
    app.kubernetes.io/part-of: rabbitmq
  # The override is a strategic merge patch, so all that the operator sets is a default under it.
  template: override.template | null
  container: rabbitmq
  patches:
  # The operator takes this out of an override.
  - spec: {hostNetwork: false}
  defaults:
  - when: spec.secretBackend.vault.defaultUserPath
    unless: ${spec.?secretBackend.vault.defaultUserUpdaterImage.orValue('default') == ''}
    spec:
      containers:
      - name: default-user-credential-updater
        resources: {requests: {cpu: 10m, memory: 512Ki}, limits: {cpu: 500m, memory: 128Mi}}
  - spec:
      affinity: ${spec.affinity}
      tolerations: ${spec.tolerations}
      initContainers:
      - name: setup-container
        resources: {requests: {cpu: 20m, memory: 64Mi}, limits: {cpu: 20m, memory: 64Mi}}
    container:
      resources: ${spec.resources}
  - unless: spec.resources
    container:
      resources: {requests: {cpu: 1000m, memory: 2Gi}, limits: {cpu: 2000m, memory: 2Gi}}
  claims:
  - unless: ${noStorage || override != null && size(override.?volumeClaimTemplates.orValue([])) > 0}
    name: persistence
    spec:
      storageClassName: ${spec.persistence.storageClassName}
      resources: {requests: {storage: "${storage}"}}
  - each: override.volumeClaimTemplates
    unless: noStorage
    name: ${element.metadata.name}
    spec: ${element.spec}
