//! Lint rules for two moments: when an agent's context is compacted into a summary, and when its job ends.
//!
//! They report nothing unless `--summary` or `--final` is given.

use crate::base::advice::Remedy;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::signs::is_status;
use crate::markdown::syntax::cells;
use crate::markdown::syntax::line::{Line, lines};
use crate::markdown::syntax::visible::after_list_marker;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{LintedFile, Severity, Violation};

/// The example for a rule about summaries, in which `before` is the bad summary.
const fn of_summary(before: &'static str) -> Example {
    Example {
        path: "summary.txt",
        arguments: "--summary summary.txt",
        beside: &[(
            "subagents.md",
            "| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n",
        )],
        ..Example::of(before, "Sub-agents are tracked in subagents.md; a and b are open.\n")
    }
}

pub static SUMMARY_WITHOUT_PATH: Rule = Rule {
    name: "summary-without-path",
    point: 7,
    severity: Severity::Error,
    finds: "A summary, given to `--summary`, that cites neither the file's path from the project's root nor its full path.",
    why: "After the compaction the agent no longer knows that it has children.",
    remedy: Remedy::run("in the summary, put the output of ", "digest", ""),
    example: of_summary("Two sub-agents are at work.\n"),
    check: |input| {
        let (Some(summary), Some(context)) = (&input.options.summary, input.context) else {
            return Vec::new();
        };
        if summary.replace('\\', "/").contains(&context.citation) {
            return Vec::new();
        }
        vec![Violation {
            place: LintedFile::Summary,
            ..Violation::of_file(format!("the summary does not cite {}", context.citation))
        }]
    },
    ..Rule::WARNING
};

pub static SUMMARY_COPIES_TABLE: Rule = Rule {
    name: "summary-copies-table",
    point: 7,
    severity: Severity::Error,
    finds: "A summary, given to `--summary`, that holds two or more rows of the table.",
    why: "The copy costs tokens and goes stale, and the agent then has two truths.",
    remedy: Remedy::run("replace the rows with the output of ", "digest", ""),
    example: of_summary(
        "From subagents.md:\n| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n",
    ),
    check: |input| {
        let text = input.options.summary.as_deref().unwrap_or_default();
        // A line counts as a copied row if it has cells and a status, and either all five columns or a child's id.
        let is_row = |line: &Line| {
            let cells: Vec<&str> =
                cells::split(text, *line).iter().map(|cell| after_list_marker(cell.content(text))).collect();
            let names_a_child = || {
                cells.iter().filter_map(|cell| Id::from_cell(cell)).any(|id| input.family.get(&id).is_some())
            };
            cells.len() > 1
                && cells.iter().any(|cell| is_status(cell))
                && (cells.len() >= Column::FIVE.len() || names_a_child())
        };
        match lines(text).filter(is_row).collect::<Vec<_>>().as_slice() {
            rows @ [first, _, ..] => vec![Violation {
                place: LintedFile::Summary,
                ..Violation::of_line(*first, format!("the summary copies {} rows of the table", rows.len()))
            }],
            _ => Vec::new(),
        }
    },
    ..Rule::WARNING
};

pub static OPEN_CHILD: Rule = Rule {
    name: "open-child",
    point: 8,
    severity: Severity::Error,
    finds: "With `--final`, an open child that is not detached.",
    why: "The job is not done while a result is outstanding.",
    remedy: Remedy::words("wait for its result and close it"),
    example: Example {
        arguments: "--final",
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n",
            "| a | 09:00 | Audit | closed | Clean |\n",
        )
    },
    check: |input| {
        let open = if input.options.is_final { input.family.verdict().open } else { Vec::new() };
        open.into_iter()
            .map(|child| {
                Violation::of_cell(child, &Column::Status, format!("`{}` is still open", child.id()))
            })
            .collect()
    },
    ..Rule::WARNING
};
