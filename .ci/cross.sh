# shellcheck shell=bash
# Puts a Rust toolchain that can build for Windows and macOS on PATH. Source it after common.sh.

cross_targets=(x86_64-pc-windows-gnu aarch64-apple-darwin)
cross_build_flags=()
export CARGO_TARGET_DIR=$CI_CACHE/cross-target

if ! rustup target add "${cross_targets[@]}"; then
  if ! from_conda_forge rust rust=1.96.0 rust-src=1.96.0 rust-std-aarch64-apple-darwin=1.96.0; then
    echo "building for ${cross_targets[*]} needs rustup or micromamba, and neither could add them" >&2
    exit 1
  fi
  # conda-forge has no standard library for windows-gnu, so that one is built from source.
  export RUSTC_BOOTSTRAP=1
  cross_build_flags=(-Zbuild-std)
fi
export cross_build_flags
