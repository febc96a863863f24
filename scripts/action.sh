#!/usr/bin/env bash
# The steps of action.yml. Inputs come in the environment, so that none is ever read as shell code.
set -euo pipefail

bin="$RUNNER_TEMP/speclint-bin"
cache="$RUNNER_TEMP/speclint-cache"

# download installs the archive of the release that the action is used at. It returns 1 if there is no such archive, and
# ends the step if the archive is not the one that the release lists.
download() {
  local os arch name archive work sum
  [[ ${ACTION_REF:-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]] || return 1
  case $RUNNER_OS in Linux) os=linux ;; macOS) os=darwin ;; Windows) os=windows ;; *) return 1 ;; esac
  case $RUNNER_ARCH in X64) arch=amd64 ;; ARM64) arch=arm64 ;; *) return 1 ;; esac
  name=speclint_${ACTION_REF#v}_${os}_$arch
  archive=$name.tar.gz
  if [ "$os" = windows ]; then
    archive=$name.zip
  fi

  work=$(mktemp -d "$RUNNER_TEMP/speclint.XXXXXX")
  for file in checksums.txt "$archive"; do
    if ! curl --fail --silent --location --retry 3 --output "$work/$file" \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$file"; then
      echo "Release $ACTION_REF has no $file to download, so speclint is built from source."
      return 1
    fi
  done
  if command -v sha256sum >/dev/null; then
    sum=$(sha256sum <"$work/$archive")
  else
    sum=$(shasum -a 256 <"$work/$archive")
  fi
  if ! grep -qxF "${sum%% *}  $archive" "$work/checksums.txt"; then
    echo "::error::$archive does not have the checksum that release $ACTION_REF lists for it"
    exit 1
  fi

  if [ "$os" = windows ]; then
    unzip -q "$work/$archive" -d "$work" || exit 1
  else
    (cd "$work" && tar -xzf "$archive") || exit 1
  fi
  mkdir -p "$bin" && cp "$work/$name"/speclint* "$bin/" || exit 1
}

# locate asks for a build, by giving a cache key, unless speclint is installed or can be downloaded.
locate() {
  if command -v speclint >/dev/null || download; then
    return
  fi
  cd "$GITHUB_ACTION_PATH"
  local sources
  sources=$(find go.mod go.sum cmd internal lint project render rules -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
  echo "cache-key=speclint-$RUNNER_OS-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
  if command -v go >/dev/null; then
    echo "has-go=true" >>"$GITHUB_OUTPUT"
  fi
}

build() {
  cd "$GITHUB_ACTION_PATH"
  CGO_ENABLED=0 GOTOOLCHAIN=auto go build -o "$bin/" ./cmd/speclint
}

# add appends an argument for each line of $2 that is not blank, after the prefix $1.
add() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    if [ -n "$line" ]; then
      args+=("$1$line")
    fi
  done <<<"$2"
}

# add_inputs appends the arguments that pull, diff and lint share.
add_inputs() {
  add --inventory= "${INPUT_INVENTORY:-}"
  add --config= "${INPUT_CONFIG:-}"
  if [ "${INPUT_PULL:-}" = true ]; then
    args+=("--cache-dir=$cache")
  fi
}

# run calls speclint with the arguments so far, then its own as operands, then the paths.
run() {
  args+=(-- "$@")
  add "" "${INPUT_PATHS:-}"
  "$(command -v speclint || echo "$bin/speclint")" "${args[@]}"
}

# pull fetches what the lint needs. A source that fails does not end the job: the lint lists it as not checked.
pull() {
  local status=0
  args=(pull)
  add_inputs
  add --since= "${INPUT_SINCE:-}"
  add --allow-host= "${INPUT_ALLOW_HOSTS:-}"
  run || status=$?
  case $status in
  0) ;;
  1) echo "::warning::Some remote sources could not be fetched, so what needs them is not checked." ;;
  *) return "$status" ;;
  esac
  # A source's files are kept under their digest, so their names say whether there is anything new to save.
  if [ -d "$cache" ]; then
    echo "cache-key=speclint-sources-$(cd "$cache" && find . -type f | LC_ALL=C sort | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
  fi
}

# category returns the category of the SARIF upload. Code scanning refuses a second upload of one category from a job.
category() {
  local inputs=${INPUT_PATHS:-}$'\n'${INPUT_INVENTORY:-}$'\n'${INPUT_CONFIG:-}
  if [ -n "${INPUT_CATEGORY:-}" ]; then
    echo "${INPUT_CATEGORY//[$'\r\n']/ }"
  elif [ -n "${inputs//$'\n'/}" ]; then
    echo "speclint-$(git hash-object --stdin <<<"$inputs" | cut -c1-8)"
  else
    echo speclint
  fi
}

lint() {
  local sarif=${INPUT_SARIF_FILE:-speclint.sarif} reports status=0
  reports=$(mktemp -d "$RUNNER_TEMP/speclint.XXXXXX")

  args=(lint --format text --format "sarif=$sarif" --format "github=$reports/annotations" --format "markdown=$reports/summary")
  add_inputs
  add --fail-on= "${INPUT_FAIL_ON:-}"
  add --since= "${INPUT_SINCE:-}"

  # A pull request could have put a report of its own there, or a link to some other file.
  rm -f -- "$sarif"
  mkdir -p -- "$(dirname -- "$sarif")"
  run || status=$?
  if [ "$status" -gt 1 ]; then
    return "$status"
  fi

  if [ -n "${INPUT_SINCE:-}" ]; then
    # What does not render has been reported by the lint, whose status is the step's.
    args=(diff --format "markdown=$reports/diff" --format "text=$reports/diff.txt")
    add_inputs
    run "$INPUT_SINCE" || true
    if [ -f "$reports/diff" ]; then
      (cat "$reports/diff" && echo) >>"$GITHUB_STEP_SUMMARY"
    fi
  fi
  cat "$reports/summary" >>"$GITHUB_STEP_SUMMARY"
  printf 'sarif-file=%s\ncategory=%s\n' "$sarif" "$(category)" >>"$GITHUB_OUTPUT"
  if [ "${INPUT_CODE_SCANNING:-}" != true ]; then
    cat "$reports/annotations"
  fi
  return "$status"
}

case ${1:-} in
locate | build | pull | lint) "$1" ;;
*) echo "usage: action.sh locate|build|pull|lint" >&2 && exit 2 ;;
esac
