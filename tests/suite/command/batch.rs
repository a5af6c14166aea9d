//! `batch`: its grammar, its limits, and that it applies all of its lines or none, once.

use crate::support::*;

#[test]
fn a_batch_refuses_a_line_past_its_limit() {
    let line = format!("accept {}", "a ".repeat(200_000));
    Ran::of(&mut Project::new().command("batch"), line.as_bytes()).exits(2).says("limit of 256 KiB");
}

#[test]
fn a_batch_that_has_been_applied_changes_nothing_when_it_is_sent_again() {
    let project = Project::new();
    for lines in [
        &["init Job", "plan a A", "plan b B --after a", "start --ready"][..],
        &["progress a half", "submit a draft", "accept a", "start --ready"],
        &["lost b gone", "reconcile b --as failed --evidence 'no commit'", "retry b safe"],
        &["spawn c C", "close c no --failed", "close b done --attempt 2"],
        &["plan a A", "start --ready"],
    ] {
        batch_lines(&project, lines);
        let before = project.files();
        batch_lines(&project, lines).says("already ");
        assert!(project.files() == before, "{lines:?}");
    }
}

#[test]
fn a_batch_that_only_resembles_an_applied_one_is_no_repeat() {
    let project = Project::new();
    batch_lines(&project, &["spawn a A", "close a one", "spawn b B", "progress b half", "close b two"]);
    for lines in
        ["spawn a A\nclose a other", "spawn a Other\nclose a one", "spawn b B\nprogress b half", "plan a A"]
    {
        Ran::of(&mut project.command("batch"), lines.as_bytes()).exits(1).says("is taken");
    }
}

#[test]
fn each_line_of_a_batch_reports_its_own_step_and_a_new_attempt_is_handed_on_whole() {
    let project = planned_project();
    batch_lines(&project, &["close map 'Two tables'", "start port"]);
    let said = batch_lines(
        &project,
        &["lost port gone", "reconcile port --as failed --evidence 'no commit'", "retry port safe"],
    )
    .out;
    let expected = "lost port: gone\nreconciled port as failed: no commit [attempt 1, epoch 1]\n\
        retried port: Port [attempt 2, epoch 1]; feedback: safe; owns src; inputs map (Two tables) (3 open)\n";
    assert_eq!(said, expected);
    project.unchanged("lost port late --attempt 1", 1);
    project.ok("update map --brief 'Map the views'").says("these were built on it: port");
    batch_lines(&project, &["close port no --failed --attempt 2", "cancel ship no", "close count 12"])
        .says("all children closed (1 failed, 1 cancelled)");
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
fn a_batch_is_applied_whatever_its_line_ends() {
    for ending in ["\n", "\r\n", "\r"] {
        let project = Project::new();
        let lines = ["# The first wave", "spawn a Audit", "", "close a fine", "spawn b Count", ""];
        batch(&project, &lines.join(ending)).exits(0);
        assert_eq!(outline(&project.family()), ["a:closed", "b:open"]);
        batch(&project, &["close b ok", "oops"].join(ending)).exits(2).says("line 2 of the batch");
    }
}
