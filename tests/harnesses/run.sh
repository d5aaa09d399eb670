#!/usr/bin/env bash
# Runs the real agents against a scripted model: every test, or those in the files given.
# Needs Linux, npm, git, unshare and ip. The agents get a cleared environment and loopback alone,
# and whatever they leave running ends with the namespace.
set -euo pipefail
cd "$(dirname "$0")"

./prepare.sh
if [ $# = 0 ] || grep -qs ALL_AGENTS -- "$@"; then ./prepare.sh more; fi
# These are the programs as `cargo test` builds them, so nothing is compiled twice.
cargo build --locked --workspace --test e2e
programs=$(cargo metadata --no-deps --format-version 1 |
  node_modules/.bin/node -p 'JSON.parse(fs.readFileSync(0)).target_directory')/debug

isolate=(unshare --net --pid --fork --kill-child --mount-proc)
[ "$(id -u)" = 0 ] || isolate+=(--map-root-user)
exec env -i PROGRAMS_DIR="$programs" PATH="$PWD/node_modules/.bin:$PWD/more/node_modules/.bin:/usr/sbin:/usr/bin:/sbin:/bin" "${isolate[@]}" \
  bash -c 'ip link set lo up && node --test --test-concurrency=1 --test-reporter=spec "$@"; exit' - "$@"
