//! The host and the queue as witnesses, and what hooks do after a person's edit.

use super::*;

fn in_session(session: &str, event: Value) -> Value {
    with(event, json!({"session_id": session}))
}

fn cleared(session: &str) -> Value {
    in_session(session, with(event("SessionEnd"), json!({"reason": "clear"})))
}

fn after_clear(session: &str) -> Value {
    in_session(session, with(event("SessionStart"), json!({"source": "clear"})))
}

#[test]
fn a_cleared_conversation_goes_on_in_its_family_with_no_state_folder() {
    let host = Host::new("claude");
    host.1.write("home", "a file, in which no folder can be made");
    host.1.all(&["init --review --thread s1", "plan y Later --thread s1"]);
    for event in [agent("a", None, None), cleared("s1"), after_clear("s2"), cleared("s2"), after_clear("s3")]
    {
        host.send("", &event);
    }
    host.send("", &in_session("s3", notice("a", "completed", "ok")));
    assert_eq!(host.states("s3"), ["y allocated", "a submitted"]);
    assert_eq!(host.1.ok("path --thread s2").out, host.1.ok("path --thread s1").out);
    assert_eq!(host.1.ok("ps --json").json()["families"].as_array().unwrap().len(), 1);
    host.1.run("doctor").exits(1).says("state folder");
}

#[test]
fn two_terminals_that_clear_at_once_keep_their_families() {
    for names_its_process in [true, false] {
        let host = Host::new("claude");
        let send = |process: &str, event: Value| {
            host.send_with("", &[(if names_its_process { "CLAUDE_PID" } else { "UNUSED" }, process)], &event)
        };
        send("1", agent("a", None, None));
        send("2", in_session("t1", agent("b", None, None)));
        for (process, event) in
            [("1", cleared("s1")), ("2", cleared("t1")), ("1", after_clear("s2")), ("2", after_clear("t2"))]
        {
            send(process, event);
        }
        assert_eq!(host.1.run("check --thread s2").code, if names_its_process { 1 } else { 2 });
        send("2", in_session("t2", notice("b", "completed", "ok")));
        send("1", in_session("s2", root_stop(&["a"])));
        assert_eq!(
            (host.states("s2"), host.states("t2")),
            (vec!["a running".into()], vec!["b accepted".into()])
        );
    }
}

#[test]
fn a_closed_row_that_the_host_lists_is_a_doubt_until_the_child_has_gone() {
    let ends = [stop("a", "late"), root_stop(&[]), event("SessionEnd")];
    for end in ends.iter().map(Some).chain([None]) {
        let host = Host::new("claude");
        host.replay(&[&start("a"), &root_stop(&["a"])]);
        host.1.ok("cancel a unwanted --thread s1").omits("all children closed");
        host.1.run("check --thread s1").exits(2).says("`famfile lost --all REASON --thread s1`");
        match end {
            Some(end) => drop(host.send("", end)),
            None => drop(host.1.ok("lost --all killed --thread s1")),
        }
        host.1.ok("check --thread s1");
    }
}

#[test]
fn hooks_obey_the_thread_in_the_environment() {
    let host = Host::new("claude");
    host.send_with("", &[("FAMFILE_THREAD", "ci")], &start("a"));
    assert_eq!(host.states("ci"), ["a running"]);
}

#[test]
fn an_interim_result_leaves_the_row_running() {
    let host = Host::new("claude");
    let interim = prompt(
        "<task-notification><task-id>a</task-id><status>completed</status>\
         <summary>Agent \"Job a\" is waiting on its own background work</summary><result>Soon.</result>",
    );
    let shell = with(
        event("Stop"),
        json!({"background_tasks": [{"id": "sh", "type": "shell", "status": "running"}]}),
    );
    assert_eq!(
        host.replay(&[&agent("a", None, None), &stop("a", "Soon."), &interim, &shell]),
        ["a running 1: Job a = Soon."]
    );
    assert_eq!(
        host.replay(&[&start("a"), &stop("a", "Done."), &notice("a", "completed", "Done.")]),
        ["a accepted 1: Job a = Done."]
    );
}

#[test]
fn a_failure_corrects_the_hosts_own_completed_in_either_order_but_not_a_persons_word() {
    let completed = agent("a", None, Some("Step 1"));
    let failure =
        with(start("a"), json!({"hook_event_name": "StopFailure", "last_assistant_message": "429"}));
    for events in [[&completed, &failure], [&failure, &completed]] {
        assert_eq!(Host::new("claude").replay(&events), ["a failed 1: Job a = 429"]);
    }
    let host = Host::new("claude");
    host.replay(&[&completed]);
    host.1.ok("close a checked --amend --thread s1");
    assert_eq!(host.replay(&[&failure]), ["a accepted 1: Job a = checked"]);
}

#[test]
fn a_queued_report_counts_once_even_if_its_file_outlives_the_save() {
    let host = Host::new("claude");
    host.send("", &start("a"));
    let lock = std::fs::File::create(host.1.root.join(".famfile/s1/.subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    host.send("--lock-timeout 0", &agent("a", None, Some("first")));
    drop(lock);
    host.1.run("check --thread s1").exits(2).says("`famfile init --thread s1`");
    let (name, report) = host.1.files().into_iter().find(|(name, _)| name.contains("queued-")).unwrap();
    host.1.ok("retry a again --thread s1");
    host.1.write(&name, report);
    host.1.ok("init --thread s1");
    assert_eq!(host.states("s1"), ["a running"]);
    host.1.run("check --thread s1").exits(1);
}

#[test]
fn a_hand_edit_costs_no_kept_answer_with_or_without_the_history() {
    for keeps_history in [true, false] {
        let host = Host::new("claude");
        let run =
            |answer: &str| host.replay(&[&start("a"), &agent("a", None, Some(&format!("{answer}\nanswer")))]);
        run("first");
        run("second");
        host.1.write(FAMILY, host.1.read(FAMILY).replace("(attempt 2) second", "second, says the lead"));
        if keeps_history {
            host.1.ok("show a --result --thread s1").says("second\nanswer");
        } else {
            std::fs::remove_file(host.1.root.join(".famfile/s1/subagents.history.jsonl")).unwrap();
        }
        assert!(run("third")[0].starts_with(if keeps_history { "a accepted 3" } else { "a accepted 2" }));
        let kept: Vec<Vec<u8>> = host.1.files().into_values().collect();
        assert!(
            ["first", "second", "third"]
                .iter()
                .all(|word| kept.contains(&format!("{word}\nanswer").into_bytes()))
        );
    }
}

#[test]
fn a_planned_row_takes_its_stand_ins_comment_and_its_childs_answer_whatever_its_worker_says() {
    let host = Host::new("claude");
    host.1.ok("plan map Map --thread s1");
    host.send("", &start("a"));
    host.1.write(FAMILY, host.1.read(FAMILY).replace("(pending) |", "(pending) <!-- mine --> |"));
    host.send("", &with(agent("a", None, None), json!({"tool_input": {"description": "[map] Map"}})));
    host.1.ok("update map --set worker=scout --thread s1");
    assert_eq!(host.replay(&[&stop("a", "2 tables")]), ["map submitted 1: Map = 2 tables"]);
    assert!(host.1.read(FAMILY).contains("<!-- mine -->"));
}
