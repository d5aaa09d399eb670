#!/usr/bin/env bash
# Ten minutes of mixed use. SOAK_SECONDS sets another length.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo test --workspace --locked --test e2e daemon::soak:: -- --ignored --nocapture
