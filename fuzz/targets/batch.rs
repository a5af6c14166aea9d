//! A batch is applied whole or not at all, and raises no doubt. No cursor panics.
#![no_main]

use famfile::testing::{WaitCursor, WorkspaceSettings, Workspace, parse_batch};
use famfile::{ErrorKind, Store};

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Ok(cursor) = input.parse::<WaitCursor>() {
        assert!(cursor.to_string().parse::<WaitCursor>().is_ok());
    }
    let Ok(batch) = parse_batch(input) else { return };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("subagents.md");
    let settings = WorkspaceSettings { file: Some(file.clone()), max_lines: Some(16), ..WorkspaceSettings::default() };
    match Workspace::current(settings).unwrap().run(batch) {
        Ok(written) if written.changed => {
            let family = Store::at(file).read().unwrap();
            assert!(family.verdict().doubts.is_empty(), "{:?}", family.verdict().doubts);
            assert_eq!(family.verdict().open.len() + family.verdict().detached.len(), written.open);
        }
        Ok(_) => assert!(!file.exists()),
        Err(error) => assert!(!file.exists() && error.kind() != ErrorKind::Unverified, "{error}"),
    }
});
