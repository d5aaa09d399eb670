#!/usr/bin/env bash
# Lints the GitHub Actions workflows.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh

version=1.7.12
if ! command -v actionlint >/dev/null && ! from_conda_forge actionlint "actionlint=$version"; then
  if ! command -v go >/dev/null; then
    echo "this needs actionlint, or micromamba or Go to install it with" >&2
    exit 1
  fi
  GOBIN=$CI_CACHE/go go install "github.com/rhysd/actionlint/cmd/actionlint@v$version"
  PATH=$CI_CACHE/go:$PATH
fi
actionlint .github/workflows/*.yml
