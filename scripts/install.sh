#!/bin/sh
# Installs a release archive into ~/.local, or into $PREFIX, once it has passed its checksum.
set -eu

fail() {
  printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
  exit 1
}

# fetch ADDRESS_OR_PATH FILE
fetch() {
  case $1 in
  http://* | https://* | file://*)
    if command -v curl >/dev/null; then curl -fsSL -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
    ;;
  *) cat <"$1" >"$2" ;;
  esac
}

case ${1:--} in
-*) fail "no archive is named" "run: sh install.sh ADDRESS_OR_PATH [SHA256]" ;;
esac
prefix=${PREFIX:-$HOME/.local}
# On the prefix's own disk, so that files can be renamed into place.
{ mkdir -p "$prefix" && work=$(mktemp -d "$prefix/.waymark-install.XXXXXX"); } ||
  fail "cannot write to $prefix" "set PREFIX to a folder of your own"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

fetch "$1" "$work/archive" || fail "cannot get $1" "check it; an address needs curl or wget"
if [ $# -gt 1 ]; then
  printf '%s\n' "$2" >"$work/sum"
else
  fetch "$1.sha256" "$work/sum" ||
    fail "cannot get $1.sha256" "put it beside the archive, or give the checksum after the archive's name"
fi
expected=$(tr A-F a-f <"$work/sum" | grep -Eo '[0-9a-f]{64}' | head -n 1)
found=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/archive")
[ "${found%% *}" = "${expected:-none}" ] ||
  fail "$1 does not match its checksum" "nothing was installed; download both again"

mkdir "$work/tree"
tar -C "$work/tree" --strip-components 1 -xozf - <"$work/archive" ||
  fail "$1 cannot be unpacked" "name a release's .tar.gz file"
for program in waymarkd waymark-shim waymark; do
  version=$("$work/tree/bin/$program" --version) ||
    fail "its $program does not run on this machine ($(uname -sm))" "take this system's archive, or build from source"
done

# Writing over a program would crash the copies that run, and macOS would kill the next one.
(cd "$work/tree" && find . -type f) | while IFS= read -r file; do
  mkdir -p "$prefix/${file%/*}"
  mv -f "$work/tree/$file" "$prefix/$file"
done

echo "Installed $version in $prefix/bin."
if [ "$(command -v waymark || true)" = "$prefix/bin/waymark" ]; then
  echo "Next, run: waymark install"
else
  echo "Next, put that folder first on your PATH, and run: waymark install"
fi
