#!/usr/bin/env bash
# The real Codex and Claude Code as synthesis providers, and encrypted exports against Node's crypto.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need ip:iproute2 unshare:util-linux
need_node
tests/harnesses/run.sh envelope.test.ts providers.test.ts
