//! Which family a conversation has, and which rows in it are its own.

use super::*;

fn in_session(session: &str, event: Value) -> Value {
    with(event, json!({"session_id": session}))
}

fn clear(host: &Host, old: &str, new: &str) {
    host.send("", &in_session(old, with(event("SessionEnd"), json!({"reason": "clear"}))));
    host.send("", &in_session(new, with(event("SessionStart"), json!({"source": "clear"}))));
}

#[test]
fn a_child_that_outlives_two_clears_ends_in_the_one_family() {
    let host = Host::new("claude");
    host.replay(&[&agent("done", None, Some("ok")), &agent("a", None, None), &agent("b", None, None)]);
    clear(&host, "s1", "s2");
    assert_eq!(host.states("s2"), ["done accepted", "a running", "b running"]);
    clear(&host, "s2", "s3");
    for event in
        [stop("a", "Late"), notice("a", "completed", "Late"), agent("new", None, None), root_stop(&["new"])]
    {
        host.send("", &in_session("s3", event));
    }
    for session in ["s1", "s2", "s3"] {
        assert_eq!(host.states(session), ["done accepted", "a accepted", "b indeterminate", "new running"]);
    }
}

#[test]
fn a_cleared_conversations_child_is_taken_over_even_if_the_start_was_missed() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, None), &with(event("SessionEnd"), json!({"reason": "clear"}))]);
    host.send("", &in_session("other", agent("x", None, Some("ok"))));
    host.send("", &in_session("s2", notice("a", "completed", "ok")));
    assert_eq!(
        [host.states("s1"), host.states("s2"), host.states("other")],
        [["a accepted"], ["a accepted"], ["x accepted"]]
    );
}

#[test]
fn in_a_shared_file_a_conversation_leaves_the_others_rows_alone() {
    let host = Host::new("claude");
    let shared = [("FAMFILE_PATH", FAMILY)];
    host.send_with("", &shared, &start("outer"));
    host.send_with("", &shared, &in_session("inner", agent("own", None, Some("ok"))));
    assert_eq!(
        host.send_with("--block", &shared, &in_session("inner", root_stop(&[])))["decision"],
        Value::Null
    );
    host.send_with("", &shared, &in_session("inner", event("SessionEnd")));
    assert_eq!(host.states("s1"), ["outer running", "own accepted"]);
}

#[cfg(unix)]
#[test]
fn a_host_started_from_the_agents_shell_gets_a_family_of_its_own() {
    let host = Host::new("claude");
    host.send_with("", &[("CLAUDE_ENV_FILE", "env.sh")], &event("SessionStart"));
    let payload = host.whole(&in_session("inner", start("b"))).to_string();
    Ran::of(host.1.program("sh").args(["-c", ". ./env.sh; famfile hook claude"]), payload.as_bytes());
    assert_eq!(host.states("inner"), ["b running"]);
    assert!(!host.1.root.join(FAMILY).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_exported_path_is_exact_where_it_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let host = Host::new("claude");
    let folder = host.1.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir_all(folder.join(".git")).unwrap();
    for event in [event("SessionStart"), start("a")] {
        let mut command = host.1.command("hook claude");
        command.env("CLAUDE_PROJECT_DIR", &folder).env("CLAUDE_ENV_FILE", "env.sh");
        Ran::of(&mut command, host.whole(&event).to_string().as_bytes());
    }
    Ran::of(host.1.program("sh").args(["-c", ". ./env.sh; famfile check"]), b"").exits(1);
}

#[test]
fn a_worktrees_family_is_made_in_the_main_checkout_unless_it_has_one_already() {
    let host = Host("claude", Project::in_git());
    host.1.git("commit -q --allow-empty -m start").exits(0);
    host.1.git("worktree add -q side").exits(0);
    let side = host.1.root.join("side");
    let in_side = |words: &str| Ran::of(host.1.command(words).current_dir(&side), b"");
    in_side("init --thread old").exits(0);
    for session in ["s1", "old"] {
        host.send("", &with(start("a"), json!({"cwd": side, "session_id": session})));
        in_side(&format!("check --thread {session}")).exits(1);
    }
    assert!(!host.1.root.join(".famfile/old").exists() && !side.join(".famfile/s1").exists());
    host.1.git("worktree remove side").exits(0);
    host.send("", &with(event("SessionEnd"), json!({"cwd": side})));
    assert_eq!(host.states("s1"), ["a indeterminate"]);
}

#[test]
fn a_payload_is_acted_on_though_standard_input_stays_open() {
    use std::io::Write;
    use std::process::Stdio;
    let host = Host::new("claude");
    let mut hook = host.1.command("hook claude").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    write!(input, "\u{feff}\u{feff}{}", host.whole(&start("a"))).unwrap();
    assert!(hook.wait().unwrap().success());
    assert_eq!(host.states("s1"), ["a running"]);
}

#[test]
fn a_payload_needs_no_conversation_where_the_family_is_named() {
    let host = Host::new("claude");
    let nameless = with(start("a"), json!({"session_id": null}));
    assert!(host.send("", &nameless).to_string().contains("names no conversation"));
    host.send("--thread mine", &nameless);
    assert_eq!(host.states("mine"), ["a running"]);
}
