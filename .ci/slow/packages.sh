#!/usr/bin/env bash
# Every way of installing Waymark gives programs that save and recall, outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/common.sh
need dpkg-shlibdeps:dpkg-dev
need_cargo_about

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

saves_and_recalls() (
  local programs=$1 home
  home=$(mktemp -d "$work/home.XXXX")
  cd "$home"
  waymark() { env -i HOME="$home" "$programs/waymark" "$@"; }
  trap 'waymark daemon stop' EXIT
  waymark remember "We sign releases with minisign."
  waymark recall "how are releases signed" | grep minisign
)

# The dependencies are shared with earlier builds, but Cargo would take their programs for this commit's too.
cargo clean --release --workspace
cargo install --locked --git "file://$PWD" --root "$work/cargo" waymark-mcp
saves_and_recalls "$work/cargo/bin"

PROGRAMS=$work/cargo/bin scripts/package.sh >"$work/packages"
mapfile -t packages <"$work/packages"
tests/packages/archive.sh "${packages[0]}"
tests/packages/first_day.sh "${packages[0]}"

dpkg-deb --extract "${packages[1]}" "$work/deb"
saves_and_recalls "$work/deb/usr/bin"
ls "$work"/deb/usr/{lib/systemd/user/waymark.socket,share/doc/waymark/THIRD-PARTY-NOTICES,share/man/man1/waymark.1.gz,share/bash-completion/completions/waymark}

# In a folder that it has used before, Cargo would verify against its old copy of each crate's version.
cargo package --workspace --locked --allow-dirty --target-dir "$work/package"
