//! `plan` and `start --ready`: which rows start, and in what order.

use famfile::{Assignment, Closing, Correction, Op, Outcome, Scope, Store};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn ready_rows_start_in_order_within_claims_and_a_cap() {
    let project = Project::new();
    batch(
        &project,
        "plan a A --owns db\nplan b B --owns db\nplan c C\nplan d D\nplan e E --after a --role coder",
    )
    .exits(0);
    project.ok("start --ready --max-running 2").says("owns db");
    assert_eq!(states(&project), ["a running", "b planned", "c running", "d planned", "e planned"]);
    project.unchanged("start --ready --max-running 2", 0).says("held back by --max-running: d");
    assert_eq!(project.ok("close a mapped --dry-run --json").json()["ready"], json!(["b", "d", "e"]));
    project.ok("close a mapped").says("now ready: b, e");
    project.ok("start --ready").says("started e: E [attempt 1, epoch 1]; role coder; inputs a (mapped)");
}

#[test]
fn a_start_is_safe_to_repeat_after_a_note() {
    let project = Project::new();
    batch(&project, "plan a A\nupdate a --result note\nstart a").exits(0);
    project.unchanged("start a", 0).says("already started");
    project.unchanged("start a --worker other", 1);
}

fn op() -> impl Strategy<Value = Op> {
    let id = || (0..6).prop_map(|n| famfile::Id::from(format!("t{n}").as_str()));
    let text = |text: &str| text.parse::<famfile::Text>().unwrap();
    let assignment =
        (id(), prop::option::of(id()), prop::option::weighted(0.2, id()), prop::option::of(0..2_usize))
            .prop_map(move |(id, parent, after, owns)| {
                let mut assignment = Assignment::new(id, text("Work | `x`"));
                assignment.parent = parent;
                assignment.after.extend(after);
                assignment.owns.extend(owns.map(|n| text(["src", "src/*.rs"][n])));
                assignment
            });
    prop_oneof![
        3 => assignment.clone().prop_map(Op::Spawn),
        2 => assignment.prop_map(Op::Plan),
        1 => Just(Op::StartReady(None)),
        3 => id().prop_map(move |id| Op::Close(id, Closing::new(Outcome::Accepted, text("ok")))),
        1 => id().prop_map(move |id| Op::Retry(id, famfile::Rerun::new(text("again")))),
        1 => id().prop_map(move |id| Op::Cancel(id, text("moot"), Scope::Attached)),
        1 => id().prop_map(Op::Detach),
        1 => Just(Op::LostAll(text("restart"))),
        2 => (id(), prop::option::of(id())).prop_map(|(id, parent)| {
            let mut correction = Correction::default();
            correction.parent = Some(parent);
            Op::Update(id, correction)
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_transaction_does_what_its_ops_do_one_by_one(ops in prop::collection::vec(op(), 1..30)) {
        let begin = || {
            let project = Project::with(family(&[closed("t0"), open("t2")]) + &section("t0", &[closed("t1")]));
            let store = Store::at(project.file()).with_clock(now());
            store.fold().unwrap();
            (project, store)
        };
        let ((_one, singly), (_other, together)) = (begin(), begin());
        let mut taken = Vec::new();
        for op in ops {
            // The transaction must refuse just what the single op refuses.
            let trial = together.clone().dry_run().update(|_| Ok([taken.clone(), vec![op.clone()]].concat()));
            let single = singly.update(|_| Ok(vec![op.clone()]));

            prop_assert_eq!(trial.err().map(|error| error.kind()), single.as_ref().err().map(|error| error.kind()), "{:?}", op);
            if single.is_ok() {
                taken.push(op);
            }
        }
        together.update(|_| Ok(taken.clone())).unwrap();
        prop_assert_eq!(values(&together.read().unwrap()), values(&singly.read().unwrap()));
    }
}

#[test]
fn where_hooks_keep_the_family_a_ready_row_is_started_through_the_host() {
    let project = Project::new();
    project.ok("plan map Map --thread s");
    project.ok("status --thread s").says("famfile start map");
    let start = json!({"session_id": "s", "hook_event_name": "SubagentStart", "agent_id": "a", "agent_type": "scout"});
    Ran::of(&mut project.command("hook claude"), start.to_string().as_bytes()).exits(0);
    for command in ["status", "digest"] {
        project.ok(&format!("{command} --thread s")).says("begins with [map]").omits("famfile start");
    }
}

#[test]
fn the_cap_says_which_rows_it_holds_back() {
    let project = Project::new();
    batch_lines(&project, &["plan a A", "plan b B", "plan c C --after a"]);
    let held = "(3 open); ready, but held back by --max-running: b\n";
    assert!(project.ok("start --ready --max-running 1").out.ends_with(held));
    assert_eq!(project.ok("start --ready --max-running 1").out, format!("started none {held}"));
    project.ok("start --ready --max-running 2").omits("held back");
}
