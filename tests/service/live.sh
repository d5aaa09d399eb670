#!/usr/bin/env bash
# live.sh PROGRAMS [CASE...] runs each case of cases.sh as a user of its own under a real systemd user
# manager. It needs root and a writable cgroup2. Each case has private namespaces, so it cannot reach
# this machine's managers, and all of its processes end with it.
set -euo pipefail

if [ "$1" = --inside ]; then
  box=$2 user=4242
  mount -t tmpfs tmpfs /run
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  # systemd runs only on a machine that seems to have been booted with it.
  mkdir -p /run/systemd/system /run/home /sys/fs/cgroup/user
  mkdir -p /run/user && mkdir -m 700 /run/user/$user
  home="/run/home/dev o'user"
  mkdir "$home"
  { cat /etc/passwd && echo "dev:x:$user:$user::$home:/bin/bash"; } >/run/passwd
  mount --bind /run/passwd /etc/passwd
  chown -R $user:$user /run/user/$user /run/home /sys/fs/cgroup/user
  mkdir /sys/fs/cgroup/user/shell
  echo $$ >/sys/fs/cgroup/user/shell/cgroup.procs
  cd "$home"
  # This shell stays as process 1, which reaps the daemons that clients detach.
  setpriv --reuid $user --regid $user --clear-groups env -i HOME="$home" USER=dev LANG=C.UTF-8 \
    XDG_RUNTIME_DIR=/run/user/$user PATH="$box:/usr/bin:/bin" bash "$box/cases.sh" "$3"
  exit
fi

here=$(realpath "$(dirname "$0")")
box=$(mktemp -d)
group=$(findmnt -n -t cgroup2 -o TARGET | head -1)/waymark-test-$$
finish() {
  rm -rf "$box"
  [ ! -d "$group" ] || find "$group" -depth -type d -exec rmdir {} +
}
trap finish EXIT
cp "$1"/{waymark,waymarkd,waymark-shim} "$here/cases.sh" "$box"
chmod -R a+rX "$box"
shift
cases=("$@")
[ $# -gt 0 ] || mapfile -t cases < <(sed -n 's/^case_\([a-z_]*\)() {$/\1/p' "$here/cases.sh")

for name in "${cases[@]}"; do
  mkdir -p "$group/$name"
  (
    echo $BASHPID >"$group/$name/cgroup.procs"
    exec timeout -s KILL 300 unshare --mount --pid --cgroup --net --fork --kill-child --mount-proc \
      bash "$here/live.sh" --inside "$box" "$name"
  ) >"$box/log" 2>&1 || {
    cat "$box/log"
    echo "FAILED: $name" >&2
    exit 1
  }
  echo "ok: $name"
done
