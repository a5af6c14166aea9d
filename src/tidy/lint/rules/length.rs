//! Lint rules that keep the file short, and that check the archive and the summary which folding leaves behind.
//!
//! Only closed rows are ever folded. So `too-long` is reported only if a fold would help, and `too-many-open` otherwise.

use crate::base::advice::Remedy;
use crate::family::fold::{self, FoldableRows, summary};
use crate::markdown::edit::splice;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::index::RowIndex;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::write::remove;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Severity, Violation};
use crate::tidy::lint::{ArchiveLeftOut, LintInput};

/// If the file has too many lines: a violation at the first line past the limit, and the limit.
fn past_the_limit(input: &LintInput<'_>) -> Option<(Violation, usize)> {
    let limit = fold::limit(input.document, input.options.max_lines)?;
    let line = fold::line_past(input.document.text(), limit)?;
    let lines = fold::line_count(input.document.text());
    Some((Violation::of_line(line, format!("the file has {lines} lines, over the limit of {limit}")), limit))
}

/// Whether to suggest folding a file that is over `limit`.
///
/// A fold must bring the file within the limit, or save a quarter of the limit. Any saving will do if the file would be too long
/// even without its open rows.
fn is_worth_a_fold(input: &LintInput<'_>, limit: usize) -> bool {
    *input.folding_helps.get_or_init(|| {
        let saving = FoldableRows::unasked(input.family, &[]).saving().unwrap_or(0);
        let excess = fold::line_count(input.document.text()) - limit;
        saving >= excess.min(limit.div_ceil(4)) || (saving > 0 && lines_without_open_rows(input) > limit)
    })
}

fn open_rows(input: &LintInput<'_>) -> Vec<RowIndex> {
    input.children().filter(|child| child.is_open()).map(|child| child.at).collect()
}

fn lines_without_open_rows(input: &LintInput<'_>) -> usize {
    fold::line_count(&splice(input.document.text(), remove::rows(input.document, &open_rows(input), &[])))
}

pub static TOO_LONG: Rule = Rule {
    name: "too-long",
    point: 6,
    severity: Severity::Error,
    finds: "A file over its limit, usually 80 lines, that folding would shorten, unless open rows keep it long and \
            a fold would save little. The fix folds; commit the archive too.",
    why: "An agent pays for every line each time it reads the file.",
    remedy: Remedy::run("run ", "fold", ""),
    example: Example {
        arguments: "--max-lines 20",
        ..Example::of(
            "| a | 09:00 | Audit | closed | Clean |\n\n## Children of a\n\n| id | spawned_at | brief | status | result_summary |\n|---|---|---|---|---|\n\
             | b | 09:01 | Scan | closed | Clean |\n\n## Children of b\n\n| id | spawned_at | brief | status | result_summary |\n|---|---|---|---|---|\n\
             | c | 09:02 | Fetch | closed | Fetched |\n",
            "| id | spawned_at | brief | status | result_summary |\n|----|------------|-------|--------|----------------|\n\n## Completed (summary)\n\n\
             3 closed, 0 closed-failed. Full rows: [subagents.archive.md](subagents.archive.md)\n\n\
             - c (closed): Fetch — Fetched\n- b (closed): Scan — Clean\n- a (closed): Audit — Clean\n",
        )
    },
    check: |input| {
        let Some((violation, _)) = past_the_limit(input).filter(|&(_, limit)| is_worth_a_fold(input, limit))
        else {
            return Vec::new();
        };
        vec![violation.with_fix_if(
            fold::is_automatic(input.document) && fold::check_archive(input.family).is_ok(),
            FixTarget::File,
        )]
    },
    fix: Some(|input, _| {
        let limit = fold::limit(input.document, input.options.max_lines).unwrap_or_default();
        let folded = FoldableRows::unasked(input.family, &[]).shorten(limit)?;
        Ok(folded.unwrap_or_else(|| input.family.clone()))
    }),
    ..Rule::WARNING
};

pub static TOO_MANY_OPEN: Rule = Rule {
    name: "too-many-open",
    point: 6,
    finds: "A file that folding would not help, with more open rows, or more other lines, than its limit.",
    why: "Open rows are never folded, so the file stays costly to read until they close.",
    remedy: Remedy::words("close what has finished, or raise the limit with `<!-- famfile: max-lines N -->`"),
    example: Example::of(
        "| a | 09:00 | Audit | open | (pending) |\n\n<!-- famfile: max-lines 5 -->\n",
        "| a | 09:00 | Audit | open | (pending) |\n\n<!-- famfile: max-lines 20 -->\n",
    ),
    check: |input| {
        let is_crowded = |limit| open_rows(input).len() > limit || lines_without_open_rows(input) > limit;
        match past_the_limit(input) {
            Some((violation, limit)) if !is_worth_a_fold(input, limit) && is_crowded(limit) => {
                vec![violation]
            }
            _ => Vec::new(),
        }
    },
    ..Rule::WARNING
};

pub static LONG_CELL: Rule = Rule {
    name: "long-cell",
    point: 6,
    finds: "A cell of over 240 characters.",
    why: "The table is an index. Long output belongs in a file that is read only when it is needed.",
    remedy: Remedy::words("save the text in a file, and give a summary with its path"),
    example: Example::of(
        "| a | 09:00 | Audit | closed | Went through all of the lock file and compared each package with the advisory list, then read the \
         changelogs of the four that matched, of which three are only used in tests and one is shipped but does not call the affected \
         function anywhere that could be found |\n",
        "| a | 09:00 | Audit | closed | Nothing exploitable; see reports/audit.md |\n",
    ),
    check: |input| {
        const LONGEST: usize = 240;
        // Lengths in bytes rule out most rows and cells cheaply, before any characters are counted.
        let long_rows = input
            .readable_children()
            .filter(|child| child.row.line().span.of(input.document.text()).len() > LONGEST);
        let violations = long_rows.filter_map(|child| {
            let long = input.document.cells(child.row).filter(|(_, cell)| cell.len() > LONGEST);
            let (column, length) = long
                .map(|(column, cell)| (column, unescape(cell).chars().count()))
                .find(|&(_, length)| length > LONGEST)?;
            Some(Violation::of_cell(
                child,
                column,
                format!("this cell has {length} characters, over the limit of {LONGEST}"),
            ))
        });
        violations.collect()
    },
    ..Rule::WARNING
};

/// A family file with a summary, and below it the archive that goes with it, for the examples.
const SUMMARY: &str = "| a | 09:00 | Audit | open | (pending) |\n\n## Completed (summary)\n\n\
                       1 closed, 0 closed-failed. Full rows: [subagents.archive.md](subagents.archive.md)\n\n- b (closed): Port — Ported\n";

const ARCHIVE: &[(&str, &str)] = &[(
    "subagents.archive.md",
    "# Sub-agent archive — Release\n\n| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n\
             | b | 2026-03-09 | Port | closed | Ported | |\n",
)];

pub static UNTRACKED_ARCHIVE: Rule = Rule {
    name: "untracked-archive",
    point: 6,
    severity: Severity::Error,
    finds: "An archive that git neither tracks nor ignores, beside a family that it tracks; or one whose staged version lacks rows that the staged family counts.",
    why: "The commit would leave it out, so other clones would lack the folded rows.",
    remedy: Remedy::words("add the archive with `git add`"),
    example: Example {
        beside: ARCHIVE,
        tracked: Some(["subagents.md", "subagents.archive.md"]),
        ..Example::of(SUMMARY, SUMMARY)
    },
    check: |input| {
        let name = &input.family.archive.name;
        let message = match input.context.and_then(|context| context.archive_left_out) {
            Some(ArchiveLeftOut::Untracked) => format!("git tracks this file, but not {name}"),
            Some(ArchiveLeftOut::Unstaged) => format!("this file is staged without the changes to {name}"),
            None => return Vec::new(),
        };
        let summary = input.document.summary.as_ref();
        vec![summary.map_or_else(
            || Violation::of_file(&message),
            |summary| Violation::of_line(summary.line, &message),
        )]
    },
    ..Rule::WARNING
};

pub static MISSING_ARCHIVE: Rule = Rule {
    name: "missing-archive",
    point: 6,
    finds: "A summary of folded rows with no archive beside the file.",
    why: "The folded rows cannot be shown, and ids that the summary does not name can be taken again. Often the archive was just not committed.",
    remedy: Remedy::words("restore the archive, or delete the summary if its rows are gone for good"),
    example: Example::of(SUMMARY, "| a | 09:00 | Audit | open | (pending) |\n"),
    check: |input| {
        let archive = &input.family.archive;
        let Some(summary) = &input.document.summary else { return Vec::new() };
        if summary.totals.sum() == 0 || archive.exists() || input.context.is_none() {
            return Vec::new();
        }
        vec![Violation::of_line(summary.line, format!("{} is missing", archive.name))]
    },
    ..Rule::WARNING
};

pub static ARCHIVE_MISMATCH: Rule = Rule {
    point: 6,
    finds: "An archive that lacks rows or failures which the summary counts, or a bullet that contradicts an archived status. \
            No fix or fold writes over it.",
    why: "The file was committed or restored without its archive, so rows are lost, and a failure may be among them.",
    example: Example {
        beside: ARCHIVE,
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n\n## Completed (summary)\n\n\
             5 closed, 0 closed-failed. Full rows: [subagents.archive.md](subagents.archive.md)\n\n- b (closed): Port — Ported\n",
            SUMMARY,
        )
    },
    check: |input| input.doubt_violations(DoubtCause::ArchiveMismatch),
    ..Rule::doubt(DoubtCause::ArchiveMismatch)
};

pub static STALE_SUMMARY: Rule = Rule {
    name: "stale-summary",
    point: 6,
    finds: "A summary whose totals or bullets lag behind the archive, as after a merge. The fix writes it anew.",
    why: "An agent that reads only the summary gets a wrong count, or misses a failure.",
    remedy: Remedy::run("run ", "lint", "--fix"),
    example: Example {
        beside: ARCHIVE,
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n\n## Completed (summary)\n\n\
             0 closed, 0 closed-failed. Full rows: [subagents.archive.md](subagents.archive.md)\n",
            SUMMARY,
        )
    },
    check: |input| {
        if !summary::is_stale(input.family) {
            return Vec::new();
        }
        let violation = match &input.document.summary {
            Some(summary) => Violation::of_line(summary.line, "the summary does not match the archive"),
            None => Violation::of_file("there is an archive but no summary of it"),
        };
        vec![violation.with_fix(FixTarget::File)]
    },
    fix: Some(|input, _| summary::refresh(input.family)),
    ..Rule::WARNING
};
