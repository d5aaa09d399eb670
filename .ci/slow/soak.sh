#!/usr/bin/env bash
# Ten minutes of mixed use. SOAK_SECONDS sets another length.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

e2e --workspace -- --ignored --nocapture daemon::soak::
