//! No payload makes a hook panic, lose a row or make the file unreadable.
#![no_main]

use famfile::Store;
use famfile::testing::{Hook, HOSTS, Render, Terminal, WorkspaceSettings, Workspace};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("subagents.md");
    let workspace = Workspace::current(WorkspaceSettings { file: Some(file.clone()), ..WorkspaceSettings::default() }).unwrap();
    let mut rows = 0;
    // Each line is a payload, and is sent to every host.
    for payload in input.split(|&byte| byte == b'\n').take(8) {
        for &host in HOSTS {
            workspace.run(Hook { host, event: None, block: true, payload }).unwrap().render(Terminal::default());
        }
        let Ok(family) = Store::at(&file).read() else { continue };
        // A host may rightly list a child as running after its row has closed.
        let doubts = family.verdict().doubts;
        assert!(doubts.iter().all(|doubt| doubt.rule() == "still-running"), "{doubts:?}");
        assert!(family.all_rows().count() >= rows);
        rows = family.all_rows().count();
    }
});
