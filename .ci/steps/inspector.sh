#!/usr/bin/env bash
# The inspector's page: its format, its types, and its tests in headless Chromium.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need chromium:chromium
need_node
npm ci --silent --prefix tests/inspector
PATH=$PWD/tests/inspector/node_modules/.bin:$PATH

prettier --print-width 100 --check daemon/src/inspector/page tests/inspector/*.js
cargo test --workspace --locked --no-run --quiet
export WAYMARK_PROGRAMS=${CARGO_TARGET_DIR:-$PWD/target}/debug
node tests/inspector/types.js
tsc --project daemon/src/inspector
node --test tests/inspector/*.test.js
