#!/usr/bin/env bash
# One case with a real systemd user manager. live.sh prepares the user and the namespaces for it.
set -euxo pipefail

store=$HOME/.waymark
units=$HOME/.config/systemd/user

user() { systemctl --user "$@"; }
is_up() { [[ $(user is-system-running) =~ running|degraded ]]; }
by_service() { waymark status --json | grep '"startedByService":true'; }
by_client() { waymark status --json | grep '"startedByService":false'; }
is_healthy() { waymark status --json | grep '"healthy":true'; }
recalls() { waymark search signed | grep minisign; }

eventually() {
  for _ in $(seq 600); do
    if "$@"; then return; fi
    sleep 0.1
  done
  return 1
}

log_in() {
  local group
  group=$(mktemp -d /sys/fs/cgroup/user/login.XXXX)
  (
    echo $BASHPID >"$group/cgroup.procs"
    exec /lib/systemd/systemd --user --log-target=console
  ) &
  manager=$!
  eventually is_up
}

log_out() {
  user exit
  wait "$manager"
}

installed() {
  log_in
  waymark remember "Releases are signed with minisign."
  waymark install --no-model
  by_service
  waymark daemon stop
}

drop_in() {
  mkdir -p "$units/waymark.service.d"
  printf '%s\n' '[Service]' "$@" >"$units/waymark.service.d/test.conf"
  user daemon-reload
}

hook_recalls() {
  printf '{"hook_event_name":"SessionStart","source":"startup","session_id":"%s","cwd":"/"}' $RANDOM |
    WAYMARK_TEST_HOOK_MILLIS=60000 waymark-shim hook claude-code | grep minisign
}

case_serves_and_leaves_nothing_behind() {
  installed
  waymark daemon status | grep 'not running'
  hook_recalls
  waymark service install | grep 'Already has'
  kill -9 "$(user show --value -p MainPID waymark.service)"
  recalls
  for _ in $(seq 7); do waymark daemon restart; done
  by_service
  user stop waymark.socket
  recalls
  by_service
  is_healthy
  waymark uninstall
  [ -z "$(find "$units" ! -type d)" ]
  recalls
}

case_manager_goes_and_comes_back() {
  installed
  log_out
  hook_recalls
  waymark install --no-model
  by_client
  is_healthy
  log_in
  eventually by_service
  recalls
  log_out
  waymark service uninstall
  [ -z "$(find "$units" ! -type d)" ]
}

case_manager_hangs() {
  installed
  kill -STOP "$manager"
  recalls
  kill -CONT "$manager"
  waymark service install
  by_service
}

case_unit_is_slow_to_start() {
  installed
  drop_in 'ExecStartPre=/bin/sleep 25'
  recalls
  waymark service install
  by_service
}

# The daemon is held up for longer than a client gives one that has begun to serve.
case_daemon_is_slow_to_read_the_log() {
  installed
  seq 20000 | sed 's/.*/{"id":"n&","kind":"memory","text":"note &","tags":[],"source":"test","createdAt":"2026-01-01T00:00:00Z","updatedAt":"2026-01-01T00:00:00Z"}/' >>"$store/memory.jsonl"
  rm "$store"/memory.index.*
  recalls &
  local search=$! daemon
  eventually test -e "$store/daemon.starting"
  daemon=$(cat "$store/daemon.pid")
  kill -STOP "$daemon"
  sleep 25
  waymark daemon status | grep 'is starting'
  kill -CONT "$daemon"
  wait "$search"
  by_service
}

case_daemon_cannot_start() {
  installed
  chmod 000 "$store/memory.jsonl"
  { waymark search signed 2>&1 || true; } | grep 'cannot start the daemon.*memory.jsonl'
  chmod 600 "$store/memory.jsonl"
  recalls
  by_service
}

case_unit_cannot_start() {
  installed
  drop_in 'ExecStart=' 'ExecStart=/bin/false'
  hook_recalls
  waymark status | grep 'did not start the daemon'
  { waymark service install 2>&1 || true; } | grep 'removed again'
  recalls
}

case_unit_is_disabled() {
  installed
  user disable waymark.socket
  waymark status | grep 'turned off'
  waymark service install
  user is-enabled waymark.socket
}

case_another_home() {
  installed
  by_service
  local before
  before=$(cat "$units"/waymark.* "$store/daemon.pid")
  mkdir /run/home/trial
  for command in 'install --no-model' uninstall; do
    # shellcheck disable=SC2086
    XDG_CONFIG_HOME=$units/../.. HOME=/run/home/trial waymark $command
  done
  user is-enabled waymark.socket
  by_service
  [ "$before" = "$(cat "$units"/waymark.* "$store/daemon.pid")" ]
}

case_config_folder_of_the_shell_alone() {
  log_in
  XDG_CONFIG_HOME=$HOME/shell waymark service install
  by_service
}

case_config_folder_of_the_manager_alone() {
  XDG_CONFIG_HOME="$HOME/own config" log_in
  waymark service install
  by_service
}

case_store_is_deleted() {
  installed
  rm -r "$store"
  waymark status | grep 'left from a store'
  waymark service install
  by_service
}

"case_$1"
