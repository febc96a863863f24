name: speclint
description: Checks that Kubernetes manifests, charts and kustomizations will run on your cluster.
branding:
  icon: server
  color: blue

inputs:
  paths:
    description: What to lint, one path to a line. The default is what .speclint.yaml says, or the whole repository.
  inventory:
    description: Files that describe the cluster, one to a line.
  config:
    description: The configuration file. The default is .speclint.yaml, if there is one.
  fail-on:
    description: The least severity that fails the step (error, warning, note or never). The default is what .speclint.yaml says, or error.
  since:
    description: A git revision. Only findings that are new since then are reported.
  pull:
    description: Set to true to fetch remote charts and bases first. They are kept in the Actions cache between runs.
    default: "false"
  allow-hosts:
    description: For pull, the only hosts to contact, one to a line. These may be private addresses.
  sarif-file:
    description: Where to write the SARIF report.
    default: speclint.sarif
  code-scanning:
    description: Set to true to upload the SARIF report to code scanning, which then shows the findings in place of annotations.
    default: "false"
  category:
    description: The category of the upload to code scanning. The default is made from the paths, inventory and config, so that each use in a job has its own.

outputs:
  sarif-file:
    description: The path of the SARIF report. It is set even when findings fail the step, and empty if speclint could not run.
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Look for speclint
      id: locate
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" locate

    - name: Restore speclint from the cache
      id: cache
      if: steps.locate.outputs.cache-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/speclint-bin
        key: ${{ steps.locate.outputs.cache-key }}

    - name: Set up Go
      if: steps.locate.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true' && steps.locate.outputs.has-go != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build speclint
      if: steps.locate.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build

    # Saved here and not after the job, which findings may fail.
    - name: Save speclint to the cache
      if: steps.locate.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/speclint-bin
        key: ${{ steps.locate.outputs.cache-key }}

    - name: Restore pulled sources
      id: sources
      if: inputs.pull == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/speclint-cache
        key: speclint-sources-
        restore-keys: speclint-sources-

    - name: Pull remote sources
      id: pull
      if: inputs.pull == 'true'
      shell: bash
      env:
        INPUT_PULL: ${{ inputs.pull }}
        INPUT_ALLOW_HOSTS: ${{ inputs.allow-hosts }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_INVENTORY: ${{ inputs.inventory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SINCE: ${{ inputs.since }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" pull

    - name: Save pulled sources
      if: steps.pull.outputs.cache-key != '' && steps.pull.outputs.cache-key != steps.sources.outputs.cache-matched-key
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/speclint-cache
        key: ${{ steps.pull.outputs.cache-key }}

    - name: Run speclint
      id: lint
      shell: bash
      env:
        INPUT_PULL: ${{ inputs.pull }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_INVENTORY: ${{ inputs.inventory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_CODE_SCANNING: ${{ inputs.code-scanning }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" lint

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.code-scanning == 'true' && steps.lint.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        category: ${{ steps.lint.outputs.category }}
