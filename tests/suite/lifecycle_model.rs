//! Random commands, folds and hand edits, against a model that knows the lifecycle's rules on its own.

use famfile::State::{self, *};
use famfile::{
    Acceptance, Answer, Assignment, Closing, Fence, Op, Outcome, Reconciliation, Rerun, Scope, Store,
    Submission, Text,
};
use proptest::prelude::*;

use crate::support::*;

/// What each of the four rows owns. The first three overlap in a chain; the last comes after the first.
const OWNS: [&str; 4] = ["src/a", "src", "src/b", "docs"];

fn overlaps(one: usize, other: usize) -> bool {
    one != other && one.max(other) < 3 && (one == 1 || other == 1)
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Row {
    state: State,
    attempt: u32,
    owns: bool,
    detached: bool,
}

impl Row {
    fn holds(self) -> bool {
        self.owns && !matches!(self.state, Allocated | Accepted)
    }
}

struct Model {
    rows: [Row; 4],
    epoch: u32,
}

impl Model {
    fn may_run(&self, at: usize) -> bool {
        let is_claimed =
            self.rows[at].owns && (0..4).any(|other| overlaps(at, other) && self.rows[other].holds());
        !is_claimed && (at != 3 || self.rows[0].state == Accepted)
    }

    /// The op, and the row that it must leave; `None` if it must be refused.
    fn predict(&self, kind: u8, at: usize, fence: Fence, text: Text) -> (Op, Option<Row>) {
        let (row, id) = (self.rows[at], famfile::Id::from(format!("t{at}").as_str()));
        let is = |states: &[State]| states.contains(&row.state);
        let to = |state: State| Row { state, detached: row.detached && !state.status().is_closed(), ..row };
        let again = Row { state: Running, attempt: row.attempt + 1, detached: false, ..row };
        let is_current = fence.attempt.is_none_or(|attempt| attempt == row.attempt)
            && fence.epoch.is_none_or(|epoch| epoch == self.epoch);
        let has_attempt = is_current && (row.attempt == 1 || fence.attempt.is_some());
        let is_closed = row.state.status().is_closed();
        match kind {
            0 | 1 => (Op::Start(id, Some(text)), (is(&[Allocated]) && self.may_run(at)).then(|| to(Running))),
            2 | 3 => {
                let mut submission = Submission::new(text);
                submission.fence = fence;
                (
                    Op::Submit(id, submission),
                    (is(&[Running, Submitted]) && has_attempt && (self.epoch == 1 || fence.epoch.is_some()))
                        .then(|| to(Submitted)),
                )
            }
            4 => {
                let mut acceptance = Acceptance::default();
                acceptance.fence = fence;
                (
                    Op::Accept(vec![id], acceptance),
                    (is(&[Submitted, Accepted]) && is_current).then(|| to(Accepted)),
                )
            }
            5 | 6 => {
                let (outcome, state) =
                    if kind == 5 { (Outcome::Accepted, Accepted) } else { (Outcome::Failed, Failed) };
                let mut closing = Closing::new(outcome, text);
                closing.fence = fence;
                (Op::Close(id, closing), (is(&[Running, Submitted]) && has_attempt).then(|| to(state)))
            }
            7 => (Op::Revise(id, Rerun::new(text)), (is(&[Submitted]) && row.attempt < 3).then_some(again)),
            8 => (
                Op::Retry(id, Rerun::new(text)),
                (is_closed && row.attempt < 3 && self.may_run(at)).then_some(again),
            ),
            9 => (
                Op::Cancel(id, text, Scope::All),
                is(&[Allocated, Running, Submitted]).then(|| Row { owns: row.holds(), ..to(Cancelled) }),
            ),
            10 => (Op::Lost(id, text), is(&[Running]).then(|| to(Indeterminate))),
            11 => {
                let state = [Running, Submitted, Failed][fence.attempt.unwrap_or(0) as usize % 3];
                (Op::Reconcile(id, Reconciliation::new(state, text)), is(&[Indeterminate]).then(|| to(state)))
            }
            12 => (Op::Reconcile(id, Reconciliation::new(Running, Text::default())), None),
            13 => (
                Op::Detach(id),
                is(&[Allocated, Running, Indeterminate]).then_some(Row { detached: true, ..row }),
            ),
            _ => (Op::Release(id, text), is_closed.then_some(Row { owns: false, ..row })),
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn commands_folds_and_hand_edits_agree_with_the_model(
        steps in prop::collection::vec((0u8..18, 0usize..4, prop::option::of(1u32..4), prop::option::of(1u32..3)), 1..70),
    ) {
        let project = Project::new();
        let store = Store::at(project.file()).with_clock(now());
        let apply = |op: Op| store.update(|_| Ok(vec![op.clone()]));
        for (at, owns) in OWNS.iter().enumerate() {
            let mut child = Assignment::new(format!("t{at}").as_str().into(), "Work".parse().unwrap());
            (child.owns, child.after) = (vec![owns.parse().unwrap()], Vec::from_iter((at == 3).then(|| "t0".into())));
            apply(Op::Plan(child)).unwrap();
        }
        let mut model = Model { rows: [Row { state: Allocated, attempt: 1, owns: true, detached: false }; 4], epoch: 1 };
        for (n, &(kind, at, attempt, epoch)) in steps.iter().enumerate() {
            // Each text is new, so no step is a repeat.
            let text: Text = format!("step {n}").parse().unwrap();
            match kind {
                15 => _ = store.fold().unwrap(),
                16 => {
                    apply(Op::LostAll(text)).unwrap();
                    model.epoch += u32::from(model.rows.iter().any(|row| row.state == Running));
                    model.rows.iter_mut().filter(|row| row.state == Running).for_each(|row| row.state = Indeterminate);
                }
                17 if !model.rows[at].state.status().is_closed() => {
                    let by_hand = |line: &str| if line.starts_with(&format!("| t{at} ")) { line.replace("| open |", "| Done |") } else { line.to_owned() };
                    project.write("subagents.md", project.text().split_inclusive('\n').map(by_hand).collect::<String>());
                    (model.rows[at].state, model.rows[at].detached) = (Accepted, false);
                }
                _ => {
                    let mut fence = Fence::default();
                    (fence.attempt, fence.epoch) = (attempt, epoch);
                    let (op, expected) = model.predict(kind, at, fence, text);
                    let outcome = apply(op.clone());
                    prop_assert_eq!(outcome.is_ok(), expected.is_some(), "{:?}: {:?}\n{}", op, outcome.err(), project.text());
                    model.rows[at] = expected.unwrap_or(model.rows[at]);
                }
            }
            let family = project.family();
            let rows = [0, 1, 2, 3].map(|at| {
                let child = family.get(&format!("t{at}").as_str().into()).unwrap();
                Row { state: child.state(), attempt: child.attempt(), owns: child.cell("owns").is_some(), detached: child.is_detached() }
            });
            prop_assert_eq!(rows, model.rows, "{}", family.text());
            prop_assert!((0..4).all(|one| (0..4).all(|other| !(overlaps(one, other) && rows[one].holds() && rows[other].holds()))));
            let is_open = rows.iter().any(|row| !row.state.status().is_closed() && !row.detached);
            prop_assert_eq!(family.verdict().answer(), if is_open { Answer::Open } else { Answer::Closed });
        }
    }
}
