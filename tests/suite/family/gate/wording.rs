//! What the fronts say of one verdict.

use super::*;

#[test]
fn every_front_counts_failed_and_cancelled_children_apart() {
    let project = Project::new();
    let steps =
        ["spawn a Audit", "spawn b Count", "spawn c Pay", "close a broke --failed", "cancel b unwanted"];
    for step in steps {
        project.ok(&format!("{step} --thread s"));
    }
    let phrase = "all children closed (1 failed, 1 cancelled)";
    for front in ["close c fine", "check", "status", "digest", "tree", "report"] {
        project.ok(&format!("{front} --thread s")).says(phrase);
    }
    project.ok("check --all").says(phrase);
    assert!(send(&project, "", "s", "Stop", json!({}))["systemMessage"].as_str().unwrap().contains(phrase));
}

#[test]
fn strict_says_why_it_refuses() {
    let project = Project::with(family(&[row("a", "closed", "")]));
    project.all(&[
        "spawn b Count",
        "spawn c Pay",
        "spawn d Watch",
        "close b broke --failed",
        "cancel c unwanted",
        "detach d",
    ]);
    let said =
        ["check", "check --all"].map(|check| project.run(&format!("{check} --strict")).exits(1).out).concat();
    insta::assert_snapshot!(
        "strict",
        with_slashes(&said.replace(project.root.to_str().unwrap(), "/project"))
    );
}

#[test]
fn each_count_of_one_family_holds_over_all_families() {
    for (steps, verdict, refusal) in [
        (&[][..], "1 still open", ""),
        (&["close a broke --failed"], "all children closed (1 failed)", "1 failed"),
        (&["cancel a unwanted"], "all children closed (1 cancelled)", "1 cancelled"),
        (&["detach a"], "all attached children closed", "1 detached"),
    ] {
        let project = Project::new();
        project.all(&[
            "spawn a Audit --thread fine",
            "close a fine --thread fine",
            "spawn a Audit --thread t",
        ]);
        for step in steps {
            project.ok(&format!("{step} --thread t"));
        }
        project.run("check --all --strict").exits(1).says(&format!("2 families: {verdict}")).says(refusal);
    }

    let project = Project::with(family(&[row("a", "closed", "")]));
    project.all(&[
        "spawn a Audit --thread t",
        "close a broke --failed --thread t",
        "dismiss a --reason old --thread t",
    ]);
    project.run("check --all --strict").exits(1).says("1 with no plain success").says("1 dismissed");
}

#[test]
fn the_stop_hook_speaks_up_about_a_deleted_file() {
    let project = Project::new();
    start(&project, "s", "a");
    delete(&project, ".famfile/s/subagents.md");
    let reply = send(&project, "--block", "s", "Stop", json!({}));
    assert_eq!(reply["decision"], "block");
    assert!(reply.to_string().contains("their rows are gone: a"), "{reply}");
}

#[test]
fn a_child_that_the_host_lists_is_open_though_its_row_is_in_another_conversations_family() {
    let project = Project::new();
    start(&project, "s1", "a");
    start(&project, "t1", "b");
    for session in ["s1", "t1"] {
        send(&project, "", session, "SessionEnd", json!({"reason": "clear"}));
    }
    for session in ["s2", "t2"] {
        send(&project, "", session, "SessionStart", json!({"source": "clear"}));
    }
    project.all(&["spawn own Job --thread s2", "close own fine --thread s2"]);
    let reply = send(&project, "", "s2", "Stop", listing(&["a"]));
    assert!(!reply.to_string().contains("all children closed"), "{reply}");
    assert_ne!(project.run("check --thread s2").code, 0);
    send(&project, "", "s2", "Stop", listing(&[]));
    project.ok("check --thread s2");
}

#[test]
fn an_unnamed_family_is_never_called_closed_while_a_threads_is_not() {
    let project = Project::with(family(&[open("a")]));
    project.ok("spawn b B --thread night");
    project.ok("close a ok").says("not closed: night").omits("all children closed");
    for words in ["status", "digest", "tree"] {
        project.ok(words).says("doubt").omits("all children closed");
    }
    project.run("check").exits(2).says("famfile check --thread night");
    project.ok("check --file subagents.md").says("all children closed");
    project.ok("lint");
    project.all(&["close b ok --thread night", "check"]);
}
