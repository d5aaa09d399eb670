#!/usr/bin/env bash
# Every test with the real Claude Code, Codex, Gemini CLI, opencode, Copilot CLI and Kimi Code.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need ip:iproute2 unshare:util-linux git:git
need_node
tests/harnesses/run.sh
