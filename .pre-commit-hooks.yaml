# Both hooks make one call with all changed files, so that a chart is linted once however many of its files changed.
# They have no pattern of files: a chart, a generator or a helmfile can read a file of any name.
- id: speclint
  name: speclint
  description: Checks that Kubernetes manifests, charts and kustomizations will run on your cluster. Builds speclint from source.
  language: golang
  entry: speclint lint --changed
  require_serial: true

- id: speclint-system
  name: speclint
  description: Checks that Kubernetes manifests, charts and kustomizations will run on your cluster. Uses the speclint on your PATH.
  language: system
  entry: speclint lint --changed
  require_serial: true
