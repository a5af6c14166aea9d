#!/bin/sh
# Writes a family with a child in every state into the working directory, for pictures and tests.
# It ends at 2026-03-10T11:00:00Z, which is the FAMFILE_NOW to look at it with.
set -eu
at() {
  time=$1
  shift
  FAMFILE_NOW="2026-03-10T$time:00Z" "${FAMFILE:-famfile}" --file subagents.md "$@" >/dev/null
}
at 09:00 init "Release 4.2"
at 09:00 spawn docs "Rewrite the install guide"
at 09:05 spawn links "Check every link" --parent docs
at 09:10 spawn export "Upload the nightly export"
at 09:20 close links "3 dead links mended"
at 09:25 spawn zh "翻译安装指南 📘" --parent docs
at 09:40 submit docs "First draft"
at 09:45 close zh "2 of 3 pages" --partial
at 09:50 revise docs "Cover Windows too"
at 10:00 lost export "Connection dropped"
at 10:15 spawn perf "Profile the importer" --role researcher
at 10:20 spawn trace "Record a trace on staging" --parent perf
at 10:25 spawn audit "Audit the dependencies"
at 10:30 close trace "No access" --failed
at 10:35 submit docs "Second draft" --attempt 2
at 10:40 accept docs
at 10:45 plan port "Port the refund job" --after perf --owns src/refund
at 10:50 progress perf "Reading flame graphs" --percent 60
at 10:55 submit audit "1 advisory, not reachable"
printf '\n## Notes\n\nStaging is frozen until **Thursday**; see `ops/freeze.md`.\n' >>subagents.md
