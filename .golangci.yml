version: "2"

run:
  build-tags: [conformance, bench]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    # Data flows one way: paths, render, units, lint, findings, a report, with project driving them. Imports point the same way.
    depguard:
      rules:
        shared:
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/speclint/speclint/render$, desc: both halves import internal/}
            - {pkg: github.com/speclint/speclint/lint, desc: both halves import internal/}
            - {pkg: github.com/speclint/speclint/rules, desc: both halves import internal/}
            - {pkg: github.com/speclint/speclint/project, desc: both halves import internal/}
        render:
          files: ["${config-path}/render/**", "!$test"]
          deny:
            - {pkg: github.com/speclint/speclint/lint, desc: render knows nothing of rules or nodes}
            - {pkg: github.com/speclint/speclint/rules, desc: render knows nothing of rules or nodes}
            - {pkg: github.com/open-policy-agent/opa, desc: render knows nothing of rules or nodes}
        lint:
          files: ["${config-path}/lint/**", "${config-path}/rules/**", "!$test"]
          deny:
            - {pkg: github.com/speclint/speclint/render$, desc: lint takes units; import render/manifest}
            - {pkg: helm.sh/helm, desc: lint never reads a template}
            - {pkg: sigs.k8s.io/kustomize/api, desc: lint never builds a kustomization}
        checker:
          files: ["${config-path}/lint/internal/{cluster,inventory,workload,placement,scenario}/**", "!$test"]
          deny:
            - {pkg: github.com/speclint/speclint/lint/internal/policy, desc: policies read the checker's verdicts}
            - {pkg: github.com/speclint/speclint/lint/internal/fix, desc: fixes run the checker}
            - {pkg: github.com/open-policy-agent/opa, desc: only lint/internal/policy runs Rego}
        project:
          files: ["${config-path}/project/**", "!$test"]
          deny:
            - {pkg: github.com/spf13/pflag, desc: flags belong to the command}
            - {pkg: golang.org/x/term, desc: project prints nothing}
            - {pkg: log$, desc: project prints nothing}
            - {pkg: github.com/speclint/speclint/cmd, desc: project returns data; the command reports it}
            - {pkg: github.com/open-policy-agent/opa, desc: project calls render and lint}
            - {pkg: helm.sh/helm, desc: project calls render and lint}
            - {pkg: sigs.k8s.io/kustomize/api, desc: project calls render and lint}
        command:
          files: ["${config-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/speclint/speclint/render$, desc: the command calls project}
            - {pkg: github.com/go-git, desc: the command calls project}
            - {pkg: github.com/speclint/speclint/rules, desc: the command calls project}
            - {pkg: github.com/open-policy-agent/opa, desc: the command calls project}
            - {pkg: helm.sh/helm, desc: the command calls project}
            - {pkg: sigs.k8s.io/kustomize/api, desc: the command calls project}
        offline:
          files: ["$all", "!$test", "!${config-path}/render/internal/remote/*.go", "!${config-path}/internal/remotetest/*.go"]
          deny:
            - {pkg: net/http, desc: only render/internal/remote connects}
            - {pkg: crypto/tls, desc: only render/internal/remote connects}
            - {pkg: oras.land, desc: only render/internal/remote connects}
            - {pkg: github.com/go-git/go-git/v5$, desc: only render/internal/remote connects}
            - {pkg: github.com/go-git/go-git/v5/plumbing/transport, desc: only render/internal/remote connects}
            - {pkg: helm.sh/helm/v3/pkg/downloader, desc: only render/internal/remote connects}
            - {pkg: helm.sh/helm/v3/pkg/getter, desc: only render/internal/remote connects}
            - {pkg: helm.sh/helm/v3/pkg/registry, desc: only render/internal/remote connects}
            - {pkg: helm.sh/helm/v3/pkg/repo, desc: only render/internal/remote connects}
            - {pkg: github.com/speclint/speclint/internal/remotetest, desc: it is for tests}
        pull:
          files: ["$all", "!$test", "!${config-path}/render/pull.go", "!${config-path}/internal/remotetest/*.go"]
          deny:
            - {pkg: github.com/speclint/speclint/render/internal/remote, desc: only Cache.Pull connects; rendering reads the cache}
        cluster:
          files: ["$all", "!$test"]
          deny:
            - {pkg: k8s.io/client-go/kubernetes$, desc: speclint needs no cluster}
            - {pkg: helm.sh/helm/v3/pkg/action, desc: it links a cluster client and slows every start}
    # The command imports lint for the types of its reports, so depguard cannot keep it from running lint itself.
    forbidigo:
      forbid:
        - {pattern: '^lint\.(Lint|Plan|Needs|ReadInventory|ReadBaseline|WriteBaseline|TestPolicies)$', msg: the command calls project}
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: ^cmd/}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/speclint/speclint]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
