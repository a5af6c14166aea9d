//! No transcript makes a host's reader panic, lose a child or count more failed calls than calls.
#![no_main]

use famfile::testing::{Account, HOSTS, Reader, Session};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    // The same text is the root's transcript and a child's, and every host reads it.
    let (root, child) = (folder.path().join("s.jsonl"), folder.path().join("agent-a.jsonl"));
    std::fs::write(&root, input).unwrap();
    std::fs::write(&child, input).unwrap();
    let session = Session { id: "s".into(), roots: vec![root], others: vec![child], ..Session::default() };
    for host in HOSTS.iter().filter_map(|host| host.transcripts()) {
        let account = Account::of_session(Reader { host, bookmarks: None }, &session);
        assert!(account.children.len() >= host.children(&session).len());
        for child in account.children {
            assert!(!child.turns.is_empty());
            if let Some((receipt, _)) = child.log.and_then(|log| log.receipt(folder.path())) {
                assert!(receipt.failed_calls <= receipt.tool_calls);
            }
        }
    }
});
