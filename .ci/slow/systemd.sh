#!/usr/bin/env bash
# The service under a live `systemd --user`. PROGRAMS names a folder of programs that are built already.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need systemctl:systemd unshare:util-linux
[ -n "${PROGRAMS:-}" ] || cargo test --workspace --locked --no-run --quiet
"${as_root[@]}" tests/service/live.sh "${PROGRAMS:-${CARGO_TARGET_DIR:-target}/debug}" "$@"
