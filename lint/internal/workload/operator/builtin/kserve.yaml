# KServe 0.20.0: pkg/apis/serving/v1beta1, the deployment and HPA reconcilers, and the defaults of inferenceservice-config
# and of the runtimes that come with it. The cluster's configuration chooses between Knative and plain Deployments, so
# Knative's sidecar and its way of rolling are left out.
kinds:
- kind: InferenceService
  group: serving.kserve.io
  parent:
    kinds: [ServingRuntime, ClusterServingRuntime]
    name: "${spec.?predictor.model.runtime.orValue('kserve-').startsWith('kserve-') ? null : spec.predictor.model.runtime}"
  # ModelMesh loads models into pods that it shares between them.
  unless: ${metadata.?annotations[?'serving.kserve.io/deploymentMode'].orValue('') == 'ModelMesh'}
  name: ${component}
  owner: Deployment/${metadata.name}-${component}
  let:
    least: item.minReplicas | 1
    server: >-
      item.model | item.sklearn | item.xgboost | item.tensorflow | item.pytorch | item.triton | item.onnx | item.huggingface |
      item.pmml | item.lightgbm | item.paddle | item.art
  replicas: ${math.greatest(least, 1)}
  max-replicas: item.maxReplicas | null
  strategy:
    $from: ${item.deploymentStrategy}
    type: "${least == 0 ? 'OnDelete' : null}"
  selector:
    serving.kserve.io/inferenceservice: ${metadata.name}
    component: ${component}
  container: "${server != null || size(item.?containers.orValue([])) == 0 ? 'kserve-container' : ''}"
  labels: metadata.labels
  resources: server.resources | null
  fields:
    affinity: item.affinity
    containers: item.containers
    hostNetwork: item.hostNetwork
    initContainers: item.initContainers
    nodeSelector: item.nodeSelector
    priorityClassName: item.priorityClassName
    resourceClaims: item.resourceClaims
    runtimeClassName: item.runtimeClassName
    schedulerName: item.schedulerName
    tolerations: item.tolerations
    topologySpreadConstraints: item.topologySpreadConstraints
    volumes: item.volumes
  patches:
  - labels: ${item.labels}
  unchecked:
  - when: item.workerSpec
    reason: the number of its workers depends on its runtime and on the GPUs of each node
  pods:
  - at: spec.predictor
    let: {component: "'predictor'"}
    defaults:
    - when: server
      spec:
        affinity: ${parent.spec.affinity}
        nodeSelector: ${parent.spec.nodeSelector}
        tolerations: ${parent.spec.tolerations}
      container:
        resources: ${parent.spec.containers[0].resources}
    - &requests
      each: "${[{'name': 'cpu', 'amount': '1'}, {'name': 'memory', 'amount': '2Gi'}]}"
      unless: >-
        ${item.?model.runtime.hasValue() && !item.model.runtime.startsWith('kserve-') ||
          quantity(string(container.?resources.limits[?element.name].orValue(element.amount))).isLessThan(quantity(element.amount))}
      container: {resources: {requests: {"${element.name}": "${element.amount}"}}}
    - &limits
      <<: *requests
      unless: >-
        ${item.?model.runtime.hasValue() && !item.model.runtime.startsWith('kserve-') ||
          quantity(string(container.?resources.requests[?element.name].orValue('0'))).isGreaterThan(quantity(element.amount))}
      container: {resources: {limits: {"${element.name}": "${element.amount}"}}}
  - at: spec.transformer | null
    let: {component: "'transformer'"}
    defaults: [*requests, *limits]
  - at: spec.explainer | null
    let: {component: "'explainer'"}
    defaults: [*requests, *limits]

# Only a model that is served by one pod is placed. Its router and scheduler come from presets in the cluster.
- kind: LLMInferenceService
  group: serving.kserve.io
  parent:
    kinds: [LLMInferenceServiceConfig]
    name: spec.baseRefs[0].name | null
  name: ${role}
  replicas: item.scaling.minReplicas | item.replicas | inherited.replicas | 1
  max-replicas: item.scaling.maxReplicas | null
  selector:
    app.kubernetes.io/name: ${metadata.name}
    app.kubernetes.io/part-of: llminferenceservice
    app.kubernetes.io/component: llminferenceservice-${role}
  container: main
  labels: item.labels
  patches:
  - spec: ${item.template}
  defaults:
  - spec: ${inherited.template}
  unchecked:
  - when: item.worker | inherited.worker
    reason: it runs on several nodes, as a LeaderWorkerSet
  - when: spec.baseRefs[1]
    reason: it takes settings from several LLMInferenceServiceConfigs
  pods:
  - at: spec
    let: {role: "'workload'", inherited: parent.spec}
    owner: Deployment/${metadata.name}-kserve
  - at: spec.prefill | parent.spec.prefill | null
    let: {role: "'workload-prefill'", inherited: parent.spec.prefill}
    owner: Deployment/${metadata.name}-kserve-prefill

- {kind: LLMInferenceServiceConfig, group: serving.kserve.io, no-pods: true}
- {kind: ServingRuntime, group: serving.kserve.io, no-pods: true}
- {kind: ClusterServingRuntime, group: serving.kserve.io, no-pods: true}
- {kind: ClusterStorageContainer, group: serving.kserve.io, no-pods: true}
