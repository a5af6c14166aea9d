//! Writers that are killed among other writers and readers.

use std::fs::File;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use famfile::{Answer, State, Store};
use serde_json::json;

use crate::support::*;

/// When to kill write number `n`. The golden ratio spreads the moments over twice a write's usual length, and every
/// third write is left alone.
fn moment(usual: Duration, n: usize) -> Option<Duration> {
    (!n.is_multiple_of(3)).then(|| usual.mul_f64((n as f64 * 0.618).fract() * 2.0))
}

/// Whether the command succeeded before it was killed.
fn run_and_kill(command: &mut Command, delay: Option<Duration>) -> bool {
    let mut writer = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    if let Some(delay) = delay {
        std::thread::sleep(delay);
        writer.kill().unwrap();
    }
    writer.wait().unwrap().success()
}

/// A hook of Claude Code about the child `id`, which gives up on the lock at once.
fn hook(project: &Project, event: &str, id: &str, answer: &str) -> Command {
    let payload = json!({
        "session_id": "s", "cwd": project.root, "hook_event_name": event,
        "agent_id": id, "agent_type": "scout", "last_assistant_message": answer,
    });
    project.write("payload.json", payload.to_string());
    let mut command = project.command("hook claude --lock-timeout 0");
    command.stdin(File::open(project.root.join("payload.json")).unwrap());
    command
}

/// Counts a thread as finished even if it panics, so that one which waits for it does not wait for ever.
struct CountedOnDrop<'a>(&'a AtomicUsize);

impl Drop for CountedOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn no_acknowledged_write_is_lost_and_no_reader_sees_a_false_all_closed() {
    const WRITERS: usize = 3;
    // The open row is last, so a file cut short anywhere would pass the gate. A low limit makes most writes fold.
    let project = Project::with(
        family(&[numbered(20, closed), vec![open("keeper")]].concat()) + "\n<!-- famfile: max-lines 28 -->\n",
    );
    let began = Instant::now();
    project.ok("fold");
    let usual = began.elapsed();
    let (finished, kills) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let write = |words: String, delay: Option<Duration>| {
        let is_acknowledged = run_and_kill(&mut project.command(&words), delay);
        kills.fetch_add(usize::from(!is_acknowledged), Ordering::Relaxed);
        is_acknowledged
    };
    let acknowledged = at_once(WRITERS + 1, |writer| {
        let _end = CountedOnDrop(&finished);
        let mut written = Vec::new();
        while writer == WRITERS && finished.load(Ordering::Relaxed) < WRITERS {
            let family = Store::at(project.file()).read().unwrap();
            let verdict = family.verdict();
            assert!(verdict.open.iter().any(|child| child.id().as_str() == "keeper"), "{}", family.text());
            // A spawn that is killed between its history and its row leaves this doubt.
            assert!(
                verdict.doubts.iter().all(|doubt| doubt.rule() == "vanished-row"),
                "{:?}",
                verdict.doubts
            );
            assert!((0..20).all(|n| family.get(&format!("t{n}").as_str().into()).is_some()));
        }
        for n in (0..40).filter(|_| writer < WRITERS) {
            let delay = |n: usize| moment(usual, n).map(|delay| delay.mul_f64(1.0 - 0.1 * writer as f64));
            let id = format!("w{writer}-{n}");
            if write(format!("spawn {id} {id}"), delay(n)) {
                written.push((write(format!("close {id} ok"), delay(n / 2)), id));
            }
        }
        written
    });
    project.ok("spawn next Work --lock-timeout 1s");
    let family = project.family();
    assert!(kills.into_inner() > 0 && acknowledged.concat().len() >= 14 * WRITERS);
    for (is_closed, id) in acknowledged.concat() {
        assert!(
            family.get(&id.as_str().into()).is_some_and(|child| !is_closed || child.status().is_closed()),
            "{id}"
        );
    }
    assert!(project.files().len() <= 4, "{:?}", project.files().keys());
}

#[test]
fn a_row_that_is_unfolded_and_folded_by_writers_that_get_killed_is_always_read_once() {
    let project = Project::with(family(&[closed("mover"), closed("other")]));
    let began = Instant::now();
    project.ok("fold");
    let usual = began.elapsed();
    let is_writing = AtomicBool::new(true);
    let assert_whole = || assert_eq!(outline(&project.family()), ["mover:closed", "other:closed"]);
    at_once(2, |thread| {
        if thread == 0 {
            while is_writing.load(Ordering::Relaxed) {
                assert_whole();
            }
            return;
        }
        for n in 0..60 {
            // With so low a limit, one write brings one row back and folds the other.
            let words = format!("update {} --brief v{n} --max-lines 5", ["mover", "other"][n % 2]);
            run_and_kill(&mut project.command(&words), moment(usual, n));
        }
        is_writing.store(false, Ordering::Relaxed);
    });
    project.ok("update mover --brief Last --lock-timeout 1s");
    project.ok("fold");
    assert_whole();
    assert_eq!(project.show("mover")["brief"], "Last");
}

#[test]
fn a_queued_report_holds_the_gate_however_the_writer_that_takes_it_in_is_killed() {
    let project = Project::new();
    let began = Instant::now();
    project.ok("init --thread s");
    let usual = began.elapsed();
    let store = Store::at(project.root.join(".famfile/s/subagents.md"));
    for n in 0..18 {
        let lock = File::create(project.root.join(".famfile/s/.subagents.md.lock")).unwrap();
        lock.lock().unwrap();
        assert!(run_and_kill(&mut hook(&project, "SubagentStart", &format!("c{n}"), ""), None));
        drop(lock);
        run_and_kill(&mut project.command("init --thread s"), moment(usual, n));
        assert_ne!(store.read().unwrap().verdict().answer(), Answer::Closed, "{n}");
        project.ok(&format!("close c{n} ok --thread s")).says("all children closed");
    }
    assert_eq!(store.read().unwrap().all_rows().filter(|child| child.attempt() == 1).count(), 18);
}

#[test]
fn a_hook_that_is_killed_keeps_the_whole_answer_or_leaves_the_row_running() {
    let project = Project::new();
    let answer = format!("Found it\n{}", "and a line more\n".repeat(4000));
    let store = Store::at(project.root.join(".famfile/s/subagents.md"));
    let (mut usual, mut kills) = (Duration::ZERO, 0);
    for n in 0..24 {
        let id = format!("c{n}");
        assert!(run_and_kill(&mut hook(&project, "SubagentStart", &id, ""), None));
        let began = Instant::now();
        let is_acknowledged =
            run_and_kill(&mut hook(&project, "SubagentStop", &id, &answer), moment(usual, n));
        if moment(usual, n).is_none() {
            usual = began.elapsed();
        }
        kills += usize::from(!is_acknowledged);
        let state = store.read().unwrap().get(&id.as_str().into()).unwrap().state();
        match project.private_files(&format!("{id}.1.md")).first() {
            Some(kept) => {
                assert!(std::fs::read_to_string(kept).unwrap() == answer, "{id} has part of its answer")
            }
            None => assert_eq!(state, State::Running, "{id} has ended without its answer"),
        }
        assert!(state == State::Submitted || !is_acknowledged, "{id}");
    }
    assert!(kills > 0);
}

#[test]
fn a_prune_that_is_killed_spares_open_families_and_leaves_nothing_that_the_next_one_misses() {
    const PRUNE: &str = "prune --older-than 30d --lock-timeout 1s";
    let project = Project::new();
    let write_old = |thread: &str, rows: &[String]| {
        let path = format!(".famfile/{thread}/subagents.md");
        project.write(&path, family(rows).replace("2026-03-10", "2026-01-05"));
        project.write(&format!(".famfile/{thread}/subagents.kept/a.1.md"), "The whole answer");
        project.write(&format!(".famfile/{thread}/subagents.kept/a.child.jsonl"), "{}");
        let file = File::options().write(true).open(project.root.join(path)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    write_old("working", &[open("a")]);
    let spared = project.files();
    let (mut usual, mut kills) = (Duration::ZERO, 0);
    for n in 0..18 {
        for thread in 0..30 {
            write_old(&format!("t{thread}"), &[closed("a")]);
        }
        let began = Instant::now();
        kills += usize::from(!run_and_kill(&mut project.command(PRUNE), moment(usual / 2, n)));
        if moment(usual, n).is_none() {
            usual = began.elapsed();
        }
        project.ok(PRUNE).says("working");
        // A kill just after the last file has gone can leave that family's lock file, which is empty.
        let mut left = project.files();
        left.retain(|name, _| !name.ends_with(".lock"));
        assert!(left == spared, "{n}: {:?}", left.keys());
    }
    assert!(kills > 0);
}
