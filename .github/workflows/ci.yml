name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # The real harnesses run in a network namespace, which Ubuntu denies to ordinary users by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny@0.19.0
      - run: bash .ci/run
      - run: bash .ci/steps/dependencies.sh advisories

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: macos-latest
            test: cargo test --workspace --locked
          # The areas that also run under Wine, in .ci/slow/windows.sh.
          - system: windows-latest
            test: . .ci/common.sh && e2e --workspace -- $(tr -d '\r' <.ci/windows-areas.txt)
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy && rustup default 1.95.0
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: ${{ matrix.test }}
