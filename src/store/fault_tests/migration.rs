//! A migration that stops at any step loses no answer and no receipt of an earlier release.

use std::path::Path;

use super::failures;
use crate::family::receipt::ReceiptDetails;
use crate::store::Store;
use crate::store::fs::fault::inject;
use crate::store::sidecar::Sidecar;
use crate::store::sidecar::receipts::ReceiptPart;

/// A copy of the family that `release` wrote, with all that it kept except its queue.
fn frozen(release: &str) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/frozen").join(release);
    for inner in ["", "subagents.kept"] {
        std::fs::create_dir_all(folder.path().join(inner)).unwrap();
        let entries = std::fs::read_dir(source.join(inner)).unwrap().map(Result::unwrap);
        for file in entries.filter(|entry| entry.path().is_file()) {
            std::fs::copy(file.path(), folder.path().join(inner).join(file.file_name())).unwrap();
        }
    }
    let store = Store::at(folder.path().join("subagents.md"));
    (folder, store)
}

/// The answer and the receipt of one row.
type RowText = (Option<String>, Vec<ReceiptPart>, Vec<(ReceiptPart, ReceiptDetails)>);

fn all_that_is_kept(store: &Store) -> Vec<RowText> {
    let sidecar = Sidecar::of(store.path());
    let family = store.read().unwrap();
    family
        .all_rows()
        .map(|row| (sidecar.answer(row), sidecar.receipt_parts(row.id()), sidecar.receipt_details(row.id())))
        .collect()
}

/// Whether it succeeded.
fn migrate(store: &Store) -> bool {
    Sidecar::of(store.path()).migrate(&store.read().unwrap()).is_ok()
}

#[test]
fn every_answer_and_receipt_reads_whole_before_during_and_after() {
    for (release, answers, receipts) in [("0.2", 1, 0), ("0.3", 6, 6)] {
        let (_folder, store) = frozen(release);
        let expected = all_that_is_kept(&store);
        assert_eq!(expected.iter().filter(|(answer, ..)| answer.is_some()).count(), answers);
        assert_eq!(expected.iter().filter(|(.., details)| !details.is_empty()).count(), receipts);
        let steps = inject(0..0, || assert!(migrate(&store))).1;
        assert!(steps.contains(&"remove the original") && steps.ends_with(&["pointer"]), "{steps:?}");

        // A step that fails does nothing more, so the files are left just as a kill there would leave them.
        for failing in failures(steps.len()).filter(|failing| failing.end == usize::MAX) {
            let (_folder, store) = frozen(release);
            assert!(Sidecar::of(store.path()).has_unmigrated_text());
            inject(failing.clone(), || migrate(&store));
            assert_eq!(all_that_is_kept(&store), expected, "{release} {failing:?}");
            assert!(migrate(&store));
            assert_eq!(all_that_is_kept(&store), expected, "{release} {failing:?}");
            let sidecar = Sidecar::of(store.path());
            assert!(!sidecar.has_unmigrated_text(), "{release} {failing:?}");
            sidecar.remove_private_folder().unwrap();
        }
        Sidecar::of(store.path()).remove_private_folder().unwrap();
    }
}
