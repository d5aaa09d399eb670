#!/usr/bin/env bash
# Drives three stores through 200 random sequences of changes, compactions and syncs.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

WAYMARK_TEST_SEEDS=0..200 e2e --workspace -- sync::convergence
