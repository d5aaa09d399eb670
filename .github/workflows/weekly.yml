name: Weekly

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  full:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # The real harnesses run in a network namespace, which Ubuntu denies to ordinary users by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny@0.19.0
      - run: bash .ci/full

  # An advisory can appear while nothing here changes.
  advisories:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny@0.19.0
      - run: bash .ci/steps/dependencies.sh advisories
