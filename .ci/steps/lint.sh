#!/usr/bin/env bash
# Lints all the JavaScript, TypeScript and Python. Each suite's own step checks its types.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

need_node
python_tools lint ruff==0.17.5
git ls-files -z '*.py' | xargs -0 ruff check --no-cache
tests/harnesses/prepare.sh
git ls-files -z '*.js' '*.mjs' '*.ts' |
  PATH=$PWD/tests/harnesses/node_modules/.bin:$PATH xargs -0 oxlint --deny-warnings
