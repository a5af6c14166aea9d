//! Writers that are killed among other writers and readers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use famfile::{Answer, Doubt, Family, State, Store};
use serde_json::json;

use crate::support::*;

/// When to kill write number `n`. The golden ratio spreads the moments over twice a write's usual length, and every
/// third write is left alone.
fn moment(usual: Duration, n: usize) -> Option<Duration> {
    (!n.is_multiple_of(3)).then(|| usual.mul_f64((n as f64 * 0.618).fract() * 2.0))
}

/// Starts `command`. While other processes are being killed, Wine now and then fails to start one, so that is tried again.
fn start(command: &mut Command) -> Child {
    const ERROR_INTERNAL_ERROR: i32 = 1359;
    for _ in 0..5 {
        match command.spawn() {
            Err(error) if cfg!(windows) && error.raw_os_error() == Some(ERROR_INTERNAL_ERROR) => {}
            started => return started.unwrap(),
        }
    }
    panic!("{command:?} does not start");
}

/// Runs `command`, and kills it after `delay` if there is one. True if it succeeded first. It may not fail by itself.
fn run_and_kill(command: &mut Command, delay: Option<Duration>) -> bool {
    /// A process that is killed has no exit code, except on Windows.
    const KILLED: Option<i32> = if cfg!(windows) { Some(1) } else { None };
    let mut writer = start(command.stdout(Stdio::null()).stderr(Stdio::null()));
    if let Some(delay) = delay {
        // Where a process is slow to start, as under Wine, waiting on after it has ended would add up to minutes.
        let deadline = Instant::now() + delay;
        while Instant::now() < deadline && writer.try_wait().unwrap().is_none() {
            std::thread::sleep(delay / 16);
        }
        writer.kill().unwrap();
    }
    let status = writer.wait().unwrap();
    assert!(status.success() || (delay.is_some() && status.code() == KILLED), "{status}: {command:?}");
    status.success()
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

/// Wine refuses to rename over a file that is open, so a reader that never pauses holds up every save.
fn let_writers_in() {
    if cfg!(windows) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Counts a thread as finished even if it panics, so that one which waits for it does not wait for ever.
struct CountedOnDrop<'a>(&'a AtomicUsize);

impl Drop for CountedOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// The id that each doubt of `family` is about. The only doubt that a kill may leave is that of a spawn which got as far
/// as the history, and not as far as its row.
fn ids_in_doubt(family: &Family) -> Vec<String> {
    let id_of = |doubt: &Doubt| {
        assert_eq!(doubt.rule(), "vanished-row", "{doubt:?}");
        let id = doubt.message().split('`').nth(1).unwrap();
        assert!(family.get(&id.into()).is_none(), "{doubt:?}");
        id.to_owned()
    };
    family.verdict().doubts.iter().map(id_of).collect()
}

/// How far one child's two writes were acknowledged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Acknowledged {
    Nothing,
    Spawn,
    Close,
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
    let finished = AtomicUsize::new(0);

    let write = |writer: usize| {
        let _end = CountedOnDrop(&finished);
        let delay = |n: usize| moment(usual, n).map(|delay| delay.mul_f64(1.0 - 0.1 * writer as f64));
        let run = |words: String, n: usize| run_and_kill(&mut project.command(&words), delay(n));
        let mut children = Vec::new();
        for n in 0..40 {
            let id = format!("w{writer}-{n}");
            let acknowledged = if !run(format!("spawn {id} {id}"), n) {
                Acknowledged::Nothing
            } else if !run(format!("close {id} ok"), n / 2) {
                Acknowledged::Spawn
            } else {
                Acknowledged::Close
            };
            children.push((id, acknowledged));
        }
        children
    };
    let read = || {
        let mut doubted = BTreeSet::new();
        while finished.load(Ordering::Relaxed) < WRITERS {
            let family = project.family();
            assert!(
                family.verdict().open.iter().any(|child| child.id().as_str() == "keeper"),
                "{}",
                family.text()
            );
            assert!((0..20).all(|n| family.get(&format!("t{n}").as_str().into()).is_some()));
            doubted.extend(ids_in_doubt(&family));
            let_writers_in();
        }
        doubted
    };
    let (children, doubted) = std::thread::scope(|scope| {
        let reader = scope.spawn(read);
        let children: BTreeMap<String, Acknowledged> =
            at_once(WRITERS, write).into_iter().flatten().collect();
        (children, reader.join().unwrap())
    });

    assert!(
        children.values().any(|acknowledged| *acknowledged != Acknowledged::Close),
        "no kill came in time"
    );
    for id in &doubted {
        assert_eq!(children[id], Acknowledged::Nothing, "a reader doubted {id}");
    }
    project.ok("spawn next Work --lock-timeout 1s");
    let family = project.family();
    for (id, acknowledged) in &children {
        let is_closed = family.get(&id.as_str().into()).map(|child| child.status().is_closed());
        match acknowledged {
            Acknowledged::Nothing => assert_ne!(is_closed, Some(true), "{id}"),
            Acknowledged::Spawn => assert!(is_closed.is_some(), "{id}"),
            Acknowledged::Close => assert_eq!(is_closed, Some(true), "{id}"),
        }
    }
    // Running the killed spawn again ends its doubt.
    for id in ids_in_doubt(&family) {
        assert_eq!(children[&id], Acknowledged::Nothing, "{id}");
        project.ok(&format!("spawn {id} {id}"));
    }
    assert_eq!(ids_in_doubt(&project.family()), [""; 0]);
    assert!(project.files().len() <= 4, "{:?}", project.files().keys());
}

#[test]
fn a_row_that_is_unfolded_and_folded_by_writers_that_get_killed_is_always_read_once() {
    let project = Project::with(family(&[closed("mover"), closed("other")]));
    let began = Instant::now();
    project.ok("fold");
    let usual = began.elapsed();
    let finished = AtomicUsize::new(0);
    let assert_whole = || assert_eq!(outline(&project.family()), ["mover:closed", "other:closed"]);
    at_once(2, |thread| {
        if thread == 0 {
            while finished.load(Ordering::Relaxed) == 0 {
                assert_whole();
                let_writers_in();
            }
            return;
        }
        let _end = CountedOnDrop(&finished);
        for n in 0..60 {
            // With so low a limit, one write brings one row back and folds the other.
            let words = format!("update {} --brief v{n} --max-lines 5", ["mover", "other"][n % 2]);
            run_and_kill(&mut project.command(&words), moment(usual, n));
        }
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
    let mut usual = Duration::ZERO;
    let mut kills = 0;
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
    // Rows that the history does not know would be a person's, so the files are made by commands.
    let made_by = |commands: &[&str]| {
        let original = Project::new();
        original.all(commands);
        [
            original.text().replace("2026-03-10T09:45:00Z\n", "2026-01-05T09:00:00Z\n"),
            original.read("subagents.history.jsonl"),
        ]
    };
    let finished = made_by(&["spawn a Work", "close a Done"]);
    let write_old = |thread: &str, [text, history]: &[String; 2]| {
        let path = format!(".famfile/{thread}/subagents.md");
        project.write(&path, text);
        project.write(&format!(".famfile/{thread}/subagents.history.jsonl"), history);
        project.write(&format!(".famfile/{thread}/subagents.kept/a.1.md"), "The whole answer");
        project.write(&format!(".famfile/{thread}/subagents.kept/a.child.jsonl"), "{}");
        let file = File::options().write(true).open(project.root.join(path)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    write_old("working", &made_by(&["spawn a Work"]));
    let spared = project.files();
    let mut usual = Duration::ZERO;
    let mut kills = 0;
    for n in 0..18 {
        for thread in 0..30 {
            write_old(&format!("t{thread}"), &finished);
        }
        let began = Instant::now();
        kills += usize::from(!run_and_kill(&mut project.command(PRUNE), moment(usual / 2, n)));
        if moment(usual, n).is_none() {
            usual = began.elapsed();
        }
        project.ok(PRUNE).says("working");
        // A kill just after the last file has gone can leave that family's lock file and its marker.
        let mut left = project.files();
        left.retain(|name, _| !name.ends_with(".lock") && !name.ends_with(".pruning"));
        assert!(left == spared, "{n}: {:?}", left.keys());
    }
    assert!(kills > 0);
}
