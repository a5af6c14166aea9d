- id: famfile-lint
  name: famfile lint
  description: Checks subagents.md against the convention's checklist.
  entry: famfile lint
  language: rust
  files: (?i)(^|/)subagents(\.archive)?\.md$
  require_serial: true

- id: famfile-fix
  name: famfile lint --fix
  description: Fixes what is certain in subagents.md, folds it if it is too long, and reports the rest.
  entry: famfile lint --fix
  language: rust
  files: (?i)(^|/)subagents(\.archive)?\.md$
  require_serial: true

- id: famfile-fmt
  name: famfile fmt
  description: Rewrites the tables of subagents.md in the flat form that GitHub renders.
  entry: famfile fmt
  language: rust
  files: (?i)(^|/)subagents\.md$
  require_serial: true
