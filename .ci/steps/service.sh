#!/usr/bin/env bash
# Checks the systemd units and the launchd agent.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need systemd-analyze:systemd python3:python3
tests/service/units.sh
