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

# The same from a host's side. `session/` is a made-up conversation in the form that Claude Code keeps.
printf '\nA past conversation, with what each child did:\n\n'
unset FAMFILE_PATH FAMFILE_THREAD
export CLAUDE_CONFIG_DIR="$scratch/claude" FAMFILE_ROOT="$scratch/threads" XDG_STATE_HOME="$scratch/state"
mkdir -p "$CLAUDE_CONFIG_DIR/projects"
cp -R examples/session "$CLAUDE_CONFIG_DIR/projects/"
# The conversation is to have run in this project.
project=$(pwd -P | sed 's/[\\"]/\\&/g; s/[\\&|]/\\&/g')
for file in $(cd examples && find session -name '*.jsonl'); do
  sed "s|\"/project|\"$project|g" "examples/$file" >"$CLAUDE_CONFIG_DIR/projects/$file"
done
famfile import claude
famfile ps --all --thread 7c1f02ab
famfile show a52 --thread 7c1f02ab
famfile show a85 --handover --thread 7c1f02ab
