//! The history as a witness: rows that vanish or go back, and text that a person typed.

use famfile::{Answer, Assignment, Closing, Op, Outcome, Rerun, Scope, Store, Submission};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

/// Runs `before`, takes a copy of the file, runs `after`, and writes the copy back.
fn written_back(before: &[&str], after: &[&str]) -> Project {
    let project = Project::new();
    project.all(before);
    let copy = project.text();
    project.all(after);
    project.write("subagents.md", copy);
    project
}

#[test]
fn no_front_says_all_closed_of_a_row_that_has_vanished() {
    let project = written_back(&["spawn a Audit"], &["spawn b Count"]);
    project.ok("close a fine").omits("all children closed");
    for command in ["status", "digest", "tree", "ps --all", "tree --format html", "tree --format mermaid"] {
        project.ok(command).says("doubt").omits("all children closed");
    }
    project.run("check").exits(2).says("change of branch").says("`famfile close b RESULT`");
    assert_eq!(project.run("check --json").json()["vanished"], json!(["b"]));
    assert_eq!(project.family().verdict().answer(), Answer::Unknown);
    project.run("wait").exits(2);
    project.ok("lint").says("warning[vanished-row]");
    project.run("lint --final").exits(1);
}

#[test]
fn one_command_puts_a_row_back_whole_with_its_ancestors_and_ends_it() {
    let steps = [
        "spawn a Audit",
        "plan b 'Count | sort' --parent a --role scout --owns src",
        "start b",
        "update b --set team=blue",
        "close a fine",
    ];
    for (command, state) in [("close b '12 rows'", "accepted"), ("cancel b '12 rows'", "cancelled")] {
        let project = written_back(&["init"], &steps);
        project.ok(command).says("all children closed");
        let row = project.show("b");
        let cells = ["parent", "brief", "state", "result", "role", "owns", "extra", "spawned_at"]
            .map(|key| row[key].clone());
        assert_eq!(
            json!(cells),
            json!(["a", "Count | sort", state, "12 rows", "scout", ["src"], {"team": "blue"}, NOW])
        );
        assert_eq!(project.show("a")["result"], "fine");
    }
}

#[test]
fn an_earlier_ending_is_a_doubt_and_a_new_one_by_hand_is_not() {
    let project = written_back(&["spawn a Audit", "close a broke --failed"], &["retry a again"]);
    project.run("check").exits(2).says("earlier ending");
    project.ok("close a fine").says("all children closed");
    assert_eq!(project.show("a")["attempt"], 2);

    project.ok("retry a 'once more'");
    project.write(
        "subagents.md",
        project.text().replace("open | (pending, attempt 3) once more", "closed | by hand"),
    );
    project.ok("check");
    assert_eq!(project.show("a")["attempt"], 3);
    project.ok("retry a last --max-attempts 4").says("attempt 4");
}

#[test]
fn a_deleted_file_is_no_missing_one_and_its_rows_can_be_ended() {
    let project = Project::new();
    project.ok("spawn a Audit");
    std::fs::remove_file(project.file()).unwrap();
    project.run("check --allow-missing").exits(2).says("`a` is open in the history");
    project.ok("close a fine").says("all children closed");
    std::fs::remove_file(project.file()).unwrap();
    project.run("check --allow-missing").exits(2).says("is gone");
    std::fs::remove_file(project.root.join("subagents.history.jsonl")).unwrap();
    project.ok("check --allow-missing");
}

#[test]
fn a_rename_or_a_line_in_the_summary_is_a_persons_own_edit() {
    let project = Project::new();
    project.all(&["spawn a Audit", "spawn b Count", "close a fine"]);
    let text = project.text();
    let summary = "\n## Completed (summary)\n\n";
    let without: String = text.split_inclusive('\n').filter(|line| !line.starts_with("| b |")).collect();
    for (edited, code) in [
        (text.replace("| b |", "| count |"), 1),
        (text.replace("| b |", "| count |").replace("open | (pending)", "closed | 12"), 0),
        (text.replace("| b |", "| count |").replace("Count", "Sort"), 2),
        (
            text.replace("| b |", "| count |")
                .replace(&format!("{NOW} | Count"), &format!("{EARLIER} | Count")),
            2,
        ),
        (format!("{without}{summary}- **b**: 12 rows\n"), 0),
        (format!("{without}{summary}- a (closed): Audit — left the rest to b\n"), 2),
    ] {
        project.write("subagents.md", &edited);
        assert_eq!(project.run("check").code, code, "{edited}");
    }
}

#[test]
fn a_step_keeps_what_a_person_typed_and_replaces_what_a_step_wrote() {
    let project = Project::with(family(&[
        row("a", "open", "ask legal | then me"),
        row("b", "closed-failed", "see INC-42"),
        row("c", "closed", "typo"),
    ]));
    project.all(&[
        "close a fine",
        "retry b safe",
        "close c mended --amend",
        "progress b reading --attempt 2",
        "close b done --attempt 2",
    ]);
    let text = project.text();
    assert!(
        text.contains(r"fine <!-- ask legal \| then me -->") && text.contains("done <!-- see INC-42 -->"),
        "{text}"
    );
    assert!(["typo", "safe", "reading"].iter().all(|gone| !text.contains(gone)), "{text}");
}

#[test]
fn a_row_that_was_replaced_by_hand_has_no_history_of_the_old_one() {
    let project = Project::new();
    project.all(&["spawn a Audit", "close a broke --failed", "retry a again"]);
    project.write("subagents.md", family(&[open("a")]));
    assert_eq!(
        (project.show("a")["history"].clone(), project.show("a")["attempt"].clone()),
        (json!([]), json!(1))
    );
    project.ok("close a fine");
    assert_eq!(project.show("a")["history"].as_array().unwrap().len(), 1);
}

fn edit(project: &Project, old: &str, new: &str) {
    assert!(project.text().contains(old), "no {old:?} in\n{}", project.text());
    project.write("subagents.md", project.text().replacen(old, new, 1));
}

fn delete_row(project: &Project, id: &str) {
    let text = project.text();
    edit(
        project,
        text.split_inclusive('\n').find(|line| line.starts_with(&format!("| {id} |"))).unwrap(),
        "",
    );
}

#[test]
fn the_id_of_a_vanished_row_is_not_free_for_other_work() {
    let project = written_back(&["spawn a Audit", "close a fine"], &["spawn review 'Review the login'"]);
    for other_work in
        ["spawn review 'Review the bills'", "plan review Later", "spawn review 'Review the login' --parent a"]
    {
        project.unchanged(other_work, 1).says("is taken by `Review the login`");
    }
    let many: String = (0..20).map(|n| format!("spawn t{n} 'Job {n}'\n")).collect();
    batch(&project, &format!("{many}spawn review Other")).exits(1);

    let without = project.text();
    project.write("subagents.md", without.clone() + &closed("review"));
    project.ok("spawn b Count");
    project.ok("close b fine").omits("all children closed");
    project.run("check").exits(2).says("its row is about other work");

    project.write("subagents.md", without);
    project.ok("spawn review 'Review the login'");
    project.ok("close review fine").says("all children closed");
}

#[test]
fn only_an_entry_that_is_newer_than_a_row_stands_for_it_in_the_summary() {
    for (id, line, code) in [
        ("t2", "Wave one is over. Next we start t2 and t3.", 2),
        ("t2", "t2 comes next.", 2),
        ("t2", "- Next: t2", 2),
        ("t2", "- t2: still running", 2),
        ("2", "2 hours, all in all.", 2),
        ("t2", "- t2: 12 rows", 0),
        ("t2", "- ✅ `t1`, `t2` — both merged", 0),
        ("a:b", "- a:b (closed): Count — 12 rows", 0),
    ] {
        let summary = format!("\n## Completed (summary)\n\n{line}\n");
        let project = written_back(&["init"], &[&format!("spawn {id} Count")]);
        project.write("subagents.md", project.text() + &summary);
        assert_eq!(project.run("check").code, code, "{line}");
    }
    let before = family(&[]) + "\n## Completed (summary)\n\n- t2: 12 rows\n";
    let project = Project::with(&before);
    project.ok("spawn t2 'Count again'");
    project.write("subagents.md", before);
    project.run("check").exits(2);
}

#[test]
fn a_bullet_from_a_fold_does_not_stand_for_a_later_attempt() {
    let retried = ["spawn a Audit", "close a broke --failed", "retry a again"];
    for (steps, lines, vanished) in [
        (&retried[..], "- a (closed): Audit — fine", json!(["a"])),
        (&retried[..1], "- a (closed): Audit — fine", json!([])),
        (&retried[..], "- z (closed): Count — fine\n- a: fine this time", json!([])),
    ] {
        let project = written_back(&["init"], steps);
        let summary = format!(
            "\n## Completed (summary)\n\n1 closed, 0 closed-failed. Full rows: [subagents.archive.md](subagents.archive.md)\n\n{lines}\n"
        );
        project.write("subagents.md", project.text() + &summary);
        assert_eq!(project.run("check --json").json()["vanished"], vanished, "{lines}");
    }
}

#[test]
fn an_old_copy_of_an_earlier_attempt_is_a_doubt_and_cannot_be_accepted() {
    let detached = written_back(&["spawn a Audit", "detach a"], &["close a broke --failed", "retry a again"]);
    let submitted = written_back(&["spawn a Audit", "submit a first"], &["revise a 'not yet'"]);
    submitted.unchanged("accept a", 1);
    for project in [detached, submitted] {
        project.run("check").exits(2).says("shows an earlier attempt");
        project.ok("close a fine").says("all children closed");
        assert_eq!(project.show("a")["attempt"], 2);
    }

    let second = ["spawn a Audit", "close a broke --failed", "retry a again", "close a fine --attempt 2"];
    let project = written_back(&second, &["retry a 'once more'"]);
    edit(&project, "(attempt 2) fine", "(attempt 2) fine, says the lead");
    project.run("check").exits(2).says("shows an earlier ending");
    project.ok("close a better");
    assert!(project.text().contains("<!-- fine, says the lead -->"));
}

#[test]
fn an_old_copy_does_not_detach_the_rows_below_one_that_has_ended() {
    let project = written_back(&["spawn a Audit", "spawn b Count --parent a", "detach a"], &["close a fine"]);
    project.run("check").exits(2).says("still detaches");
    project.ok("close b fine");
    project.ok("check").says("all attached children closed");
}

#[test]
fn an_old_copy_that_hides_no_open_child_is_no_doubt() {
    let nested = ["spawn a Audit", "spawn b Count --parent a"];
    written_back(&nested, &["close a fine"]).run("check").exits(1);
    written_back(&[&nested[..], &["detach a"]].concat(), &["submit a first"]).ok("check");
    written_back(&["spawn a Audit"], &["close a broke --failed", "retry a again"]).run("check").exits(1);
}

#[test]
fn a_row_that_a_write_has_seen_closed_by_hand_may_be_deleted() {
    for (write, code) in
        [("spawn c Sort", 1), ("update a --brief Checked", 0), ("init Renamed", 0), ("status", 2)]
    {
        let project = Project::new();
        project.all(&["spawn a Audit", "close a fine", "spawn b Count"]);
        edit(&project, "open | (pending)", "closed | 12 rows");
        project.ok(write);
        assert_eq!(project.show("b")["history"].as_array().unwrap().len(), 1);
        delete_row(&project, "b");
        assert_eq!(project.run("check").code, code, "{write}");
    }
}

#[test]
fn a_write_takes_neither_an_old_ending_for_a_closing_nor_typed_words_for_its_own() {
    let project = written_back(&["spawn a Audit", "close a broke --failed"], &["retry a again"]);
    project.ok("init Renamed");
    project.run("check").exits(2);

    let project = Project::new();
    project.ok("spawn a Audit");
    edit(&project, "open | (pending)", "closed-failed | see INC-42");
    project.all(&["init Renamed", "retry a again"]);
    assert!(project.text().contains("<!-- see INC-42 -->"));
}

#[test]
fn a_time_of_day_that_is_put_back_keeps_its_date() {
    let on = |project: &Project, day: &str, words: &str| {
        Ran::of(project.command(words).env("FAMFILE_NOW", format!("2026-03-{day}T12:00:00Z")), b"").exits(0);
    };
    let project = Project::with(family(&[open("a").replace(EARLIER, "09:10")]));
    on(&project, "13", "progress a reading");
    delete_row(&project, "a");
    on(&project, "15", "close a fine");
    assert_eq!(project.show("a")["spawned_at"], "2026-03-10T09:10:00Z");

    let project = Project::with(family(&[]));
    let undated = json!({"at": NOW, "id": "a", "event": "progress", "from": "running", "to": "running", "attempt": 1, "row": {"spawned_at": "09:10"}});
    project.write("subagents.history.jsonl", undated.to_string());
    on(&project, "15", "close a fine");
    assert_eq!(project.show("a")["spawned_at"], "2026-03-10T09:10:00Z");
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Spawn,
    SpawnUnder(usize),
    Plan,
    Start,
    Submit,
    Close,
    Fail,
    Cancel,
    Retry,
    Fold,
    WriteBack(usize),
}

fn step() -> impl Strategy<Value = Step> {
    use Step::*;
    let plain = prop::sample::select(vec![
        Spawn, Spawn, Plan, Start, Submit, Close, Close, Fail, Cancel, Retry, Retry, Fold,
    ]);
    prop_oneof![8 => plain, 1 => (0..3usize).prop_map(SpawnUnder), 1 => (0..30usize).prop_map(WriteBack)]
}

fn op(step: Step, id: &str, store: &Store) -> Option<Op> {
    let text = || "the same words".parse().unwrap();
    let id = famfile::Id::from(id);
    let attempt = store.read().ok().and_then(|family| Some(family.get(&id)?.attempt()));
    let mut assignment = Assignment::new(id.clone(), text());
    let mut closing =
        Closing::new(if matches!(step, Step::Fail) { Outcome::Failed } else { Outcome::Accepted }, text());
    let mut submission = Submission::new(text());
    (closing.fence.attempt, submission.fence.attempt) = (attempt, attempt);
    Some(match step {
        Step::Spawn => Op::Spawn(assignment),
        Step::SpawnUnder(parent) => {
            assignment.parent = Some(format!("t{parent}").as_str().into());
            Op::Spawn(assignment)
        }
        Step::Plan => Op::Plan(assignment),
        Step::Start => Op::Start(id, None),
        Step::Submit => Op::Submit(id, submission),
        Step::Close | Step::Fail => Op::Close(id, closing),
        Step::Cancel => Op::Cancel(id, text(), Scope::Only),
        Step::Retry => Op::Retry(id, Rerun::new(text())),
        Step::Fold | Step::WriteBack(_) => return None,
    })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn no_earlier_copy_of_the_file_passes_while_a_child_is_open(steps in prop::collection::vec((step(), 0..3usize), 1..24)) {
        let project = Project::new();
        let store = Store::at(project.file()).with_clock(now());
        project.ok("init");
        let mut copies = vec![project.text()];
let mut open = [false; 3];
        for (step, child) in steps {
            let id = format!("t{child}");
            match (step, op(step, &id, &store)) {
                (_, Some(op)) => {
                    let Ok(update) = store.update(|_| Ok(vec![op.clone()])) else { continue };
                    if update.changed {
                        open[child] = !update.family.get(&id.as_str().into()).unwrap().status().is_closed();
                    }
                    prop_assert!(!open.contains(&true) || update.family.verdict().answer() != Answer::Closed);
                }
                (Step::WriteBack(copy), _) => project.write("subagents.md", &copies[copy % copies.len()]),
                _ => drop(store.fold()),
            }
            copies.push(project.text());
        }
        for copy in copies.iter().filter(|_| open.contains(&true)) {
            project.write("subagents.md", copy);
            prop_assert_ne!(project.family().verdict().answer(), Answer::Closed, "{}", copy);
        }
        for front in ["check", "status", "digest", "ps --all"].iter().filter(|_| open.contains(&true)) {
            let said = project.run(front);
            prop_assert!(said.code <= 2 && !said.out.is_empty() && !said.out.contains("all children closed"), "{said:?}");
        }
    }
}
