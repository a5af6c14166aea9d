//! Random commands, folds and hand edits, against a model that knows the lifecycle's rules on its own.

use famfile::State::{self, *};
use famfile::testing::{Activity, Actor, ChildActivity, Observation};
use famfile::{
    Acceptance, Answer, Assignment, Closing, Fence, Op, Outcome, Reconciliation, Rerun, Scope, Store,
    Submission, Text,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::family::transitions::is_in_table;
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

/// What can happen to a row.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Start,
    Submit,
    Accept,
    Close(Outcome),
    Revise,
    Retry,
    Cancel,
    Lost,
    Reconcile(State),
    ReconcileWithoutEvidence,
    Detach,
    Release,
    HostStarted,
    HostListed,
    HostEnded,
    HostDelivered,
    HostStopped,
}

#[derive(Debug, Clone, Copy)]
enum Step {
    OnRow(Kind),
    Fold,
    LoseAll,
    CloseByHand,
}

fn step() -> impl Strategy<Value = Step> {
    use Kind::*;
    let commands = vec![
        Start,
        Start,
        Submit,
        Submit,
        Accept,
        Close(Outcome::Accepted),
        Close(Outcome::Failed),
        Revise,
        Retry,
        Cancel,
        Lost,
        Reconcile(Running),
        Reconcile(Submitted),
        Reconcile(Failed),
        ReconcileWithoutEvidence,
        Detach,
        Release,
    ];
    prop_oneof![
        16 => select(commands).prop_map(Step::OnRow),
        4 => select(vec![HostStarted, HostListed, HostEnded, HostDelivered, HostStopped]).prop_map(Step::OnRow),
        3 => select(vec![Step::Fold, Step::LoseAll, Step::CloseByHand]),
    ]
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
    fn predict(
        &self,
        kind: Kind,
        at: usize,
        fence: Fence,
        text: Text,
        candidate: Option<String>,
    ) -> (Op, Option<Row>) {
        let row = self.rows[at];
        let id = famfile::Id::from(format!("t{at}").as_str());
        let is = |states: &[State]| states.contains(&row.state);
        let to = |state: State| Row { state, detached: row.detached && !state.status().is_closed(), ..row };
        let again = Row { state: Running, attempt: row.attempt + 1, detached: false, ..row };
        let is_current = fence.attempt.is_none_or(|attempt| attempt == row.attempt)
            && fence.epoch.is_none_or(|epoch| epoch == self.epoch);
        let has_attempt = is_current && (row.attempt == 1 || fence.attempt.is_some());
        let is_closed = row.state.status().is_closed();
        // A host's report is never refused. One that fits no move leaves the row as it is.
        let report = |activity: Activity, moved: Option<Row>| {
            let fact = ChildActivity::of(id.as_str(), activity).into();
            (Op::Observe(Observation::new(None, fact)), Some(moved.unwrap_or(row)))
        };
        match kind {
            Kind::HostStarted => report(
                Activity::Started,
                Some(if is_closed || is(&[Submitted]) { again } else { to(Running) }),
            ),
            Kind::HostListed => report(Activity::Alive, is(&[Indeterminate]).then(|| to(Running))),
            Kind::HostEnded => {
                report(Activity::Ended(Some(text.to_string())), (!is_closed).then(|| to(Submitted)))
            }
            Kind::HostDelivered => report(Activity::Delivered(None), (!is_closed).then(|| to(Accepted))),
            Kind::HostStopped => report(
                Activity::Cancelled(text.to_string()),
                (!is_closed).then(|| Row { owns: row.holds(), ..to(Cancelled) }),
            ),
            Kind::Start => {
                (Op::Start(id, Some(text)), (is(&[Allocated]) && self.may_run(at)).then(|| to(Running)))
            }
            Kind::Submit => {
                let mut submission = Submission::new(text);
                submission.fence = fence;
                (
                    Op::Submit(id, submission),
                    (is(&[Running, Submitted]) && has_attempt && (self.epoch == 1 || fence.epoch.is_some()))
                        .then(|| to(Submitted)),
                )
            }
            Kind::Accept => {
                let mut acceptance = Acceptance::default();
                acceptance.candidates = Vec::from_iter(candidate);
                acceptance.fence = fence;
                (
                    Op::Accept(vec![id], acceptance),
                    (is(&[Submitted, Accepted]) && is_current).then(|| to(Accepted)),
                )
            }
            Kind::Close(outcome) => {
                let state = if outcome == Outcome::Accepted { Accepted } else { Failed };
                let mut closing = Closing::new(outcome, text);
                closing.fence = fence;
                (Op::Close(id, closing), (is(&[Running, Submitted]) && has_attempt).then(|| to(state)))
            }
            Kind::Revise => {
                (Op::Revise(id, Rerun::new(text)), (is(&[Submitted]) && row.attempt < 3).then_some(again))
            }
            Kind::Retry => (
                Op::Retry(id, Rerun::new(text)),
                (is_closed && row.attempt < 3 && self.may_run(at)).then_some(again),
            ),
            Kind::Cancel => (
                Op::Cancel(id, text, Scope::All),
                is(&[Allocated, Running, Submitted]).then(|| Row { owns: row.holds(), ..to(Cancelled) }),
            ),
            Kind::Lost => (Op::Lost(id, text, Default::default()), is(&[Running]).then(|| to(Indeterminate))),
            Kind::Reconcile(state) => {
                (Op::Reconcile(id, Reconciliation::new(state, text)), is(&[Indeterminate]).then(|| to(state)))
            }
            Kind::ReconcileWithoutEvidence => {
                (Op::Reconcile(id, Reconciliation::new(Running, Text::default())), None)
            }
            Kind::Detach => (
                Op::Detach(id),
                is(&[Allocated, Running, Indeterminate]).then_some(Row { detached: true, ..row }),
            ),
            Kind::Release => (Op::Release(id, text), is_closed.then_some(Row { owns: false, ..row })),
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn commands_folds_and_hand_edits_agree_with_the_model(
        steps in prop::collection::vec((step(), 0usize..4, prop::option::of(1u32..4), prop::option::of(1u32..3)), 1..70),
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
        // A host's child may start too early, so the guards' promises hold only until a host has reported.
        let mut is_guarded = true;
        for (n, &(step, at, attempt, epoch)) in steps.iter().enumerate() {
            // Each text is new, so no step is a repeat.
            let text: Text = format!("step {n}").parse().unwrap();
            match step {
                Step::Fold => _ = store.fold().unwrap(),
                Step::CloseByHand if model.rows[at].state.status().is_closed() => {}
                Step::LoseAll => {
                    apply(Op::LostAll(text)).unwrap();
                    model.epoch += u32::from(model.rows.iter().any(|row| row.state == Running));
                    model.rows.iter_mut().filter(|row| row.state == Running).for_each(|row| row.state = Indeterminate);
                }
                Step::CloseByHand => {
                    let by_hand = |line: &str| if line.starts_with(&format!("| t{at} ")) { line.replace("| open |", "| Done |") } else { line.to_owned() };
                    project.write("subagents.md", project.text().split_inclusive('\n').map(by_hand).collect::<String>());
                    (model.rows[at].state, model.rows[at].detached) = (Accepted, false);
                }
                Step::OnRow(kind) => {
                    let mut fence = Fence::default();
                    (fence.attempt, fence.epoch) = (attempt, epoch);
                    let shown = (kind == Kind::Accept).then(|| project.show(&format!("t{at}")));
                    let candidate = shown.and_then(|shown| Some(shown["candidate"].as_str()?.to_owned()));
                    let (op, expected) = model.predict(kind, at, fence, text, candidate);
                    let actor = if matches!(op, Op::Observe(_)) { Actor::Host } else { Actor::Command };
                    prop_assert!(expected.is_none_or(|row| is_in_table(actor, model.rows[at].state, row.state)), "{:?}", op);
                    is_guarded &= actor == Actor::Command;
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
            prop_assert!(!is_guarded || (0..4).all(|one| (0..4).all(|other| !(overlaps(one, other) && rows[one].holds() && rows[other].holds()))));
            let is_open = rows.iter().any(|row| !row.state.status().is_closed() && !row.detached);
            prop_assert_eq!(family.verdict().answer(), if is_open { Answer::Open } else { Answer::Closed });
        }
    }
}
