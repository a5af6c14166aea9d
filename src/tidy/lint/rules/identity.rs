//! Lint rules on identity: each child must have exactly one row, and each piece of work one child.
//!
//! The only fix here removes a row, and only one that says nothing which its duplicate does not.

use std::collections::HashMap;

use super::rewrite::change;
use crate::base::advice::{Advice, Remedy};
use crate::family::claims::{Claims, Overlap};
use crate::family::verdict;
use crate::family::{Child, brief_key};
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::status::State;
use crate::markdown::write::Changes;
use crate::tidy::lint::LintInput;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Severity, Violation};

pub static DUPLICATE_ID: Rule = Rule {
    point: 3,
    finds: "One id on two live rows. The fix drops an identical row, or a bare `(pending)` row that is repeated below as closed \
            with the same brief. A folded row that shares its id with another child is only a warning.",
    why: "A result could be recorded against the wrong child.",
    example: Example::of(
        "| a | 09:00 | Audit | open | (pending) |\n| a | 09:00 | Audit | closed | Clean |\n",
        "| a | 09:00 | Audit | closed | Clean |\n",
    ),
    check: duplicate_ids,
    fix: Some(|input, rows| {
        change(input, Changes { remove: FixTarget::rows(rows).collect(), ..Changes::default() })
    }),
    ..Rule::doubt(DoubtCause::DuplicateId)
};

/// The doubts about two live rows with one id, and warnings for folded rows that share an id with another child.
fn duplicate_ids(input: &LintInput<'_>) -> Vec<Violation> {
    // A doubt is on the line of the second row.
    let redundant_row = |doubt: &Doubt| {
        if doubt.in_archive {
            return None;
        }
        let index = input.document.rows.binary_search_by_key(&doubt.line, |row| row.line().number).ok()?;
        let second = input.family.child(index);
        redundant(input.family.get(second.id())?, second)
    };
    let of_live = input.doubts(DoubtCause::DuplicateId).map(|doubt| {
        let surplus = redundant_row(doubt);
        Violation { fix: surplus.map(FixTarget::Row), ..Violation::from(doubt) }
    });
    let of_folded = input.family.namesakes().map(|child| Violation {
        severity: Some(Severity::Warning),
        remedy: Some(Advice::words("rename one of them")),
        ..Violation::of_cell(child, &Column::Id, format!("another child has the id `{}` too", child.id()))
    });
    of_live.chain(of_folded).collect()
}

/// The one of two rows that says nothing which the other does not.
fn redundant(first: Child<'_>, second: Child<'_>) -> Option<RowIndex> {
    if first.row.is_garbled || second.row.is_garbled {
        return None;
    }
    let old = first.record();
    let new = second.record();
    // An agent often appends a closed row, and forgets to remove the bare pending one above it.
    let is_superseded = old.standing() == (Standing::first(State::Running), "")
        && old.remark().is_empty()
        && second.status().is_closed()
        && old.parent == new.parent
        && first.brief() == second.brief()
        && old.cells.iter().all(|(column, cell)| Column::FIVE.contains(column) || new.get(column) == cell);
    if old == new { Some(second.at) } else { is_superseded.then_some(first.at) }
}

pub static MISSING_BRIEF: Rule = Rule {
    name: "missing-brief",
    point: 3,
    finds: "A row with an empty brief.",
    why: "After a context compaction, the brief is all that says what the child was for.",
    remedy: Remedy::words("say in a line what it was asked to do"),
    example: Example::of(
        "| a | 09:00 | | open | (pending) |\n",
        "| a | 09:00 | Audit | open | (pending) |\n",
    ),
    in_archives: true,
    check: |input| {
        let bare = input
            .readable_children()
            .filter(|child| child.has_column(&Column::Brief) && child.optional(&Column::Brief).is_none());
        bare.map(|child| Violation::of_cell(child, &Column::Brief, format!("`{}` has no brief", child.id())))
            .collect()
    },
    ..Rule::WARNING
};

pub static DUPLICATE_BRIEF: Rule = Rule {
    name: "duplicate-brief",
    point: 3,
    finds: "Two open siblings with the same brief, case and spacing aside.",
    why: "The same work may have been started twice.",
    remedy: Remedy::words("stop one of them, or say how they differ"),
    example: Example::of(
        "| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | audit | open | (pending) |\n",
        "| a | 09:00 | Audit web | open | (pending) |\n| b | 09:05 | Audit API | open | (pending) |\n",
    ),
    check: |input| {
        let mut first_with_brief = HashMap::with_capacity(input.document.rows.len());
        let mut violations = Vec::new();
        for child in input.readable_children().filter(|child| child.is_open()) {
            let Some(brief) = child.optional(&Column::Brief) else { continue };
            let first = *first_with_brief.entry((child.parent_id(), brief_key(&brief))).or_insert(child.id());
            if first != child.id() {
                let message = format!("`{}` has the same brief as `{first}`, which is open too", child.id());
                violations.push(Violation::of_cell(child, &Column::Brief, message));
            }
        }
        violations
    },
    ..Rule::WARNING
};

pub static OVERLAPPING_CLAIM: Rule = Rule {
    name: "overlapping-claim",
    point: 3,
    finds: "A claim in `owns` that overlaps one which an earlier row holds, as after a merge or a hand edit.",
    why: "Two children may be changing the same files.",
    remedy: Remedy::words("stop one of them, or narrow what it owns"),
    example: Example::of(
        "| id | spawned_at | brief | status | result_summary | owns |\n|---|---|---|---|---|---|\n\
         | a | 09:00 | Audit | open | (pending) | src |\n| b | 09:05 | Port | open | (pending) | src/db |\n",
        "| id | spawned_at | brief | status | result_summary | owns |\n|---|---|---|---|---|---|\n\
         | a | 09:00 | Audit | open | (pending) | src/ui |\n| b | 09:05 | Port | open | (pending) | src/db |\n",
    ),
    check: |input| {
        let violation = |Overlap { child, path, earlier }: Overlap<'_>| {
            let id = child.id();
            let holder = earlier.holder.id();
            let message =
                format!("`{id}` holds {path}, which overlaps the claim of `{holder}` on {}", earlier.path);
            Violation::of_cell(child, &Column::Owns, message)
        };
        Claims::of(input.family).overlaps().into_iter().map(violation).collect()
    },
    ..Rule::WARNING
};

pub static UNRECORDED_CHILD: Rule = Rule {
    point: 3,
    finds: "An id given to `--expect` that has no row, live or folded. With `--final`, also a queued report, and a thread \
            that is not closed where no family is named.",
    why: "The file cannot show a spawn that was never written down. Without `--expect`, this point of the checklist is not checked.",
    example: Example {
        arguments: "--expect a,b",
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n",
            "| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n",
        )
    },
    in_archives: false,
    check: |input| {
        let missing =
            verdict::unrecorded(input.family, input.options.expected.as_deref().unwrap_or_default());
        let mut violations: Vec<Violation> = missing.iter().map(Violation::from).collect();
        if input.options.is_final {
            violations.extend(input.doubt_violations(DoubtCause::UnrecordedChild));
        }
        violations
    },
    ..Rule::doubt(DoubtCause::UnrecordedChild)
};

pub static VANISHED_ROW: Rule = Rule {
    name: "vanished-row",
    point: 3,
    finds: "A child that the history shows as open, and whose row has left both files or gone back to an earlier ending or attempt. \
        It is an error under `--final`.",
    why: "An old copy that is written back, a `git stash` or a change of branch can drop a row while its child runs. \
          `check` then cannot tell. Lint only warns, so that a change of branch blocks no commit.",
    remedy: DoubtCause::VanishedRow.remedy(),
    example: Example {
        beside: &[(
            "subagents.history.jsonl",
            r#"{"at":"2026-03-10T09:05:00Z","id":"b","event":"spawn","from":null,"to":"running","attempt":1,"epoch":1}"#,
        )],
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n",
            "| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n",
        )
    },
    check: |input| input.witness_violations(DoubtCause::VanishedRow),
    ..Rule::WARNING
};

pub static STILL_RUNNING: Rule = Rule {
    name: DoubtCause::StillRunning.rule(),
    point: 4,
    finds: "A child that the host still lists as running, and whose row is closed or missing. It is an error under `--final`.",
    why: "`cancel` and `close` stop nothing, so the child may still be changing files. `check` cannot tell until it has ended.",
    remedy: DoubtCause::StillRunning.remedy(),
    example: Example {
        beside: &[("subagents.kept/listed.json", r#"{"a":"thread-7f"}"#)],
        ..Example::of(
            "| a | 09:00 | Audit | closed | Clean |\n",
            "| a | 09:00 | Audit | open | (pending) |\n",
        )
    },
    check: |input| input.witness_violations(DoubtCause::StillRunning),
    ..Rule::WARNING
};
