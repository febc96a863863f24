# Objects that kube-apiserver 1.34 accepts, with as many different fields as fit together. Tests change them one field at
# a time. The pod's fields are spread over the workloads, so that each stays small.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/name: web}
  annotations: {example.com/owner: shop}
spec:
  replicas: 2
  minReadySeconds: 5
  revisionHistoryLimit: 3
  progressDeadlineSeconds: 120
  selector: {matchLabels: {app: web}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  template:
    metadata: {labels: {app: web}, annotations: {controller.kubernetes.io/pod-deletion-cost: "10"}}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 20
      containers:
      - name: app
        image: registry.example/web:1.0
        imagePullPolicy: IfNotPresent
        ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: dns, containerPort: 53, protocol: UDP}]
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
        livenessProbe:
          httpGet: {path: /healthz, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
          periodSeconds: 5
          successThreshold: 1
          terminationGracePeriodSeconds: 5
        readinessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 3, successThreshold: 2}
        startupProbe: {grpc: {port: 9000}, failureThreshold: 30, timeoutSeconds: 2}
        lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 10}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, finalizers: [example.com/cleanup]}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [worker]}]}
  strategy: {type: Recreate}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
      - name: app
        image: registry.example/worker:1.0
        terminationMessagePolicy: FallbackToLogsOnError
        env:
        - {name: MODE, value: fast}
        - {name: IP, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
        - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: login, key: password}}}
        - {name: URL, valueFrom: {configMapKeyRef: {name: settings, key: url}}}
        envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: spread}
spec:
  selector: {matchLabels: {app: spread}}
  template:
    metadata: {labels: {app: spread, track: stable}}
    spec:
      containers: [{name: app, image: app}]
      nodeSelector: {kubernetes.io/os: linux}
      priorityClassName: high
      runtimeClassName: sandbox
      tolerations:
      - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeTaintsPolicy: Honor,
        labelSelector: {matchLabels: {app: spread}}, matchLabelKeys: [track]}
      - {maxSkew: 2, topologyKey: host, whenUnsatisfiable: ScheduleAnyway, nodeAffinityPolicy: Ignore}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: disk, operator: In, values: [ssd]}, {key: cores, operator: Gt, values: ["4"]}]
              matchFields: [{key: metadata.name, operator: NotIn, values: [old]}]
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: host, labelSelector: {matchLabels: {app: spread}}, namespaces: [shop], mismatchLabelKeys: [track]}
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}, namespaceSelector: {}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  serviceName: db
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      securityContext:
        runAsUser: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        supplementalGroupsPolicy: Strict
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
      containers:
      - name: db
        image: registry.example/db:1.0
        volumeMounts: [{name: data, mountPath: /data, subPath: db}]
        securityContext:
          allowPrivilegeEscalation: false
          runAsGroup: 1000
          capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
          appArmorProfile: {type: Localhost, localhostProfile: db}
  volumeClaimTemplates:
  - metadata: {name: data, labels: {app: db}}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fixed, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}
  template:
    metadata: {labels: {app: agent}, annotations: {container.apparmor.security.beta.kubernetes.io/agent: unconfined}}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
      - name: agent
        image: registry.example/agent:1.0
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {privileged: true, seccompProfile: {type: Localhost, localhostProfile: profiles/agent.json}}
        volumeMounts:
        - {name: root, mountPath: /host, mountPropagation: Bidirectional}
        - {name: share, mountPath: /share, readOnly: true, recursiveReadOnly: IfPossible, subPathExpr: logs}
      volumes:
      - {name: root, hostPath: {path: /var/lib, type: Directory}}
      - {name: share, nfs: {server: nas.example, path: /export}}
      - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: files}
spec:
  selector: {matchLabels: {app: files}}
  template:
    metadata: {labels: {app: files}}
    spec:
      containers: [{name: app, image: app, volumeDevices: [{name: disk, devicePath: /dev/disk}]}]
      volumes:
      - {name: disk, persistentVolumeClaim: {claimName: disk}}
      - {name: login, secret: {secretName: login, defaultMode: 256, items: [{key: password, path: password, mode: 256}]}}
      - {name: settings, configMap: {name: settings, items: [{key: url, path: etc/url}]}}
      - name: about
        downwardAPI:
          items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: memory, resourceFieldRef: {containerName: app, resource: limits.memory, divisor: 1Mi}}
      - name: all
        projected:
          defaultMode: 420
          sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: settings, items: [{key: url, path: url}]}
          - secret: {name: login, items: [{key: password, path: password}]}
      - {name: vault, csi: {driver: secrets-store.csi.k8s.io, nodePublishSecretRef: {name: login}}}
      - name: cache
        ephemeral:
          volumeClaimTemplate:
            metadata: {labels: {use: cache}}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  replicas: 1
  selector: {app: old}
  template:
    metadata: {labels: {app: old}}
    spec:
      containers: [{name: app, image: app}]
      volumes:
      - {name: ebs, awsElasticBlockStore: {volumeID: vol-1, partition: 1}}
      - {name: file, azureFile: {secretName: login, shareName: share}}
      - {name: san, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: OnFailure
      hostname: migrate
      subdomain: jobs
      dnsPolicy: None
      dnsConfig: {nameservers: [10.0.0.10], searches: [svc.cluster.local], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 10.0.0.1, hostnames: [db.example]}]
      initContainers:
      - {name: wait, image: wait}
      - {name: proxy, image: proxy, restartPolicy: Always, readinessProbe: {exec: {command: [ready]}}}
      containers: [{name: app, image: "app:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 5
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  suspend: true
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      containers:
      - name: app
        image: app
        resources: {limits: {cpu: 1, nvidia.com/gpu: 1, hugepages-2Mi: 4Mi}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/5 1-3 * * MON"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: report}}
    spec:
      ttlSecondsAfterFinished: 60
      template:
        spec:
          restartPolicy: Never
          os: {name: windows}
          securityContext: {windowsOptions: {runAsUserName: ContainerUser}}
          containers: [{name: app, image: app}]
---
apiVersion: v1
kind: Pod
metadata:
  name: debug
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: 1a2b, controller: true}]
spec:
  activeDeadlineSeconds: 600
  hostUsers: false
  shareProcessNamespace: true
  os: {name: linux}
  resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/quota}]
  tolerations: [{key: debug, operator: Exists}]
  containers:
  - name: app
    image: "app:1"
    securityContext: {procMount: Unmasked}
    resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
    resources: {requests: {cpu: 500m}, limits: {cpu: 1}, claims: [{name: gpu}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: ClusterIP
  clusterIP: 10.96.0.20
  selector: {app: web}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  internalTrafficPolicy: Local
  trafficDistribution: PreferClose
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports: [{name: http, port: 80, targetPort: http, appProtocol: http}, {name: dns, port: 53, targetPort: 5353, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: LoadBalancer
  selector: {app: edge}
  externalTrafficPolicy: Local
  healthCheckNodePort: 30010
  loadBalancerClass: example.com/lb
  loadBalancerSourceRanges: [203.0.113.0/24]
  allocateLoadBalancerNodePorts: true
  externalIPs: [198.51.100.7]
  ports: [{port: 443, nodePort: 30043}]
---
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {clusterIP: None, selector: {app: db}}}
---
{apiVersion: v1, kind: Service, metadata: {name: mail}, spec: {type: ExternalName, externalName: mail.example.com}}
---
{apiVersion: v1, kind: Service, metadata: {name: admin}, spec: {type: NodePort, ports: [{port: 80}]}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: legacy}
subsets: [{addresses: [{ip: 10.1.0.1, hostname: one}], ports: [{name: sql, port: 5432}, {name: web, port: 80, protocol: TCP}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: legacy-1}
addressType: IPv4
endpoints: [{addresses: [10.1.0.1], hostname: one, nodeName: node-1}]
ports: [{name: sql, port: 5432, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, annotations: {kubernetes.io/ingress.class: nginx}}
spec:
  ingressClassName: nginx
  defaultBackend: {resource: {apiGroup: storage.example.com, kind: Bucket, name: static}}
  tls: [{hosts: ["*.example.com"], secretName: web-tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
      - {path: /api, pathType: ImplementationSpecific, backend: {service: {name: api, port: {name: http}}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: nginx}
spec: {controller: k8s.io/ingress-nginx, parameters: {apiGroup: example.com, kind: Tuning, name: fast, scope: Namespace, namespace: edge}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{podSelector: {}, namespaceSelector: {matchLabels: {team: shop}}}], ports: [{port: http, protocol: TCP}]}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/16, except: [10.0.1.0/24]}}], ports: [{port: 8000, endPort: 8100}]}]
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {url: "https://example.com"}, binaryData: {logo.png: AAEC}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {url: "https://example.com"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/basic-auth, immutable: true, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, data: {tls.crt: Y2VydA==, tls.key: a2V5}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pull}, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, automountServiceAccountToken: false, imagePullSecrets: [{name: pull}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.30}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: expandable
  volumeMode: Filesystem
  selector: {matchLabels: {disk: ssd}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: logs}
spec: {accessModes: [ReadWriteOncePod], storageClassName: fixed, volumeName: logs, resources: {requests: {storage: 2Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 10Gi}
  persistentVolumeReclaimPolicy: Retain
  storageClassName: local
  local: {path: /mnt/disk}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cloud}
spec:
  accessModes: [ReadWriteMany, ReadOnlyMany]
  capacity: {storage: 10Gi}
  volumeMode: Block
  csi: {driver: efs.csi.aws.com, volumeHandle: fs-1, nodePublishSecretRef: {name: login, namespace: shop}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: ebs.csi.aws.com
parameters: {type: gp3}
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec:
  attachRequired: false
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: vault, expirationSeconds: 3600}]
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: gold}, driverName: ebs.csi.aws.com, parameters: {iops: "5000"}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: 100, preemptionPolicy: Never}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: kata}
handler: kata
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {runtime: kata}, tolerations: [{key: kata, operator: Exists}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 25%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, spec: {minAvailable: 2, selector: {}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: app, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: "10"}}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: "30"}}}
  - type: Object
    object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: hits}, target: {type: Value, value: 1k}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}, maxReplicas: 4, targetCPUUtilizationPercentage: 80}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
  - {type: Container, min: {cpu: 100m}, defaultRequest: {cpu: 200m}, default: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 10}}
  - {type: Pod, max: {memory: 4Gi}}
  - {type: PersistentVolumeClaim, max: {storage: 100Gi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute}
spec:
  hard: {pods: 10, requests.cpu: 4, count/jobs.batch: 5}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "example:metrics"}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate: metrics}}]}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: web}, {kind: Group, name: "example:ops", apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metrics}
roleRef: {kind: ClusterRole, name: "example:metrics"}
subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: User, name: ana@example.com}]
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}, spec: {leaseDurationSeconds: 15, leaseTransitions: 0}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
- name: guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Equivalent
  timeoutSeconds: 5
  namespaceSelector: {matchLabels: {guarded: "true"}}
  clientConfig: {service: {name: guard, namespace: shop, path: /check, port: 8443}, caBundle: Y2VydA==}
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, pods/exec], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
- name: inject.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: NoneOnDryRun
  reinvocationPolicy: IfNeeded
  clientConfig: {url: "https://inject.invalid/pods"}
  matchConditions: [{name: named, expression: has(object.metadata.name)}]
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}
  variables: [{name: count, expression: object.spec.replicas}]
  validations: [{expression: object.spec.replicas < 5, message: too many, reason: Invalid}]
  auditAnnotations: [{key: count, valueExpression: string(object.spec.replicas)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unbound}
spec: {policyName: absent, validationActions: [Warn, Audit], paramRef: {name: limits, parameterNotFoundAction: Allow}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: metrics, namespace: shop, port: 443}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: operators}
spec:
  matchingPrecedence: 900
  distinguisherMethod: {type: ByUser}
  priorityLevelConfiguration: {name: operators}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {name: operator, namespace: shop}}]
    resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: [shop]}]
    nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: operators}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 10, lendablePercent: 50, limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests:
      - {name: big, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}
      - {name: any, firstAvailable: [{name: all, deviceClassName: gpu.example.com, allocationMode: All}]}
      constraints: [{requests: [big], matchAttribute: gpu.example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: device.driver == "gpu.example.com"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
