# Argo Workflows 4.1.2: workflow/controller/workflowpod.go. Each template that runs a container is placed by itself, as
# steps that do not fit side by side wait their turn. The executor's containers have no requests unless the controller's
# configuration gives them some.
kinds:
- &workflow
  kind: Workflow
  group: argoproj.io
  at: workflow.templates | null
  when: item.container | item.script | item.containerSet | item.plugin
  unless: ${kind == 'CronWorkflow' && spec.?suspend.orValue(false)}
  like: CronJob
  name: ${item.name}
  let:
    workflow: spec.workflowSpec | spec
    common: workflow.templateDefaults
    main: item.container | item.script
  labels: workflow.podMetadata.labels
  resources: main.resources | null
  fields:
    affinity: item.affinity | common.affinity | workflow.affinity
    hostNetwork: workflow.hostNetwork
    nodeSelector: item.nodeSelector | common.nodeSelector | workflow.nodeSelector
    priorityClassName: item.priorityClassName | workflow.podPriorityClassName
    schedulerName: item.schedulerName | workflow.schedulerName
    tolerations: item.tolerations | common.tolerations | workflow.tolerations
  patches:
  - labels: ${item.metadata.labels}
    spec:
      resources: ${item.podResources | workflow.podResources}
    container:
      ports: ${main.ports}
  - each: item.containerSet.containers
    spec: &beside
      containers: [{name: "${element.name}", resources: "${element.resources}", ports: "${element.ports}"}]
  - each: item.sidecars
    spec: *beside
  - each: item.initContainers
    spec:
      initContainers: [{name: "${element.name}", resources: "${element.resources}"}]
  defaults:
  - container:
      resources: ${common.container.resources | common.script.resources}
  unchecked:
  - when: item.plugin
    reason: a plugin runs in the workflow's agent pod, which the controller puts together
  - when: ${has(item.podSpecPatch) || has(workflow.podSpecPatch)}
    reason: its podSpecPatch is applied when the workflow runs
  # A template that has none of these takes them from the steps or the DAG that calls it.
  - when: >-
      ${['nodeSelector', 'affinity', 'tolerations'].exists(key, !(key in item) &&
        workflow.templates.exists(t, (has(t.steps) || has(t.dag)) && key in t))}
    reason: where it runs depends on the template that calls it

- {<<: *workflow, kind: WorkflowTemplate}
- {<<: *workflow, kind: ClusterWorkflowTemplate}
- {<<: *workflow, kind: CronWorkflow}
