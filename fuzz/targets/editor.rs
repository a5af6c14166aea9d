//! No half-typed text makes the language server's questions panic, wherever the cursor is.
#![no_main]

use famfile::testing::{Buffer, WorkspaceSettings, Workspace};

libfuzzer_sys::fuzz_target!(|input: &str| {
    const PLACES: usize = 12;
    let workspace = Workspace::current(WorkspaceSettings::default()).unwrap();
    let buffer = Buffer::new(&workspace, Some("no-such-folder/subagents.md".into()), input.to_owned());
    for diagnostic in buffer.diagnostics() {
        assert!(input.get(diagnostic.span.start()..diagnostic.span.end()).is_some());
        buffer.actions(diagnostic.span, |_| true);
    }
    let _ = (buffer.outline(), buffer.format());
    for place in 0..=PLACES {
        let offset = input.floor_char_boundary(input.len() * place / PLACES);
        let _ = (buffer.completions(offset), buffer.facts(offset), buffer.definition(offset));
    }
});
