# Shared by the bats files. Each test gets a home of its own making; `toolkit` runs there with nothing on PATH.
# shellcheck disable=SC2034,SC2154

bats_require_minimum_version 1.5.0
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
HELPERS=$ROOT/tests/bats/helpers
if [[ -z ${TEST_SCRATCH:-} || $HOME != "$TEST_SCRATCH"* ]]; then
  echo 'Tests run only in the scratch environment that "npm test" makes.' >&2
  exit 1
fi

BOX=$BATS_FILE_TMPDIR/box
USER_HOME=$BOX/home
DATA=$USER_HOME/.toolkit
LAUNCHER=$DATA/bin/toolkit
SETTINGS=$USER_HOME/.claude/settings.json
REQUESTS=$BATS_FILE_TMPDIR/requests
SERVED=$BATS_FILE_TMPDIR/served
EXTRA_ENV=()

# Sets V1 and V2 (versions), R1 and R2 (release folders), and BIN1 and BIN2 (their unpacked binaries).
use_releases() {
  local base
  V1=$(node -p 'require(process.argv[1]).version' "$ROOT/package.json")
  V2=${V1%.*}.$((${V1##*.} + 1))
  base=$(node "$ROOT/tests/harness/release.ts" "$V1")
  export V1 V2 R1=$base/release BIN1=$base/toolkit
  [[ ${1:-} == both ]] || return 0
  base=$(node "$ROOT/tests/harness/release.ts" "$V2")
  export R2=$base/release BIN2=$base/toolkit
}

start_server() {
  node "$HELPERS/serve.ts" "$SERVED" "$REQUESTS" >"$BATS_FILE_TMPDIR/url" 3>&- &
  export SERVER_PID=$!
  until [[ -s $BATS_FILE_TMPDIR/url ]]; do sleep 0.1; done
  URL=$(cat "$BATS_FILE_TMPDIR/url")
  export URL
}

stop_server() { kill "$SERVER_PID"; }

serve() {
  ln -sfn "$1" "$SERVED"
  : >"$REQUESTS"
}

new_box() {
  cd "$BATS_FILE_TMPDIR" || return
  rm -rf "$BOX"
  mkdir -p "$USER_HOME/.claude" "$BOX/project/.git"
  printf '{\n\t"model": "opus"\n}' >"$SETTINGS"
  cd "$BOX/project" || return
}

# An installation is made once per file and copied back for each test.
save_box() {
  cp -a "$BOX" "$BATS_FILE_TMPDIR/saved-${1:-box}"
  cd "$BATS_FILE_TMPDIR" || return
}

restore_box() {
  cd "$BATS_FILE_TMPDIR" || return
  rm -rf "$BOX"
  cp -a "$BATS_FILE_TMPDIR/saved-${1:-box}" "$BOX"
  cd "$BOX/project" || return
}

as_user() { env -i HOME="$USER_HOME" PATH=/nonexistent TMPDIR="$TMPDIR" ${EXTRA_ENV[@]+"${EXTRA_ENV[@]}"} "$@"; }
installer() { as_user "$BIN1" "$@"; }
toolkit() { as_user "$LAUNCHER" "$@"; }
alter() { as_user "$(command -v node)" "$HELPERS/alter.ts" "$1" "$2" "$BATS_TEST_TMPDIR/$1"; }

digests() { (cd "$USER_HOME" && find . "$@" \( -type f -exec cksum {} + -o -print \) | sort); }
host_files() { digests -path ./.toolkit -prune -o; }
all_files() { digests -mindepth 1; }

# Evaluates a JavaScript expression of `it`, the JSON on stdin.
json() { node -p "const it = JSON.parse(require('fs').readFileSync(0, 'utf8')); $1"; }

says() {
  [[ $output == *"$1"* ]] || {
    printf 'Expected "%s" in:\n%s\n' "$1" "$output"
    return 1
  }
}

# Skips where a need is unmet, and under CI=true fails.
needs() {
  local reason=$1
  shift
  "$@" >/dev/null 2>&1 && return
  [[ ${CI:-} != true ]] || {
    echo "This test needs $reason."
    return 1
  }
  skip "needs $reason"
}

active_version() { toolkit --self-check | json it.version; }
nothing_partial() { [[ ! -e $DATA/staging && ! -e $DATA/lock ]]; }
