# KubeRay 1.7.0, in ray-operator/controllers/ray: common/pod.go, common/job.go and utils/util.go.
kinds:
- &cluster
  kind: RayCluster
  group: ray.io
  unless: spec.suspend | cluster.suspend
  # The operator makes bare pods and replaces those that go, but does not roll them.
  like: ReplicaSet
  let:
    cluster: spec.rayClusterConfig | job.rayClusterSpec | spec
    job: spec.jobTemplate | spec
    group: item.groupName | 'headgroup'
    hosts: item.numOfHosts | 1
    asked: item.replicas | 0
    least: item.minReplicas | 0
    most: item.maxReplicas | 2147483647
  name: ${group}
  selector:
    ray.io/cluster: ${metadata.name}
    ray.io/group: ${group}
  template: item.template
  partial: true
  patches:
  - labels:
      ray.io/is-ray-node: "yes"
      ray.io/node-type: "${has(item.groupName) ? 'worker' : 'head'}"
  defaults:
  - labels:
      app.kubernetes.io/name: kuberay
      app.kubernetes.io/created-by: kuberay-operator
  pods:
  - &head
    at: cluster.headGroupSpec | null
    patches:
    - when: cluster.enableInTreeAutoscaling
      spec:
        containers:
        - name: autoscaler
          resources: >-
            ${cluster.?autoscalerOptions.resources.orValue(
              {'requests': {'cpu': '500m', 'memory': '512Mi'}, 'limits': {'cpu': '500m', 'memory': '512Mi'}})}
  - &workers
    at: cluster.workerGroupSpecs | null
    unless: spec.suspend | cluster.suspend | item.suspend
    replicas: "${(asked < least ? least : math.least(asked, most)) * hosts}"
    max-replicas: "${most < 2147483647 && cluster.?enableInTreeAutoscaling.orValue(false) ? most * hosts : null}"
    patches:
    - spec:
        initContainers:
        - name: wait-gcs-ready
          resources: {requests: {cpu: 200m, memory: 256Mi}, limits: {cpu: 200m, memory: 256Mi}}

# The cluster of a service or a job gets a random suffix, for which the resource's own name stands in.
- <<: *cluster
  kind: RayService
  like: Deployment
  # An upgrade starts a second cluster beside the first.
  strategy:
    type: "${spec.?upgradeStrategy.type.orValue('NewCluster') == 'NewCluster' ? 'BlueGreen' : 'OnDelete'}"
  selector:
    ray.io/cluster: ${metadata.name}-*
    ray.io/group: ${group}

- &job
  <<: *cluster
  kind: RayJob
  like: Job
  selector:
    ray.io/cluster: ${metadata.name}-*
    ray.io/group: ${group}
  pods:
  - *head
  - *workers
  - when: ${job.?submissionMode.orValue('K8sJobMode') == 'K8sJobMode'}
    let: {item: "${{}}", group: "'submitter'"}
    owner: Job/${metadata.name}
    template: job.submitterPodTemplate | null
    defaults:
    - unless: job.submitterPodTemplate
      container:
        resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: 1, memory: 1Gi}}

- <<: *job
  kind: RayCronJob
  like: CronJob
