# Kinds that hold parts of pods, but make none of their own.
kinds:
# These deploy other manifests, which are linted as releases.
- {kind: Application, group: argoproj.io, no-pods: true}
- {kind: ApplicationSet, group: argoproj.io, no-pods: true}
- {kind: "*", group: helm.toolkit.fluxcd.io, no-pods: true}
- {kind: "*", group: kustomize.toolkit.fluxcd.io, no-pods: true}
- {kind: "*", group: kustomize.config.k8s.io, no-pods: true}
# These describe, judge or change other objects.
- {kind: "*", group: apiextensions.k8s.io, no-pods: true}
- {kind: "*", group: autoscaling.k8s.io, no-pods: true}
- {kind: "*", group: constraints.gatekeeper.sh, no-pods: true}
- {kind: "*", group: mutations.gatekeeper.sh, no-pods: true}
- {kind: "*", group: kyverno.io, no-pods: true}
- {kind: "*", group: policies.kyverno.io, no-pods: true}
- {kind: Instrumentation, group: opentelemetry.io, no-pods: true}
# These describe nodes.
- {kind: "*", group: karpenter.sh, no-pods: true}
- {kind: "*", group: kueue.x-k8s.io, no-pods: true}
