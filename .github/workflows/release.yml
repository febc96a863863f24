name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Go takes the binary's version from the tag
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x" # go.mod names the oldest Go that builds speclint, not the one with the latest fixes
          check-latest: true
          cache: false
      - run: make test
      - run: make dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
