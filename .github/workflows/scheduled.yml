name: Long checks

# These take too long for every change. They hold speclint against the real components, and run the property tests on new seeds.
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: kubernetes
          create-args: --channel conda-forge kubernetes-server=1.34.3 etcd kubernetes-helm=3 helmfile
      - name: Build Karpenter with its simulated provider
        run: go install sigs.k8s.io/karpenter/kwok@v1.14.1 && mv "$(go env GOPATH)/bin/kwok" "$(go env GOPATH)/bin/karpenter"
      - name: Allow the network namespace in which Karpenter runs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make conformance
        shell: bash -el {0}

  properties:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true
      - run: make properties FIRST_SEED=$((GITHUB_RUN_NUMBER * 6000))
