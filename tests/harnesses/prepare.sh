#!/usr/bin/env bash
# Installs the pinned agents, Node and the TypeScript checkers into node_modules, unless they are there.
# With the argument `more`, it installs the agents that only the slow suite runs.
set -euo pipefail
cd "$(dirname "$0")/${1:-.}"

if ! cmp -s package-lock.json node_modules/.installed; then
  # Not `npm ci`, which refuses a lock file that lacks the optional builds for other systems.
  npm install --no-save --no-audit --no-fund ${1:+--ignore-scripts}
  cp package-lock.json node_modules/.installed
fi
