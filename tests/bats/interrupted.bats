load helpers/common

setup_file() {
  use_releases both
  new_box
  all_files >"$BATS_FILE_TMPDIR/untouched"
  save_box empty
  installer plugin install hooks --yes >/dev/null
  save_box installed
}

STRACE=$(command -v strace || true)
TRACE=$BATS_FILE_TMPDIR/trace

# Each step takes effect by one of these calls. Prints "CALL N" for those of a whole run that matter.
steps_of() {
  as_user "$STRACE" -o "$TRACE" -e trace='/^(rename|unlink)' "$@" >/dev/null
  awk -F'(' '/^(rename|unlink)/ { n[$1]++ }
    / = 0$/ && !/state\.copy|-wal|-shm|-journal|\/cache\/|staging\/[^"]*"(, 0)?\) +=|artifacts\/.*\/data\// { print $1, n[$1] }' "$TRACE"
}

# Runs `check` after a SIGKILL at each step of the command, starting from a saved box each time.
kill_at_each_step() {
  local box=$1 check=$2 steps call n
  shift 2
  needs 'strace, to kill at an exact step' "$STRACE" -o /dev/null true
  restore_box "$box"
  steps=$(steps_of "$@")
  (($(wc -l <<<"$steps") >= 4))
  while read -r call n; do
    echo "killed at $call $n"
    restore_box "$box"
    run -137 as_user "$STRACE" -o /dev/null -e trace="$call" -e inject="$call:signal=KILL:when=$n" "$@" </dev/null
    if grep -qs toolkit "$SETTINGS" "$USER_HOME/.claude.json"; then toolkit --self-check </dev/null; fi
    # Spares the wait for the dead holder's lock to go stale, which has a test of its own.
    [[ ! -e $DATA/lock ]] || touch -t 200001010000 "$DATA/lock"
    "$check" "$n" </dev/null
  done <<<"$steps"
}

without_a_trace() {
  installer uninstall --yes
  [[ $(all_files) == "$(cat "$BATS_FILE_TMPDIR/untouched")" ]]
}

# Odd steps are finished and even ones undone.
install_ends_either_way() {
  if (($1 % 2)); then
    run -0 installer plugin install hooks --yes
    says "hooks $V1: working"
    nothing_partial
  fi
  without_a_trace
}

update_finishes() {
  run -0 as_user "$BIN2" update
  [[ $(active_version) == "$V2" ]]
  nothing_partial
  run -0 toolkit rollback --yes
  says "hooks $V1: working"
}

@test "an install that is killed at any step is finished or undone by the next run" {
  kill_at_each_step empty install_ends_either_way "$BIN1" plugin install hooks --yes
}

@test "an update that is killed at any step leaves a working toolkit, and the next run finishes it" {
  kill_at_each_step installed update_finishes "$BIN2" update
}

@test "a removal that is killed at any step is finished by the next run" {
  kill_at_each_step installed without_a_trace "$BIN1" plugin remove hooks --purge --yes
}

@test "the lock of a killed installer is taken over" {
  restore_box installed
  mkdir "$DATA/lock"
  without_a_trace
}

@test "a full disk aborts the install and leaves nothing of it" {
  needs 'a mount namespace, for a small disk' unshare -rm true
  restore_box empty
  export USER_HOME BIN1
  # shellcheck disable=SC2016
  run -0 unshare -rm bash -ec '
    install() { env -i HOME="$USER_HOME" "$BIN1" plugin install hooks --yes; }
    mkdir "$USER_HOME/.toolkit"
    mount -t tmpfs -o size=20m none "$USER_HOME/.toolkit"
    install && exit 1
    [[ -z $(ls -A "$USER_HOME/.toolkit") ]]
    umount "$USER_HOME/.toolkit"

    mount -t tmpfs -o size=8k none "$USER_HOME/.claude"
    echo "{}" >"$USER_HOME/.claude/settings.json"
    echo full >"$USER_HOME/.claude/other"
    install && exit 1
    [[ $(cat "$USER_HOME/.claude/settings.json") == "{}" ]]'
  [[ $(grep -c 'Free some disk space' <<<"$output") == 2 ]]
  [[ $(all_files) == "$(cat "$BATS_FILE_TMPDIR/untouched")" ]]
}
