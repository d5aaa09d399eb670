#!/usr/bin/env bash
# first_day.sh ARCHIVE: in a home with 200 past sessions and nothing else, the install script and
# `waymark install` are all it takes for a first prompt to recall one. It prints how long that took.
set -euo pipefail
archive=$(realpath "$1")
script=$(realpath "$(dirname "$0")/../../scripts/install.sh")

home=$(realpath "$(mktemp -d)")
as_user() { env -i HOME="$home" PATH="$home/.local/bin:/usr/bin:/bin" "$@"; }
trap 'as_user waymark daemon stop >/dev/null || true; rm -rf "$home"' EXIT
mkdir -p "$home/shop" "$home/.claude/projects/shop"
cd "$home/shop"

# turn SESSION PROMPT ANSWER
turn() {
  local about="\"sessionId\":\"$1\",\"cwd\":\"$PWD\",\"timestamp\":\"$today\""
  printf '{"type":"user",%s,"message":{"role":"user","content":"%s"}}\n' "$about" "$2"
  printf '{"type":"assistant",%s,"message":{"role":"assistant","content":[{"type":"text","text":"%s"}]}}\n' "$about" "$3"
}
today=$(date -u +%FT%TZ)
for session in $(seq 200); do
  for step in $(seq 20); do
    turn "s$session" "Add column $step to table $session of the report" "Table $session has column $step now, with a test."
  done >"$home/.claude/projects/shop/s$session.jsonl"
done
turn s77 "Why does the invoice exporter drop the last row?" \
  "The exporter closes its file before the buffer is flushed." >>"$home/.claude/projects/shop/s77.jsonl"

started=$SECONDS
as_user sh "$script" "$archive"
as_user waymark install --no-model --import
printf '{"hook_event_name":"UserPromptSubmit","session_id":"new","cwd":"%s","prompt":"%s"}' \
  "$PWD" "The invoice exporter drops the last row again" |
  as_user WAYMARK_TEST_HOOK_MILLIS=60000 waymark-shim hook claude-code | grep 'before the buffer is flushed'
echo "From the archive to a recalled session in $((SECONDS - started)) s."
