//! Ten times as much of everything other than plain rows.

use serde_json::json;

use crate::families::{self, HEAD, HEADER};
use crate::work::{FAMFILE, Work, tenfold};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// As many planned rows as running ones, all of which overlap.
fn claims(count: usize) -> String {
    let row = |n: usize| match n % 2 {
        0 => format!("| r{n} | Port {n} | open | (pending) | src/m{n} |\n"),
        _ => format!("| p{n} | Tidy {n} | open | (allocated) | src |\n"),
    };
    format!("{HEAD}| id | brief | status | result_summary | owns |\n|-|-|-|-|-|\n{}", lines(count, row))
}

fn tables(count: usize) -> String {
    HEAD.to_owned()
        + &lines(count, |n| {
            format!("\n## Wave {n}\n\n{HEADER}| t{n} | 09:00 | Port {n} | open | (pending) |\n")
        })
}

/// A family with notes, of which every fiftieth from `first` on is reworded.
fn prose(count: usize, first: usize) -> String {
    let note = |n: usize| format!("Note {n} says {}.\n\n", if n % 50 == first { "more" } else { "little" });
    families::wide(10, &|_| false) + "\n## Notes\n\n" + &lines(count, note)
}

fn history(count: usize) -> String {
    let event = |n: usize| json!({"at": "2026-03-10T09:00:00Z", "id": "task-0", "event": "progress", "from": "running", "to": "running", "text": format!("step {n}")});
    lines(count, |n| format!("{}\n", event(n)))
}

fn listed_children(count: usize) -> String {
    let task = |n: usize| json!({"id": format!("task-{n}"), "type": "subagent", "status": "running", "description": format!("Port {n}")});
    json!({"hook_event_name": "Stop", "session_id": "s", "background_tasks": (0..count).map(task).collect::<Vec<_>>()}).to_string()
}

/// The hooks of a child that is resumed again and again.
fn resumptions() {
    let work = |count: usize| {
        let event = |name: &str| json!({"hook_event_name": name, "session_id": "s", "agent_id": "a", "last_assistant_message": "Part $n is ported"});
        let hook = |name: &str| {
            format!("echo \"{}\" | '{FAMFILE}' hook claude\n", event(name).to_string().replace('"', "\\\""))
        };
        let script =
            format!("for n in $(seq {count}); do\n{}{}done\n", hook("SubagentStart"), hook("SubagentStop"));
        let mut work = Work::new("sh", "script", &[("script", &script)]);
        work.made = crate::work::IMPORTED;
        work
    };
    tenfold("The hooks of a resumed child, 400 attempts against 40", [40, 400].map(work));
}

pub fn all() {
    let empty = || ("subagents.md", families::wide(0, &|_| false));
    let grow =
        |name: &str, words: &str, small: usize, files: &dyn Fn(usize) -> Vec<(&'static str, String)>| {
            let work = |count| {
                let files = files(count);
                Work::new(
                    FAMFILE,
                    words,
                    &files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>(),
                )
            };
            tenfold(&format!("{name}, {} against {small}", 10 * small), [small, 10 * small].map(work));
        };
    grow("`batch` that plans, lines", "batch", 1000, &|count| {
        vec![empty(), ("stdin", families::plan(count))]
    });
    let whole_life =
        |n: usize| format!("plan t{n} 'Port {n}' --owns src\nstart t{n}\nsubmit t{n} Done\naccept t{n}\n");
    grow("`batch` that runs rows to their end, lines", "batch", 1000, &|count| {
        vec![empty(), ("stdin", lines(count / 4, whole_life))]
    });
    let wave = |n: usize| format!("plan t{n} 'Port {n}'\nstart --ready\nclose t{n} Done\n");
    grow("`batch` of waves, lines", "batch", 990, &|count| vec![empty(), ("stdin", lines(count / 3, wave))]);
    for (shape, flags) in [
        ("a chain", (|n| format!("--after t{n}")) as fn(usize) -> String),
        ("one claim", |_| "--owns src".to_owned()),
    ] {
        grow(&format!("`batch` that plans {shape} and runs it in waves, lines"), "batch", 990, &|count| {
            let plan = lines(count / 3, |n| format!("plan t{} 'Port {n}' {}\n", n + 1, flags(n)));
            let waves = lines(count / 3, |n| format!("close t{n} Done\nstart --ready\n"));
            vec![empty(), ("stdin", format!("spawn t0 First --owns src\n{plan}{waves}"))]
        });
    }
    grow("A hook, braces in its payload", "hook claude", 1_500_000, &|count| {
        vec![(
            "stdin",
            json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "other": "}".repeat(count)})
                .to_string(),
        )]
    });
    resumptions();
    grow("A hook that adds rows, children", "hook claude", 300, &|count| {
        vec![(".famfile/s/subagents.md", empty().1), ("stdin", listed_children(count))]
    });
    for words in ["status", "tree", "start --ready"] {
        grow(&format!("`{words}`, claims"), words, 2000, &|count| vec![("subagents.md", claims(count))]);
    }
    for words in ["fmt", "close t0 ok"] {
        grow(&format!("`{words}`, tables"), words, 2000, &|count| vec![("subagents.md", tables(count))]);
    }
    grow("`merge`, paragraphs", "merge base subagents.md theirs", 2000, &|count| {
        vec![("base", prose(count, 50)), ("subagents.md", prose(count, 0)), ("theirs", prose(count, 25))]
    });
    for words in ["show task-0", "check"] {
        grow(&format!("`{words}`, lines of history"), words, 25_000, &|count| {
            vec![
                ("subagents.md", families::wide(10, &|_| false)),
                ("subagents.history.jsonl", history(count)),
            ]
        });
    }
}
