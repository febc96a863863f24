# OpenSearch Kubernetes Operator 3.0.2: pkg/builders/cluster.go, pkg/builders/dashboards.go and helpers.ComposePDB.
# The default anti-affinity is only preferred, and is left out, as is the bootstrap pod, which goes once a cluster has formed.
kinds:
- &cluster
  kind: OpenSearchCluster
  group: opensearch.org
  let: {domain: "'opensearch.org'"}
  replicas: item.replicas | 0
  labels: item.labels
  resources: item.resources | null
  fields:
    affinity: item.affinity
    nodeSelector: item.nodeSelector
    priorityClassName: item.priorityClassName
    tolerations: item.tolerations
    topologySpreadConstraints: item.topologySpreadConstraints
  pods:
  - at: spec.nodePools
    like: StatefulSet
    ordered: true
    name: ${item.component}
    owner: StatefulSet/${metadata.name}-${item.component}
    selector:
      ${domain}/opensearch-cluster: ${metadata.name}
      ${domain}/opensearch-nodepool: ${item.component}
    container: opensearch
    fields: {containers: item.sidecarContainers, initContainers: item.initContainers}
    claims:
    - when: ${!has(item.persistence) || has(item.persistence.pvc)}
      name: data
      spec:
        storageClassName: "${item.?persistence.pvc.storageClass.orValue('') == '' ? null : item.persistence.pvc.storageClass}"
        accessModes: ${item.persistence.pvc.accessModes}
        resources: {requests: {storage: "${item.diskSize | '30Gi'}"}}
    budgets:
    - when: item.pdb.enable
      spec:
        minAvailable: ${item.pdb.minAvailable}
        maxUnavailable: ${item.pdb.maxUnavailable}
  - at: spec.dashboards | null
    when: item.enable
    name: dashboards
    owner: Deployment/${metadata.name}-dashboards
    selector:
      opensearch.cluster.dashboards: ${metadata.name}

# The group and the labels of the operator's 2.x releases.
- <<: *cluster
  group: opensearch.opster.io
  let: {domain: "'opster.io'"}
