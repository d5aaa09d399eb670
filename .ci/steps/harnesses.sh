#!/usr/bin/env bash
# Checks the TypeScript, then has one real agent hand a decision to another.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need ip:iproute2 unshare:util-linux
need_node
tests/harnesses/prepare.sh
PATH=$PWD/tests/harnesses/node_modules/.bin:$PATH
tsc --project tests/harnesses
tests/harnesses/run.sh handoff.test.ts
