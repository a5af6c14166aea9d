//! A failure at each step of a save leaves the family wholly before or wholly after.

mod migration;
mod reports;

use std::ops::Range;

use super::Store;
use super::log::Log;
use super::sidecar::Sidecar;
use crate::family::op::Op;
use crate::family::op::arguments::{Assignment, Closing, Outcome};
use crate::family::witness::history::vanished;
use crate::store::fs::fault::inject;
use crate::store::prune::remove_family;

/// The ways in which `steps` steps can fail: one alone, or all from that one on, as when the disk stays full.
fn failures(steps: usize) -> impl Iterator<Item = Range<usize>> {
    (0..steps).flat_map(|step| [step..step + 1, step..usize::MAX])
}

/// A family with an archive, whose next write must fold.
fn family(folder: &std::path::Path) -> Store {
    let store = Store::at(folder.join("subagents.md")).with_clock("2026-03-10T09:00:00Z".parse().unwrap());
    for id in ["old", "done", "last"] {
        store.update(|_| Ok(vec![Op::Spawn(Assignment::new(id.into(), id.parse()?))])).unwrap();
    }
    close(&store, "old").unwrap();
    store.fold().unwrap();
    close(&store, "done").unwrap();
    store.with_max_lines(5)
}

fn close(store: &Store, id: &str) -> crate::base::error::Result<super::update::Update> {
    store.update(|_| Ok(vec![Op::Close(id.into(), Closing::new(Outcome::Accepted, "ok".parse()?))]))
}

fn rows(store: &Store) -> Vec<String> {
    store.read().unwrap().all_rows().map(|child| format!("{} {}", child.id(), child.status())).collect()
}

#[test]
fn a_failure_at_any_step_is_wholly_before_or_after_and_the_next_write_works() {
    let staging = ["temporary file", "write", "sync"];
    let steps =
        [&["lock"][..], &staging, &staging, &["rename", "sync folder", "history", "rename", "sync folder"]]
            .concat();
    let folder = tempfile::tempdir().unwrap();
    let store = family(folder.path());
    assert_eq!(inject(0..0, || close(&store, "last").unwrap()).1, steps);

    for failing in failures(steps.len()) {
        let folder = tempfile::tempdir().unwrap();
        let store = family(folder.path());
        let (outcome, _) = inject(failing.clone(), || close(&store, "last"));
        let last = if outcome.is_ok() { "last closed" } else { "last open" };
        assert_eq!(rows(&store), ["old closed", "done closed", last], "{failing:?}");
        match outcome {
            Ok(update) => assert!(
                !update.warnings.is_empty() && update.family.text() == store.read().unwrap().text(),
                "{failing:?}"
            ),
            Err(_) => assert_eq!(
                Log::of(store.path(), &store.read().unwrap(), &"last".into()).events().count(),
                1,
                "{failing:?}"
            ),
        }
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3, "{failing:?} left a file behind");
        close(&store, "last").unwrap();
        store.fold().unwrap();
        assert_eq!(rows(&store), ["old closed", "done closed", "last closed"], "{failing:?}");
    }
}

#[test]
fn a_failure_at_any_step_of_a_write_that_folds_and_unfolds_loses_no_row() {
    let spawn_under_old = |store: &Store| {
        let mut child = Assignment::new("new".into(), "new".parse()?);
        child.parent = Some("old".into());
        store.update(|_| Ok(vec![Op::Spawn(child.clone())]))
    };
    let folder = tempfile::tempdir().unwrap();
    let store = family(folder.path());
    let (update, steps) = inject(0..0, || spawn_under_old(&store).unwrap());
    let archived: Vec<&str> =
        update.family.archive.document().unwrap().rows.iter().map(|row| row.id.as_str()).collect();
    assert_eq!(archived, ["done"]);
    assert_eq!(steps.iter().filter(|step| **step == "rename").count(), 3);

    for failing in failures(steps.len()) {
        let folder = tempfile::tempdir().unwrap();
        let store = family(folder.path());
        let (outcome, _) = inject(failing.clone(), || spawn_under_old(&store));
        let sorted_rows = || rows(&store).into_iter().collect::<std::collections::BTreeSet<_>>();
        assert_eq!(rows(&store).len(), if outcome.is_ok() { 4 } else { 3 }, "{failing:?}");
        assert!(sorted_rows().contains("old closed") && sorted_rows().contains("done closed"), "{failing:?}");
        assert!(outcome.is_err() || !outcome.unwrap().warnings.is_empty(), "{failing:?}");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3, "{failing:?} left a file behind");
        spawn_under_old(&store).unwrap();
        close(&store, "new").unwrap();
        store.fold().unwrap();
        assert!(
            sorted_rows().iter().eq(["done closed", "last open", "new closed", "old closed"]),
            "{failing:?}"
        );
        assert!(!crate::family::fold::summary::is_stale(&store.read().unwrap()), "{failing:?}");
    }
}

#[test]
fn an_ordinary_write_does_not_parse_the_archive() {
    let folder = tempfile::tempdir().unwrap();
    let store = family(folder.path()).with_max_lines(80);
    let update =
        store.update(|_| Ok(vec![Op::Spawn(Assignment::new("new".into(), "new".parse()?))])).unwrap();
    assert!(update.family.archive.exists() && !update.family.archive.is_parsed());
    assert!(!close(&store, "new").unwrap().family.archive.is_parsed());
}

#[test]
fn a_folder_ignores_itself_after_a_failure_at_any_step_of_making_it() {
    for step in 0..2 {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("ignored");
        assert!(inject(step..usize::MAX, || super::fs::private::create_folder(&folder)).0.is_err());
        super::fs::private::create_folder(&folder).unwrap();
        assert_eq!(std::fs::read_to_string(folder.join(".gitignore")).unwrap(), "*\n");
    }
}

#[test]
fn a_removal_that_is_cut_short_leaves_a_family_for_the_next_one() {
    let remove = |store: &Store| remove_family(store, |_| None::<()>, || Ok(())).map(drop);
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("thread");
    let with_private_folder = || {
        let store = family(&folder);
        let log = Sidecar::of(store.path()).log_call("last", &"a call".into()).unwrap();
        (store, log)
    };
    let (store, _) = with_private_folder();
    let steps = inject(0..0, || remove(&store).unwrap()).1;
    assert_eq!(steps, ["lock", "remove", "remove", "remove", "remove", "remove"]);
    // The last step only removes the marker, once the family has gone.
    for failing in failures(steps.len() - 1) {
        let (store, log) = with_private_folder();
        assert!(inject(failing.clone(), || remove(&store)).0.is_err());
        assert!(rows(&store).contains(&"last open".to_owned()), "{failing:?}");
        remove(&store).unwrap();
        assert!(!folder.exists() && !log.exists(), "{failing:?}");
    }
}

#[test]
fn a_row_that_a_writer_is_adding_has_not_vanished_unless_the_writer_was_killed() {
    let folder = tempfile::tempdir().unwrap();
    let store = family(folder.path()).with_max_lines(0);
    let before = store.read().unwrap();
    let update =
        store.update(|_| Ok(vec![Op::Spawn(Assignment::new("new".into(), "new".parse()?))])).unwrap();
    let stage = || {
        std::fs::write(store.path(), before.text()).unwrap();
        super::fs::save::StagedFile::write(store.path(), update.family.text().as_bytes(), None).unwrap()
    };
    let staged = stage();
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| vanished(&store.read().unwrap()).len());
        std::thread::sleep(std::time::Duration::from_millis(20));
        staged.rename().unwrap();
        assert_eq!(reader.join().unwrap(), 0);
    });
    let _killed = stage();
    let left =
        std::fs::File::options().write(true).open(super::fs::hidden_beside(store.path(), "tmp")).unwrap();
    left.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(vanished(&store.read().unwrap()), [&"new".into()]);
}
