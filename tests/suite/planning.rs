//! A whole plan in a few calls: `batch`, `start --ready` and `wait`.

use famfile::{Assignment, Closing, Correction, Op, Outcome, Scope, Store};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

pub fn batch(project: &Project, lines: &str) -> Ran {
    Ran::of(&mut project.command("batch"), lines.as_bytes())
}

fn states(project: &Project) -> Vec<String> {
    project.family().all_rows().map(|child| format!("{} {}", child.id(), child.state())).collect()
}

#[test]
fn a_batch_takes_quotes_comments_and_rows_that_later_lines_plan() {
    let project = Project::new();
    let lines = "\u{feff}# the plan\r\nplan c '$(no) | `shell`' --after b --parent p\r\n\r\n\
                 famfile plan b \"Port it\" --after a # later\r\nplan a Map\r\nplan p Lead\r\nstart --ready";
    batch(&project, lines).exits(0).says("planned p, a, b, c").says("started a: Map [attempt 1, epoch 1]");
    assert_eq!(states(&project), ["p running", "c planned", "a running", "b planned"]);
    assert_eq!(project.show("c")["brief"], "$(no) | `shell`");
}

#[test]
fn a_refused_line_is_named_and_nothing_is_written() {
    let project = Project::with(family(&[open("a")]));
    let before = project.files();
    for (line, code, cause) in [
        ("spawn a Other", 1, "is taken"),
        ("plan d D --after ghost", 2, "no child has the id `ghost`"),
        ("plan d D --after d", 1, "wait for itself"),
        ("spawn d D --file=other.md", 2, "cannot take `--file=other.md`"),
        ("--thread t spawn d D", 2, "not a command that changes rows"),
        ("install claude", 2, "not a command that changes rows"),
        ("spawn d 'open", 2, "not closed"),
        ("spawn d -", 2, "standard input"),
        ("spawn d", 2, "<BRIEF>"),
        ("spawn --help", 2, "help"),
    ] {
        batch(&project, &format!("spawn c C\n\n{line}\nclose c ok"))
            .exits(code)
            .says("line 3 of the batch")
            .says(cause);
        assert!(project.files() == before, "{line}");
    }
    batch(&project, &"# nothing\n".repeat(10_001)).exits(2).says("10000 lines");
    batch(&project, "").exits(0).says("nothing to do");
}

#[test]
fn a_chain_of_ten_thousand_rows_may_be_planned_backwards() {
    let project = Project::new();
    let lines: String =
        (1..10_000).rev().map(|n| format!("plan t{n} 'Step {n}' --after t{}\n", n - 1)).collect();
    batch(&project, &(lines + "plan t0 First")).exits(0).says("(10000 open)");
}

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

#[test]
fn results_give_what_a_review_needs() {
    let project = Project::new();
    project.write("a.md", "é".repeat(3000));
    batch(
        &project,
        "init --review\nspawn a A\nplan b B\nsubmit a Done --artifact a.md --evidence 'tests pass'",
    )
    .exits(0);
    let answer = project.ok("wait --results --every --json").json();
    let result = &answer["results"][0];
    assert_eq!(
        [&result["result"], &result["evidence"], &result["truncated"], &result["content"], &answer["ready"]],
        [&json!("Done"), &json!("tests pass"), &json!(true), &json!("é".repeat(1000)), &json!(["b"])]
    );
    assert_eq!(result["candidate"], project.show("a")["candidate"]);
    project.write("a.md", "review: b");
    project.ok("wait --results").says("has changed").says("  | review: b");
}

#[test]
fn each_ending_between_two_waits_is_reported_once() {
    let project = Project::with(family(&[open("a"), open("by-hand"), open("slow"), closed("old")]));
    let wait = |words: &str, since: &serde_json::Value, code| {
        let since = since["cursor"].as_str().map(|cursor| format!("--since {cursor}")).unwrap_or_default();
        project.run(&format!("wait --json --timeout 0 {since} {words}")).exits(code).json()
    };
    let first = wait("", &json!({}), 1);
    batch(&project, "submit a ready\nspawn quick Q\nclose quick broke --failed").exits(0);
    project.write("subagents.md", project.text().replace(&open("by-hand"), &closed("by-hand")));
    project.ok("fold");
    let second = wait("a", &first, 0);
    assert_eq!([&second["review"], &second["failed"]], [&json!(["a"]), &json!([])]);
    let third = wait("", &second, 0);
    assert_eq!(
        [&third["review"], &third["closed"], &third["failed"]],
        [&json!([]), &json!(["by-hand"]), &json!(["quick"])]
    );
    project.ok("accept a");
    assert_eq!(wait("", &third, 1)["pending"], json!(["slow"]));
    project.run("wait --since 12.xyz").exits(2).says("not a cursor");
}

#[test]
fn a_digest_puts_the_most_urgent_first_and_stays_short() {
    let project = Project::new();
    let many: String = (0..60).map(|n| format!("plan t{n} 'Part {n}' --after map\n")).collect();
    let lines =
        "init --review\nplan map Map\nstart map --worker w7\nspawn sub Sub --parent map\nlost sub gone\n";
    batch(&project, &(lines.to_owned() + &many)).exits(0);
    let digest = project
        .ok("digest")
        .says("review is required")
        .says("worker w7")
        .says("after map")
        .says("more open")
        .out;
    assert!(digest.lines().nth(2).unwrap().starts_with("- sub (lost, under map): Sub. Next: never retry"));
    assert!(digest.len() <= 1500);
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
fn a_batch_is_applied_whatever_its_line_ends() {
    for ending in ["\n", "\r\n", "\r"] {
        let project = Project::new();
        let lines = ["# The first wave", "spawn a Audit", "", "close a fine", "spawn b Count", ""];
        batch(&project, &lines.join(ending)).exits(0);
        assert_eq!(outline(&project.family()), ["a:closed", "b:open"]);
        batch(&project, &["close b ok", "oops"].join(ending)).exits(2).says("line 2 of the batch");
    }
}

#[test]
fn rows_that_wait_for_each_other_are_a_lint_error_and_are_stuck() {
    let project = Project::new();
    batch(&project, "plan a A\nplan b B --after a\nplan c C --after b\n").exits(0);
    project.write("subagents.md", project.text().replace("(planned) | |", "(planned) | b |"));
    assert_eq!(project.rules(""), ["input-cycle"]);
    project.run("lint").exits(1);
    assert_eq!(project.ok("start --ready --json").json()["stuck"], json!(["a", "b", "c"]));
    project.run("wait").exits(1).says("stuck: a, b, c; a, b wait for each other");
    assert_eq!(project.ok("ps --json").json()["tally"]["stuck"], 3);
    project.all(&["update a --set after=", "lint", "start a"]);
}
