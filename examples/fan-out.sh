#!/bin/sh
# A small real fan-out: three workers count this project's files at the same time, and famfile keeps track.
# It builds famfile unless FAMFILE names a binary, and writes only to a temporary folder.
set -eu
cd "$(dirname "$0")/.."
famfile() { ${FAMFILE:-cargo run --quiet --locked --} "$@"; }
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export FAMFILE_PATH="$scratch/subagents.md"

famfile init "Count the project" >/dev/null
for folder in src tests docs; do
  famfile spawn "count-$folder" "Count the files in $folder/"
done
famfile check || true

for folder in src tests docs; do
  famfile close "count-$folder" "$(find "$folder" -type f | wc -l) files" &
done
wait
echo
cat "$FAMFILE_PATH"
echo
famfile check
