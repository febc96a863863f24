#!/usr/bin/env bash
# Builds dist/: a release archive for each OS/ARCH given, and their checksums. `make dist` calls it.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
version=${version#v}

rm -rf dist
mkdir dist
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=speclint_${version}_${os}_$arch
  echo "building $name"
  # The binary takes its version from the tag, even where GOFLAGS turns that off.
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch "${GO:-go}" build -buildvcs=true -trimpath -ldflags "-s -w" -o "dist/$name/" ./cmd/speclint
  cp -R LICENSE NOTICE README.md CONTRIBUTING.md docs examples schemas "dist/$name/"
  if [ "$os" = windows ]; then
    (cd dist && zip -qr "$name.zip" "$name")
  else
    tar -C dist -czf "dist/$name.tar.gz" "$name"
  fi
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then
  sha256sum speclint_* >checksums.txt
else
  shasum -a 256 speclint_* >checksums.txt
fi
