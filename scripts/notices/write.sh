#!/usr/bin/env bash
# write.sh TARGET prints the licences of all that is built into the programs for that target.
set -euo pipefail
cd "$(dirname "$0")/../.."

section() { printf '\n======== %s\n\n' "$1"; }

crates=$(cargo about generate --locked --fail --target "$1" \
  --config scripts/notices/about.toml scripts/notices/crates.hbs | tr -d '\r')

echo "Waymark's programs contain the work of others. The crates are listed with their authors above the"
echo "standard text of their licence. After those come the notices that the crates themselves carry."
section "The Rust standard library"
echo "Copyright The Rust Project Contributors, under the MIT License, whose text is below."
section "SQLite"
echo "Its authors have placed it in the public domain."
section "Key formats from gitleaks"
cat client-shim/redact/src/vendors/LICENSE-gitleaks
echo
grep -v '^manifest: ' <<<"$crates"

# At any depth, since a manifest does not name the licences of the C sources and tables in a crate.
sed -n 's/^manifest: //p' <<<"$crates" | tr '\134' / | while IFS= read -r manifest; do
  find "${manifest%/*}" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'copyright*' \
    -o -iname 'notice*' \) ! -path '*/test_data/*' -exec cksum {} +
done | sort | {
  # Files with the same content are named together, above one copy of it.
  last_sum='' last_file=/dev/null
  while read -r sum bytes file; do
    [ "$sum $bytes" = "$last_sum" ] || { echo && cat "$last_file" && printf '\n========\n'; }
    echo "${file#*/registry/src/*/}"
    last_sum="$sum $bytes" last_file=$file
  done
  echo && cat "$last_file"
}
