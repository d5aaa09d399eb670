#!/usr/bin/env bash
# Downloads the embedding model as a user would, and runs the tests that need it.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

cargo test --workspace --locked --no-run --quiet
"${CARGO_TARGET_DIR:-target}/debug/waymark" --store "$CI_CACHE/model-store" model install
WAYMARK_TEST_MODEL=$CI_CACHE/model-store/model e2e --workspace -- --ignored search::model::
