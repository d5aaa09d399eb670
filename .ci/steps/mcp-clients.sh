#!/usr/bin/env bash
# The official TypeScript and Python MCP clients share a memory through the shim.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need_node
python_tools mcp-clients mcp==2.4.1
npm ci --silent --prefix tests/mcp-clients
cargo test --workspace --locked --no-run --quiet

programs=${CARGO_TARGET_DIR:-$PWD/target}/debug
home=$(mktemp -d)
at_home() { env -i HOME="$home" PATH="$PATH" "$@"; }
trap 'at_home "$programs/waymark" daemon stop; rm -rf "$home"' EXIT

at_home node tests/mcp-clients/save.mjs "$programs/waymark-shim"
at_home python tests/mcp-clients/find.py "$programs/waymark-shim"
