#!/usr/bin/env bash
# Has systemd's own tools check the units that `waymark service install` writes, serves a request
# through socket activation, and parses the launchd agent. Needs Linux, systemd's programs (no
# running manager) and Python.
set -euo pipefail
cd "$(dirname "$0")/../.."

# These are the programs as `cargo test` builds them, so nothing is compiled twice.
cargo build --locked --workspace --test e2e
programs=$(cargo metadata --no-deps --format-version 1 |
  python3 -c 'import json, sys; print(json.load(sys.stdin)["target_directory"])')/debug

work=$(realpath "$(mktemp -d)")
home="$work/Test & 100% \$User"
store="$home/.waymark"
units="$home/.config/systemd/user"
mkdir -p "$home" "$work/systemd" "$work/launchd" "$work/run"

waymark() { env -i HOME="$home" PATH="$work/$manager:/usr/bin:/bin" "$programs/waymark" "$@"; }
finish() {
  waymark uninstall >/dev/null
  rm -rf "$work"
}
fail() {
  echo "FAILED: $1" >&2
  exit 1
}
trap finish EXIT

# In place of a running manager: it listens with systemd-socket-activate and ends what that started.
manager=systemd
cat >"$work/systemd/systemctl" <<STAND_IN
#!/bin/bash
case \$2 in
show-environment) echo "HOME=\$HOME" ;;
show)
  case \${*: -1} in
  UnitFileState) echo enabled ;;
  MainPID) cat '$work/pid' ;;
  esac ;;
restart)
  : >'$work/log'
  systemd-socket-activate --listen "\$HOME/.waymark/daemon.sock" \\
    '$programs/waymarkd' --store "\$HOME/.waymark" </dev/null >'$work/log' 2>&1 &
  echo \$! >'$work/pid'
  until grep -q Listening '$work/log'; do kill -0 \$! || exit; sleep 0.1; done ;;
stop)
  kill "\$(cat '$work/pid')" && flock "\$HOME/.waymark/daemon.lock" rm "\$HOME/.waymark/daemon.sock" ;;
esac
STAND_IN
chmod +x "$work/systemd/systemctl"

waymark service install
XDG_RUNTIME_DIR="$work/run" systemd-analyze --user verify --recursive-errors=no \
  "$units/waymark.socket" "$units/waymark.service"

waymark remember "Served through socket activation."
[[ $(waymark search activation) == *Served* ]] || fail "the activated daemon does not serve"
[[ $(waymark daemon status --json) == *"\"pid\":$(cat "$work/pid"),"* ]] || fail "another daemon serves"

waymark daemon stop
HOME="$home" "$work/systemd/systemctl" --user restart waymark.socket
[[ $(waymark daemon status --json) == *'"running":false'* ]] || fail "asking for the status started the daemon"
waymark service uninstall

manager=launchd
printf '#!/bin/sh\nexit 1\n' >"$work/launchd/systemctl"
cat >"$work/launchd/launchctl" <<STAND_IN
#!/bin/bash
case \$1 in
kickstart) '$programs/waymarkd' --detach | read -r ;;
print) echo "pid = \$(cat "\$HOME/.waymark/daemon.pid")" ;;
esac
STAND_IN
cat >"$work/launchd/id" <<'STAND_IN'
#!/bin/sh
echo "dev:*:501:20::0:0:Dev:$HOME:/bin/zsh"
STAND_IN
chmod +x "$work"/launchd/*

waymark service install
python3 -c '
import plistlib, sys
agent = plistlib.load(open(sys.argv[1], "rb"))
assert agent["Label"] == "dev.waymark.daemon" and agent["ProgramArguments"] == sys.argv[2:], agent
' "$home/Library/LaunchAgents/dev.waymark.daemon.plist" "$programs/waymarkd" --store "$store"
echo "The units verify, the daemon serves through socket activation, and the agent parses."
