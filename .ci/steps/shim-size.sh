#!/usr/bin/env bash
# A harness starts the shim for every hook, so nothing heavy may creep into its dependencies.
set -euo pipefail
cd "$(dirname "$0")/../.."

most=90
heavy='^(rusqlite|libsqlite3-sys|r2d2|rustls|ring|aws-lc-rs|openssl|native-tls|ureq|reqwest|aes|aes-gcm|scrypt|rten|axum|clap|notify|waymark-daemon|waymark-cli)$'
crates=$(cargo tree --locked --package waymark-shim --edges normal,no-proc-macro --prefix none | cut -d' ' -f1 | sort -u)
count=$(grep -vc '^waymark-' <<<"$crates")

if grep -E "$heavy" <<<"$crates"; then
  echo "the shim must not depend on the crates above" >&2
  exit 1
fi
echo "the shim links $count third-party crates; the most allowed is $most"
[ "$count" -le "$most" ]
