#!/usr/bin/env bash
# Checks 40 random sequences of operations against a model of what may be recalled.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

WAYMARK_TEST_SEQUENCES=40 e2e --workspace -- store::sequences::
