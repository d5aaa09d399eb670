#!/usr/bin/env bash
# A gigabyte of transcripts imports in bounded memory while searches keep answering.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

e2e --workspace -- --ignored --nocapture import::scale::
