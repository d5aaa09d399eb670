#!/usr/bin/env bash
# The decisions of tests/fixtures/decisions reach an agent through the real hooks, within the budget.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo test --workspace --locked --bench benchmark -- --data tests/fixtures --parts delivery --no-model
