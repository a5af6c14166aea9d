//! A failure at each step of saving or queueing a host's report loses neither the report nor its answer.

use std::ops::Range;
use std::time::Duration;

use super::failures;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, Fact, Observation};
use crate::family::verdict::Answer;
use crate::markdown::read::status::State;
use crate::store::Store;
use crate::store::catch_up::has_queue;
use crate::store::fs::fault::inject;
use crate::store::fs::lock::Lock;
use crate::store::observe::{Observed, save_or_queue};
use crate::store::sidecar::Sidecar;

const FIRST: &str = "First\nand the rest";
const SECOND: &str = "Second\nand the rest";

/// A child's state, its attempt and its kept answer.
type Standing = (State, u32, Option<String>);

/// A child that runs twice: each report, and where the child stands after it.
fn life() -> Vec<(Observation, Standing)> {
    let did = |activity: Activity, turn: &str| {
        Fact::Did(ChildActivity { turn: Some(turn.into()), ..ChildActivity::of("a", activity) })
    };
    let steps = [
        (Fact::Exists(ChildInfo::of("a")), State::Running, 1, None),
        (did(Activity::Ended(Some(FIRST.into())), "one"), State::Submitted, 1, Some(FIRST)),
        (did(Activity::Delivered(None), "one"), State::Accepted, 1, Some(FIRST)),
        (did(Activity::Started, "two"), State::Running, 2, None),
        (did(Activity::Ended(Some(SECOND.into())), "two"), State::Submitted, 2, Some(SECOND)),
    ];
    let step = |(fact, state, attempt, answer): (Fact, State, u32, Option<&str>)| {
        (Observation::new(Some("talk".into()), fact), (state, attempt, answer.map(str::to_owned)))
    };
    steps.map(step).into()
}

/// A family that has taken the first `count` reports of [`life`].
fn after(count: usize) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(folder.path().join("subagents.md")).with_lock_timeout(Duration::ZERO);
    std::fs::write(
        store.path(),
        "# Sub-agent family — Talk\n\n| id | brief | status | result |\n|---|---|---|---|\n",
    )
    .unwrap();
    let reports: Vec<Observation> = life().into_iter().take(count).map(|(report, _)| report).collect();
    assert!(matches!(save_or_queue(&store, &reports), Ok(Observed::Saved(_))));
    (folder, store)
}

fn standing(store: &Store) -> Standing {
    let family = store.read().unwrap();
    let child = family.get(&"a".into()).unwrap();
    (child.state(), child.attempt(), Sidecar::of(store.path()).answer(child))
}

fn answer(store: &Store) -> Answer {
    store.read().unwrap().verdict().answer()
}

/// The row must be as `expected`. Its answer may be missing only if a warning said so, and is never cut short.
#[track_caller]
fn assert_stands(store: &Store, expected: &Standing, was_warned: bool, failing: &Range<usize>) {
    let (state, attempt, answer) = standing(store);
    assert_eq!((state, attempt), (expected.0, expected.1), "{failing:?}");
    assert!(answer == expected.2 || was_warned && answer.is_none(), "{failing:?}: {answer:?}");
    assert!(!has_queue(store), "{failing:?}");
}

#[test]
fn a_report_is_saved_or_queued_or_its_hook_is_told() {
    let mut points = Vec::new();
    for (count, (report, expected)) in life().into_iter().enumerate() {
        let observe = |store: &Store| save_or_queue(store, std::slice::from_ref(&report));
        let (_folder, store) = after(count);
        let steps = inject(0..0, || observe(&store).is_ok()).1;
        for failing in failures(steps.len()) {
            let (_folder, store) = after(count);
            let (outcome, passed) = inject(failing.clone(), || observe(&store));
            points.extend(passed);
            let mut was_warned = false;
            match outcome {
                Ok(Observed::Saved(update)) => was_warned = !update.warnings.is_empty(),
                Ok(Observed::Queued(_)) => {
                    assert_eq!(answer(&store), Answer::Unknown, "{failing:?}");
                    store.update(|_| Ok(Vec::new())).unwrap();
                }
                Err(_) => {
                    // Only a disk with no room even for the sidecar folder leaves no mark.
                    let sidecar = Sidecar::of(store.path());
                    assert!(answer(&store) == Answer::Unknown || count == 0, "{failing:?}");
                    sidecar.dequeue(&sidecar.queued_files());
                    assert!(matches!(observe(&store), Ok(Observed::Saved(_))), "{failing:?}");
                }
            }
            assert_stands(&store, &expected, was_warned, &failing);
        }
    }
    for point in ["note", "write answer", "rename answer", "queue"] {
        assert!(points.contains(&point), "no save came to `{point}`");
    }
}

#[test]
fn queued_reports_hold_the_gate_until_a_write_takes_them_in_and_count_once() {
    let life = life();
    // The child is closed when its second run is reported, so the queue alone holds the gate.
    let queued = &life[3..];
    let expected = &life[4].1;
    let with_queue = || {
        let (folder, store) = after(3);
        let _lock = Lock::acquire(store.path(), Duration::ZERO).unwrap();
        for (report, _) in queued {
            assert!(matches!(save_or_queue(&store, std::slice::from_ref(report)), Ok(Observed::Queued(_))));
        }
        (folder, store)
    };
    let (_folder, store) = with_queue();
    let steps = inject(0..0, || store.update(|_| Ok(Vec::new())).unwrap()).1;
    assert!(steps.ends_with(&["dequeue", "dequeue"]), "{steps:?}");
    for failing in failures(steps.len()) {
        let (_folder, store) = with_queue();
        let (outcome, _) = inject(failing.clone(), || store.update(|_| Ok(Vec::new())));
        assert_ne!(answer(&store), Answer::Closed, "{failing:?}");
        store.update(|_| Ok(Vec::new())).unwrap();
        assert_stands(&store, expected, outcome.is_ok_and(|update| !update.warnings.is_empty()), &failing);
    }
}

#[test]
fn a_write_that_an_editor_overtakes_keeps_nothing_of_its_first_try() {
    let (_folder, store) = after(1);
    let mut is_first_try = true;
    let update = store.update(|family| {
        if !std::mem::take(&mut is_first_try) {
            return Ok(Vec::new());
        }
        std::fs::write(store.path(), format!("{}\nA note.\n", family.text())).unwrap();
        Ok(vec![crate::family::op::Op::Observe(life().remove(1).0)])
    });
    assert!(!update.unwrap().changed);
    assert_eq!(standing(&store), (State::Running, 1, None));
}
