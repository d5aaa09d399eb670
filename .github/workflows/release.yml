name: Release

# A tag makes a draft release. A run by hand only builds and tries the packages.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs a C library as new as its builder's, and Debian 12 has an older one than the runners.
          - system: ubuntu-24.04
            container: rust:1.95-bookworm
          - system: ubuntu-24.04-arm
            container: rust:1.95-bookworm
          - system: macos-15
          - system: macos-15-intel
          # Without this the programs would need the Visual C++ runtime.
          - system: windows-2025
            flags: -C target-feature=+crt-static
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: . .ci/common.sh && need_cargo_about && scripts/package.sh
      - run: tests/packages/archive.sh target/dist/*.tar.gz
      - if: github.ref_type == 'tag'
        name: The tag names the programs' version
        run: test "$(target/release/waymark --version)" = "waymark ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." dist/* scripts/install.sh
        env:
          GH_TOKEN: ${{ github.token }}
