#!/usr/bin/env bash
# The daemon refuses another user. Only root can act as two users, so the test runs as root.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

# Only the test's program gets root's rights, and not the build.
e2e --workspace --config "target.'cfg(unix)'.runner = '${as_root[*]} env'" -- --ignored another_user_is_refused
