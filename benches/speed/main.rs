//! Times whole processes in turn, in one run, and prints ratios of medians. `docs/performance.md` has the method.
//! Arguments pick parts by name: `floors`, `lint`, `overview`, `editor`, `mcp`, `dismiss`, `scale`, `growth`, `awkward`, `usage`, `transcripts`, `database`.

mod database;
mod editor;
mod families;
mod growth;
mod mcp;
mod transcripts;
mod work;

use std::process::Command;

use self::work::{FAMFILE, Work, floor, medians, ratio, tenfold};

fn floors() {
    let usual = families::wide(50, &|_| false);
    let archive = families::archive(10_000);
    let file = ("subagents.md", usual.as_str());
    // The write that makes a history or an archive also asks git whether the family is ignored. That is timed apart.
    let history = ("subagents.history.jsonl", "");
    let first = Work::new(FAMFILE, "close task-10 Ported", &[file]);
    assert!(
        Command::new("git").args(["init", "--quiet"]).current_dir(&first.folder).status().unwrap().success()
    );
    let hook = |event: &str, id: &str| {
        let answer = "Ported; 14 tests pass.\n".repeat(200);
        let payload = serde_json::json!({
            "hook_event_name": event, "session_id": "s", "agent_id": id, "agent_type": "scout", "last_assistant_message": answer,
        });
        Work::new(
            FAMFILE,
            "hook claude",
            &[(".famfile/s/subagents.md", &usual), ("stdin", &payload.to_string())],
        )
    };
    let read = Work::new(floor("read"), "-", &[file]);
    let write = Work::new(floor("write"), "-", &[file]);
    let check = Work::new(FAMFILE, "check", &[file]);
    let close = Work::new(FAMFILE, "close task-10 Ported", &[file, history]);
    let start = hook("SubagentStart", "task-new");
    let stop = hook("SubagentStop", "task-10");
    let spawn =
        Work::new(FAMFILE, "spawn task-new Work", &[file, history, ("subagents.archive.md", &archive)]);
    let failures = families::with_failures(50);
    let dismiss =
        Work::new(FAMFILE, "dismiss task-10 --reason Obsolete", &[("subagents.md", &failures), history]);
    let batch = Work::new(
        FAMFILE,
        "batch",
        &[("subagents.md", &families::wide(0, &|_| false)), history, ("stdin", &families::plan(100))],
    );
    let report = Work::new(FAMFILE, "report", &[file]);
    let [read_ms, check_ms, report_ms] = medians([&read, &check, &report], 1001);
    let [write_ms, close_ms, first_ms, start_ms, stop_ms, spawn_ms, dismiss_ms, batch_ms] =
        medians([&write, &close, &first, &start, &stop, &spawn, &dismiss, &batch], 501);
    ratio("`check`, against the read floor", check_ms, read_ms, "ms", 1.5);
    ratio("`report`, against the read floor", report_ms, read_ms, "ms", 2.0);
    ratio("`close`, against the write floor", close_ms, write_ms, "ms", 1.5);
    println!(
        "| A family's first write in a repository | {first_ms:.2} ms | {write_ms:.2} ms | {:.2} | |",
        first_ms / write_ms
    );
    ratio("A hook that writes a row", start_ms, write_ms, "ms", 2.0);
    ratio("A hook that writes a row and keeps its answer", stop_ms, write_ms, "ms", 2.0);
    ratio("`spawn` with 10,000 rows in the archive", spawn_ms, write_ms, "ms", 2.0);
    ratio("`dismiss`", dismiss_ms, write_ms, "ms", 1.5);
    ratio("A batch of 100 lines", batch_ms, write_ms, "ms", 3.0);
    ratio("Peak memory of `check`", check.megabytes(), 8.0, "MB", 1.0);
}

/// `count` copies of `text`, each for a thread of its own, under `root`.
fn threads(program: &str, words: &str, root: &str, count: usize, text: &dyn Fn(usize) -> String) -> Work {
    let file = |n| (format!("{root}t{n}/subagents.md"), text(n).replace(": bench", &format!(": t{n}")));
    let mut files: Vec<(String, String)> = (0..count).map(file).collect();
    // For a user who has hooks, each family's private folder must be looked for.
    files.push(("home/state/famfile/kept/other".to_owned(), String::new()));
    Work::new(
        program,
        words,
        &files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>(),
    )
}

fn lint() {
    if Command::new("rumdl").arg("--version").output().is_err() {
        return println!("| `lint` on 1,000 files | not run: `pip install rumdl` first | | | |");
    }
    for (rows, text) in [("usual", families::wide(50, &|_| false)), ("short", families::short(50))] {
        let work = |program, words| threads(program, words, "", 1000, &|_| text.clone());
        let [ours, theirs] = medians([&work(FAMFILE, "lint ."), &work("rumdl", "check --no-cache .")], 11);
        ratio(
            &format!("`lint` on 1,000 files of {rows} rows, against `rumdl check --no-cache`"),
            ours,
            theirs,
            "ms",
            0.3,
        );
    }
}

fn overview() {
    let paths: Vec<String> = (0..1000).map(|n| format!(".famfile/t{n}/subagents.md")).collect();
    for (name, every) in [("one in twenty", 20), ("all", 1)] {
        let text = |n: usize| families::wide(10, &|_| !n.is_multiple_of(every));
        let work = |program, words: &str| threads(program, words, ".famfile/", 1000, &text);
        let commands = ["ps", "check --all", "report --all"];
        let [ps, check, report] = commands.map(|words| work(FAMFILE, words));
        let [cat_ms, times @ ..] = medians([&work("cat", &paths.join(" ")), &ps, &check, &report], 31);
        for ((words, ms), target) in commands.into_iter().zip(times).zip([5.0, 3.0, 5.0]) {
            ratio(
                &format!("`{words}` on 1,000 families, {name} open, against `cat`"),
                ms,
                cat_ms,
                "ms",
                target,
            );
        }
    }
    let usual = |_| families::wide(10, &|_| false);
    for words in ["ps", "report --all"] {
        tenfold(
            &format!("`{words}`, 10,000 families against 1,000"),
            [1000, 10_000].map(|count| threads(FAMFILE, words, ".famfile/", count, &usual)),
        );
    }
}

/// `dismiss --older-than`, over one large family and over many.
fn dismissing() {
    const WORDS: &str = "dismiss --older-than 0s --reason Obsolete";
    let in_one = |rows| Work::new(FAMFILE, WORDS, &[("subagents.md", &families::with_failures(rows))]);
    tenfold("`dismiss --older-than`, 50,000 rows against 5,000", [5_000, 50_000].map(in_one));
    let in_many = |count| {
        let mut work = threads(FAMFILE, WORDS, ".famfile/", count, &|_| families::with_failures(10));
        work.made = crate::work::IMPORTED;
        work
    };
    tenfold("`dismiss --older-than`, 200 families against 20", [20, 200].map(in_many));
}

fn scale() {
    type Shape = fn(usize, &dyn Fn(usize) -> bool) -> String;
    for (shape, text) in [("wide", families::wide as Shape), ("in chains", families::chains)] {
        for words in ["lint", "list", "report", "fold", "fold --dry-run", "merge base subagents.md theirs"] {
            let work = |rows: usize| {
                // Each side closes rows of its own, all through the file, and one side adds some.
                let versions = [
                    text(rows, &|n| n % 30 == 0),
                    text(rows, &|_| false),
                    text(rows + rows / 50, &|n| n % 30 == 10),
                ];
                Work::new(
                    FAMFILE,
                    words,
                    &[("subagents.md", &versions[0]), ("base", &versions[1]), ("theirs", &versions[2])],
                )
            };
            tenfold(
                &format!("`{}` {shape}, 50,000 rows against 5,000", words.split(" base").next().unwrap()),
                [5_000, 50_000].map(work),
            );
        }
    }
}

fn awkward() {
    for ((shape, small, worst_code), (_, large, _)) in
        families::awkward(6_000_000).into_iter().zip(families::awkward(60_000_000))
    {
        for words in ["lint", "close a ok --max-lines 0"] {
            let [small_ms, large_ms] = medians(
                [&small, &large]
                    .map(|text| {
                        let mut work = Work::new(FAMFILE, words, &[("subagents.md", text)]);
                        work.worst_code = worst_code;
                        work
                    })
                    .each_ref(),
                1,
            );
            println!(
                "| `{}` on {shape}, 60 MB against 6 | {large_ms:.0} ms | {small_ms:.0} ms | {:.1} | |",
                words.split(' ').next().unwrap(),
                large_ms / small_ms
            );
        }
    }
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Work | Measured | Against | Ratio | At most |\n|---|---|---|---|---|");
    let parts = [
        ("floors", floors as fn()),
        ("lint", lint),
        ("overview", overview),
        ("editor", editor::diagnostics),
        ("mcp", mcp::calls),
        ("dismiss", dismissing),
        ("scale", scale),
        ("growth", growth::all),
        ("awkward", awkward),
        ("usage", transcripts::usage),
        ("transcripts", transcripts::all),
        ("database", database::import),
    ];
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            part();
        }
    }
}
