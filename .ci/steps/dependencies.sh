#!/usr/bin/env bash
# Checks the dependencies against .ci/deny.toml: their licences, the banned crates and their sources.
# With the argument `advisories` it looks for known vulnerabilities instead, which needs GitHub.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

version=0.19.0
if ! command -v cargo-deny >/dev/null && ! from_conda_forge cargo-deny "cargo-deny=$version"; then
  cargo install --locked --root "$CI_CACHE/cargo-deny" "cargo-deny@$version"
  PATH=$CI_CACHE/cargo-deny/bin:$PATH
fi
[ $# -gt 0 ] || set -- licenses bans sources
cargo-deny --workspace --locked check --config .ci/deny.toml "$@"
