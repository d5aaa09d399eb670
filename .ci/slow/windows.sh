#!/usr/bin/env bash
# Lints for Windows, and runs the core end-to-end tests over the named pipe, under Wine.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh
need wine:wine wine:wine64 x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
. .ci/cross.sh

export WINEPREFIX=$CI_CACHE/wine WINEDEBUG=-all CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
system=$WINEPREFIX/drive_c/windows/system32
[ -d "$system" ] || WINEDLLOVERRIDES="mscoree,mshtml=" wineboot --init
# Wine 8 lacks the library from which Rust's standard library takes random bytes.
[ -e "$system/bcryptprimitives.dll" ] ||
  x86_64-w64-mingw32-gcc -shared .ci/wine-random.c -ladvapi32 -o "$system/bcryptprimitives.dll"

target=("${cross_build_flags[@]}" --target x86_64-pc-windows-gnu)
cargo clippy "${target[@]}" --workspace --locked --all-targets -- -D warnings
# These areas need no git, which Wine lacks.
mapfile -t areas <.ci/windows-areas.txt
e2e "${target[@]}" -- "${areas[@]}" "$@"
