#!/usr/bin/env bash
# Builds a release archive, and a .deb where dpkg-deb is present, into target/dist, each with its
# checksum. It needs cargo-about. PROGRAMS names a folder of programs that are built already.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

target=${CARGO_TARGET_DIR:-$PWD/target}
if [ -z "${PROGRAMS:-}" ]; then
  cargo build --release --locked
  PROGRAMS=$target/release
fi
version=$("$PROGRAMS/waymark" --version | cut -d' ' -f2)
host=$(rustc --print host-tuple)
name=waymark-$version-$host
dist=$target/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

publish() {
  local sum=(sha256sum)
  command -v sha256sum >/dev/null || sum=(shasum -a 256)
  (cd "$dist" && "${sum[@]}" "$1" >"$1.sha256")
  echo "$dist/$1"
}

# Laid out like /usr, so that it unpacks over /usr/local or ~/.local.
tree=$work/$name
share=$tree/share
mkdir -p "$tree/bin" "$share"/{doc/waymark,man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
ending=
[[ $host != *windows* ]] || ending=.exe
cp "$PROGRAMS"/{waymark,waymarkd,waymark-shim}"$ending" "$tree/bin"
cp -R README.md CHANGELOG.md LICENSE docs systemd launchd "$share/doc/waymark"
scripts/notices/write.sh "$host" >"$share/doc/waymark/THIRD-PARTY-NOTICES"
"$tree/bin/waymark" completions bash >"$share/bash-completion/completions/waymark"
"$tree/bin/waymark" completions zsh >"$share/zsh/site-functions/_waymark"
"$tree/bin/waymark" completions fish >"$share/fish/vendor_completions.d/waymark.fish"
"$tree/bin/waymark" man "$share/man/man1"
# The variable keeps macOS from adding files of its own.
COPYFILE_DISABLE=1 tar -C "$work" -czf - "$name" >"$dist/$name.tar.gz"
publish "$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
root=$work/deb
mkdir -p "$root/DEBIAN" "$work/debian"
mv "$tree" "$root/usr"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mv "$root/usr/share/doc/waymark/LICENSE" "$root/usr/share/doc/waymark/copyright"
gzip -9n "$root"/usr/share/man/man1/*
mkdir -p "$root/usr/lib/systemd/user"
for unit in systemd/*; do
  sed 's|%h/.cargo/bin/|/usr/bin/|' "$unit" >"$root/usr/lib/systemd/user/$(basename "$unit")"
done
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O "$root"/usr/bin/* | sed 's/^shlibs:Depends=//')
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<CONTROL
Package: waymark
Version: $version
Architecture: $architecture
Maintainer: The Waymark authors
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $depends
Suggests: git
Section: devel
Priority: optional
Description: one local memory for all of your coding agents
 A daemon owns the store, and a small shim connects each agent to it over MCP
 and hooks. Run "waymark install" as yourself to set your agents up.
CONTROL
dpkg-deb --root-owner-group --build "$root" "$dist/waymark_${version}_$architecture.deb" >/dev/null
publish "waymark_${version}_$architecture.deb"
