//! Receipts and `import`, on transcripts in the form of Claude Code's.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::families;
use crate::work::{FAMFILE, IMPORTED, Work, floor, medians, ratio, tenfold};

const MB: usize = 1_000_000;
const SESSIONS: &str = "home/.claude/projects/p";
const LOAD_EACH_LINE: &str = "import json, pathlib
for path in pathlib.Path('home').rglob('*.jsonl'):
    for line in path.open('rb'):
        json.loads(line)
";

/// Writes a transcript of about `bytes`. Each step is a reply with a call, and a result of about 2 KB, which the host writes twice.
fn write_transcript(path: &Path, folder: &Path, bytes: usize) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut written = 0;
    let output = "    let total = rows.iter().map(|row| row.cost(\"eur\")).sum::<u64>();\n".repeat(30);
    let usage = json!({"input_tokens": 12, "output_tokens": 340, "cache_read_input_tokens": 56_000, "cache_creation_input_tokens": 780});
    let line = |kind: &str, step: usize, message| {
        json!({"parentUuid": format!("{step:036}"), "isSidechain": false, "cwd": folder, "version": "2.1.358", "gitBranch": "main",
            "type": kind, "message": message, "uuid": format!("{kind}{step:030}"), "timestamp": "2026-03-10T09:00:00.000Z"})
    };
    writeln!(file, "{}", line("user", 0, json!({"content": "Port the importer"}))).unwrap();
    for step in 1.. {
        let id = format!("toolu_{step:024}");
        let source = folder.join(format!("src/{}.rs", step % 40));
        let (tool, input) = match step % 3 {
            0 => ("Bash", json!({"command": "cargo test --quiet"})),
            1 => ("Read", json!({"file_path": source})),
            _ => (
                "Edit",
                json!({"file_path": source, "old_string": &output[..200], "new_string": &output[..300]}),
            ),
        };
        let call = json!({"id": id, "model": "m", "content": [{"type": "tool_use", "id": id, "name": tool, "input": input}], "usage": usage});
        let mut result = line(
            "user",
            step,
            json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": output}]}),
        );
        result["toolUseResult"] = json!({"stdout": output});
        let text = format!("{}\n{result}\n", line("assistant", step, call));
        file.write_all(text.as_bytes()).unwrap();
        written += text.len();
        if written >= bytes {
            break;
        }
    }
    let answer = json!({"content": [{"type": "text", "text": "Ported"}], "stop_reason": "end_turn"});
    writeln!(file, "{}", line("assistant", 0, answer)).unwrap();
    file.into_inner().unwrap().sync_all().unwrap();
}

fn append(path: &Path, line: &Value) {
    writeln!(File::options().append(true).open(path).unwrap(), "{line}").unwrap();
}

fn hook(bytes: usize) -> Work {
    let payload = json!({"hook_event_name": "SubagentStop", "session_id": "s", "agent_id": "task-new", "agent_type": "scout",
        "last_assistant_message": "Ported", "transcript_path": "s.jsonl", "agent_transcript_path": "s/subagents/agent-task-new.jsonl"});
    let family = families::wide(50, &|_| false);
    let mut work = Work::new(
        FAMFILE,
        "hook claude",
        &[
            (".famfile/s/subagents.md", &family),
            ("s/subagents/agent-task-new.meta.json", r#"{"description": "Port it"}"#),
            ("stdin", &payload.to_string()),
        ],
    );
    // With the last run's bookmark, the hook would read nothing.
    work.made = &["home/state"];
    write_transcript(&work.folder.path().join("s/subagents/agent-task-new.jsonl"), work.folder.path(), bytes);
    work
}

/// `count` sessions, each with a root of `bytes` and four children of half as much. They ran in `folder`, or else in the work's own.
fn with_sessions(mut work: Work, count: usize, bytes: usize, folder: Option<&Path>) -> Work {
    let own = work.folder.path().canonicalize().unwrap();
    let sessions = work.folder.path().join(SESSIONS);
    for session in 0..count {
        let root = sessions.join(format!("s{session}.jsonl"));
        write_transcript(&root, folder.unwrap_or(&own), bytes);
        for child in 0..4 {
            let record = json!({"agentId": format!("a{session}x{child}"), "status": "completed"});
            let block = json!({"type": "tool_result", "tool_use_id": format!("s{session}c{child}")});
            append(&root, &json!({"type": "user", "message": {"content": [block]}, "toolUseResult": record}));
            let path = sessions.join(format!("s{session}/subagents/agent-a{session}x{child}.jsonl"));
            write_transcript(&path, folder.unwrap_or(&own), bytes / 2);
            fs::write(
                path.with_extension("meta.json"),
                json!({"description": format!("Port part {child}")}).to_string(),
            )
            .unwrap();
        }
    }
    work.worst_code = 0;
    work
}

/// `famfile WORDS` on the event `event`, in a conversation whose 20 forks are at work. Its own transcript has `parent_bytes`, and
/// `old_sessions` others lie beside it.
fn in_conversation(words: &str, event: &str, parent_bytes: usize, old_sessions: usize) -> Work {
    let payload = |event: &str, fork: usize| {
        json!({"hook_event_name": event, "session_id": "s", "transcript_path": format!("{SESSIONS}/s.jsonl"),
            "agent_id": (event != "Stop").then(|| format!("fork{fork}")), "agent_type": "fork", "last_assistant_message": "Ported"})
    };
    let work = Work::new(FAMFILE, words, &[("stdin", &payload(event, 0).to_string())]);
    let folder = work.folder.path().canonicalize().unwrap();
    let sessions = folder.join(SESSIONS);
    write_transcript(&sessions.join("s.jsonl"), &folder, parent_bytes);
    for old in 0..old_sessions {
        fs::create_dir_all(sessions.join(format!("old{old}/subagents"))).unwrap();
        fs::write(sessions.join(format!("old{old}.jsonl")), "").unwrap();
    }
    for fork in 0..20 {
        let path = sessions.join(format!("s/subagents/agent-fork{fork}.jsonl"));
        // It begins with the same lines as its parent.
        write_transcript(&path, &folder, MB / 20);
        append(
            &path,
            &json!({"type": "user", "uuid": format!("own{fork}"), "message": {"content": "Port one part"}}),
        );
        let meta = json!({"description": format!("Port part {fork}"), "isFork": true, "toolUseId": format!("call{fork}")});
        fs::write(path.with_extension("meta.json"), meta.to_string()).unwrap();
        work.prepare("hook claude", &payload("SubagentStart", fork).to_string());
    }
    work
}

/// What a long past and a long conversation add to the commands that run all the time.
fn beside_a_large_past() {
    for (words, event) in [
        ("ps --line", ""),
        ("hook claude", "Stop"),
        ("hook claude", "SubagentStart"),
        ("hook claude", "SubagentStop"),
    ] {
        let works = [(MB / 10, 0), (MB / 10, 3000), (200 * MB, 0)]
            .map(|(bytes, old)| in_conversation(words, event, bytes, old));
        let [plain_ms, many_ms, long_ms] = medians(works.each_ref(), 51);
        let name = if event.is_empty() { format!("`{words}`") } else { format!("The hook `{event}`") };
        ratio(&format!("{name} beside 3,000 old sessions, against none"), many_ms, plain_ms, "ms", 2.0);
        ratio(
            &format!("{name} with a parent of 200 MB and 20 forks, against 100 KB"),
            long_ms,
            plain_ms,
            "ms",
            2.0,
        );
    }
}

/// The commands that read each child's receipt.
pub fn usage() {
    let work = |words| {
        let work = with_sessions(Work::new(FAMFILE, words, &[]), 1000, MB / 200, None);
        work.prepare("import claude", "");
        work
    };
    let [usage_ms, report_ms, ps_ms] = medians([&work("usage"), &work("report --all"), &work("ps --all")], 9);
    ratio("`usage` on 1,000 imported sessions, against `ps --all`", usage_ms, ps_ms, "ms", 2.0);
    ratio("`report --all` on those, against `ps --all`", report_ms, ps_ms, "ms", 2.0);
}

pub fn all() {
    beside_a_large_past();
    let write = Work::new(floor("write"), "-", &[("subagents.md", &families::wide(50, &|_| false))]);
    let small = hook(MB);
    let [write_ms, hook_ms] = medians([&write, &small], 301);
    assert!(small.folder.path().join(".famfile/s/subagents.kept/task-new.receipt.jsonl").exists());
    ratio("A hook that keeps the receipt of 1 MB, against the write floor", hook_ms, write_ms, "ms", 3.0);
    let huge = hook(500 * MB);
    ratio("The same of 500 MB, against the hook's time limit", medians([&huge], 3)[0], 10_000.0, "ms", 1.0);
    ratio("Its peak memory", huge.megabytes(), 100.0, "MB", 1.0);
    drop(huge);

    let import = |count, made, folder| {
        let mut work = with_sessions(Work::new(FAMFILE, "import claude", &[]), count, MB, folder);
        work.made = made;
        work
    };
    let first = import(100, IMPORTED, None);
    let again = import(100, &[], None);
    let foreign = import(100, &[], Some(Path::new("/elsewhere")));
    let python =
        with_sessions(Work::new("python3", "load.py", &[("load.py", LOAD_EACH_LINE)]), 100, MB, None);
    let [first_ms, again_ms, foreign_ms, python_ms] = medians([&first, &again, &foreign, &python], 5);
    assert!(first.folder.path().join(".famfile/s99/subagents.kept/a99x3.receipt.jsonl").exists());
    ratio("`import` of 100 sessions of 3 MB, against Python's `json.loads`", first_ms, python_ms, "ms", 0.5);
    ratio("Its peak memory", first.megabytes(), 100.0, "MB", 1.0);
    ratio("The same with nothing new, against the first", again_ms, first_ms, "ms", 0.05);
    ratio("The same of another project's sessions, against the first", foreign_ms, first_ms, "ms", 0.05);
    drop((again, foreign, python));
    tenfold("`import`, 100 sessions against 10", [import(10, IMPORTED, None), first]);
}
