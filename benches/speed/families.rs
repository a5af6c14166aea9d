//! The files that are timed.

pub const HEAD: &str = "# Sub-agent family — Bench\n\n**Parent (you)**: bench\n**Last updated**: 2026-03-10T09:30:00Z\n\n## Children\n\n";
pub const HEADER: &str = "| id | spawned_at | brief | status | result_summary |\n|----|------------|-------|--------|----------------|\n";

/// Every tenth row is open, unless `closed` says otherwise of it.
fn row(n: usize, closed: &dyn Fn(usize) -> bool) -> String {
    let ending = if n.is_multiple_of(10) && !closed(n) {
        "open | (pending)"
    } else {
        "closed | Ported; 14 tests pass"
    };
    format!("| task-{n} | 2026-03-10T09:00:00Z | Port module {n} to the new ledger | {ending} |\n")
}

pub fn wide(rows: usize, closed: &dyn Fn(usize) -> bool) -> String {
    [HEAD, HEADER].concat() + &(0..rows).map(|n| row(n, closed)).collect::<String>()
}

/// Rows with a word or two in each cell, which leave another linter the least to do.
pub fn short(rows: usize) -> String {
    let row = |n: usize| format!("| t{n} | 2026-03-10T09:00:00Z | Job t{n} | closed | fine |\n");
    [HEAD, HEADER].concat() + &(0..rows).map(row).collect::<String>()
}

/// The usual file, in which the rows that were open have failed.
pub fn with_failures(rows: usize) -> String {
    wide(rows, &|_| false).replace("open | (pending)", "closed-failed | The tests time out")
}

/// A batch that plans a chain of rows, each with a claim of its own.
pub fn plan(lines: usize) -> String {
    let line = |n: usize| format!("plan t{n} 'Port module {n}' --after t{} --owns src/m{n}\n", n - 1);
    "plan t0 'Map the ledger'\n".to_owned() + &(1..lines).map(line).collect::<String>()
}

/// Chains of 256, in which only the top tenth has open rows, so that most of each can be folded.
pub fn chains(rows: usize, closed: &dyn Fn(usize) -> bool) -> String {
    let row = |n: usize| row(n, &|n| n % 256 > 25 || closed(n));
    let tops: String = (0..rows).step_by(256).map(row).collect();
    let section = |n: usize| format!("\n## Children of task-{}\n\n{HEADER}{}", n - 1, row(n));
    [HEAD, HEADER, &tops].concat() + &(0..rows).filter(|n| n % 256 > 0).map(section).collect::<String>()
}

pub fn archive(rows: usize) -> String {
    let row = |n| {
        format!(
            "| old-{n} | 2026-03-09T09:00:00Z | Port module {n} to the old ledger | closed | Ported; 14 tests pass | |\n"
        )
    };
    "# Sub-agent archive — Bench\n\n| id | spawned_at | brief | status | result_summary | parent |\n|-|-|-|-|-|-|\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

/// Files of about `bytes` in which one thing is extreme, each with an open row `a`, and the worst exit code that a
/// command may have on each. Those with 2 are past a limit.
pub fn awkward(bytes: usize) -> Vec<(&'static str, String, i32)> {
    let with_result = |result: String| {
        format!("{HEAD}{HEADER}| a | | Work | open | (pending) |\n| b | | Work | closed | {result} |\n")
    };
    let columns = |cell: &dyn Fn(usize) -> String| (0..bytes / 24).map(cell).collect::<String>();
    let names = columns(&|n| format!(" c{n} |"));
    let rules = columns(&|_| "---|".into());
    let cells = columns(&|n| format!(" v{n} |"));
    vec![
        ("one long line", with_result("word ".repeat(bytes / 5)), 1),
        ("a cell of pipes", with_result("x|".repeat(bytes / 2)), 2),
        (
            "a cell of backticks",
            with_result((0..bytes / 52).map(|n| "`".repeat(n % 97 + 1) + " \\|").collect()),
            1,
        ),
        (
            "many columns",
            format!(
                "{HEAD}| id | brief | status | result |{names}\n|-|-|-|-|{rules}\n| a | Work | open | |\n| b | Work | closed | ok |{cells}\n"
            ),
            2,
        ),
        ("short lines", with_result("ok".into()) + "\n## Notes\n\n" + &"x\n".repeat(bytes / 2), 2),
    ]
}
