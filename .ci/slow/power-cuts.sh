#!/usr/bin/env bash
# Cuts the log at every byte of its last writes, with the index ahead of it and behind it.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

e2e --workspace -- --ignored a_power_cut_at_every_byte
