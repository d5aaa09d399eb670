#!/usr/bin/env bash
# archive.sh ARCHIVE: the install script takes a release archive into an empty home, where its programs
# save and recall, and refuses one that is damaged.
set -euo pipefail
archive=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
script=$(cd "$(dirname "$0")/../../scripts" && pwd)/install.sh

work=$(mktemp -d)
home="$work/Test O'User"
store=$work/store
mkdir "$home"
cd "$work"
install() { HOME=$home PREFIX='' sh "$script" "$@"; }
waymark() { "$home/.local/bin/waymark" --store "$store" "$@"; }
trap 'waymark daemon stop >/dev/null 2>&1 || true; cd; rm -rf "$work"' EXIT

# refuses CAUSE ARGUMENT...
refuses() {
  local said
  if said=$(install "${@:2}" 2>&1) || [[ $said != *"$1"* || -n $(find "$home" -type f) ]]; then
    echo "FAILED: expected \"$1\" and an empty home, got: $said" >&2
    exit 1
  fi
}
cp "$archive" damaged.tar.gz
refuses "cannot get damaged.tar.gz.sha256" damaged.tar.gz
: >damaged.tar.gz.sha256
refuses "does not match" damaged.tar.gz
cp "$archive.sha256" damaged.tar.gz.sha256
echo >>damaged.tar.gz
refuses "does not match" damaged.tar.gz

install "$archive"
waymark remember "We sign releases with minisign."
# Windows does not let a program be replaced while it runs.
[[ $archive != *windows* ]] || waymark daemon stop
install "$archive" "$(tr a-f A-F <"$archive.sha256" | cut -c1-64)"
waymark recall "how are releases signed" | grep minisign

for notice in 'Zachary Rice' 'Unicode, Inc' 'BoringSSL' 'SQLite' 'tokio' 'Rust standard library'; do
  grep -q "$notice" "$home/.local/share/doc/waymark/THIRD-PARTY-NOTICES" || {
    echo "FAILED: the notices lack $notice" >&2
    exit 1
  }
done
