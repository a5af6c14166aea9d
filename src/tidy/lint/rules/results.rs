//! Lint rules on a row's status and result: the status must be known, and the result must fit it.
//!
//! The one fix changes how a status is spelt, and never what it means. A rule's `point` is its place in
//! `lint --checklist`.

use super::rewrite::change;
use crate::base::advice::Remedy;
use crate::base::text::shorten;
use crate::family::Child;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::is_empty_or_dash;
use crate::markdown::read::marker::Marker;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::write::Changes;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Violation};

pub static UNKNOWN_STATUS: Rule = Rule {
    point: 3,
    finds: "A status that is misspelt, empty or missing.",
    why: "The child may be open. famfile suggests a word but never guesses one.",
    example: Example::of(
        "| a | 09:00 | Audit | oepn | (pending) |\n",
        "| a | 09:00 | Audit | open | (pending) |\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::UnknownStatus),
    ..Rule::doubt(DoubtCause::UnknownStatus)
};

pub static STATUS_SPELLING: Rule = Rule {
    name: "status-spelling",
    point: 3,
    finds: "A status that famfile understands but that is not one of the three words. The fix keeps a remark, and a finer state as a marker.",
    why: "An agent or a script that searches for `open` misses `In progress`.",
    remedy: Remedy::words("write open, closed or closed-failed"),
    example: Example::of(
        "| a | 09:00 | Audit | Partial | 2 of 3 |\n",
        "| a | 09:00 | Audit | closed-failed | (partial) 2 of 3 |\n",
    ),
    in_archives: true,
    check: |input| {
        let violation = |child: Child<'_>| {
            let message =
                format!("`{}` is read as `{}`", shorten(child.markdown(&Column::Status), 60), child.status());
            Violation::of_cell(child, &Column::Status, message).with_fix(FixTarget::Row(child.at))
        };
        input.readable_children().filter(|&child| has_another_spelling(child)).map(violation).collect()
    },
    fix: Some(|input, rows| {
        let replace = FixTarget::rows(rows).map(|at| (at, respelt(input.family.child(at)))).collect();
        change(input, Changes { replace, ..Changes::default() })
    }),
    ..Rule::WARNING
};

/// Whether the status is known, but is not written as `open`, `closed` or `closed-failed` with at most a remark after it.
fn has_another_spelling(child: Child<'_>) -> bool {
    let cell = child.markdown(&Column::Status);
    let status = child.status();
    let is_remark = |rest: &str| rest.is_empty() || rest.trim() == StatusCell::read(cell).remark;
    status != Status::Unknown && !cell.strip_prefix(status.name()).is_some_and(is_remark)
}

/// The row of `child` with its status as one of those three words. A remark stays behind the word, and a finer state such as
/// `partial` moves to the start of the result.
fn respelt(child: Child<'_>) -> Record {
    let mut record = child.record();
    // The standing is the state with its attempt. A marker such as `(partial)` holds it, and `result` is what follows that.
    let (standing, result) = child.document.standing(child.row);
    let cell = StatusCell::read(record.get(&Column::Status)).respelt();
    // The new word and the old remark may read as a different status. `set_status` then keeps the remark in a comment.
    if State::from_status_cell(&cell).status() == child.status() {
        record.set(Column::Status, cell);
    } else {
        record.set_status(child.status());
    }
    // The old word may have said more than the new one, as `partial` says more than `closed-failed`. A marker then says it.
    let (new_standing, _) = record.standing();
    if new_standing != standing {
        record.set(Column::Result, standing.cell(result));
    }
    record
}

pub static CLOSED_WITHOUT_RESULT: Rule = Rule {
    name: "closed-without-result",
    point: 4,
    finds: "A closed row whose result is empty or still `(pending)`.",
    why: "Closed means that the result was received. If it is not written down, it is lost at the next compaction.",
    remedy: Remedy::words("write the result in a line"),
    example: Example::of(
        "| a | 09:00 | Audit | closed | (pending) |\n",
        "| a | 09:00 | Audit | closed | Clean |\n",
    ),
    in_archives: true,
    check: |input| {
        let closed = input
            .readable_children()
            .filter(|child| child.status().is_closed() && child.has_column(&Column::Result));
        let bare = closed.filter(|child| is_empty_or_dash(input.document.standing(child.row).1));
        bare.map(|child| {
            Violation::of_cell(
                child,
                &Column::Result,
                format!("`{}` is closed and has no result", child.id()),
            )
        })
        .collect()
    },
    ..Rule::WARNING
};

pub static OPEN_WITH_RESULT: Rule = Rule {
    name: "open-with-result",
    point: 4,
    finds: "An open row with text in its result and no marker of an open state.",
    why: "The child may have finished, and only its status was not changed.",
    remedy: Remedy::words("close the row, or start the text with `(pending)` or `(submitted)`"),
    example: Example::of(
        "| a | 09:00 | Audit | open | Clean |\n",
        "| a | 09:00 | Audit | closed | Clean |\n",
    ),
    check: |input| {
        let has_result = |cell: &str| !is_empty_or_dash(cell) && !Marker::opens(cell);
        let open = input
            .readable_children()
            .filter(|child| child.is_open() && child.row.by_status.is_plain() && child.result().is_some());
        let finished = open.filter(|child| has_result(child.markdown(&Column::Result)));
        finished
            .map(|child| {
                Violation::of_cell(
                    child,
                    &Column::Result,
                    format!("`{}` is open but has a result", child.id()),
                )
            })
            .collect()
    },
    ..Rule::WARNING
};

pub static STALE_CHILD: Rule = Rule {
    name: "stale-child",
    point: 4,
    finds: "An open child whose last sign of life, such as its start or a progress note, is longer ago than `--stale-after`. Without that flag, lint does not depend on the clock.",
    why: "It may have died, or finished without anyone closing its row.",
    remedy: Remedy::words("find out what became of it"),
    example: Example {
        arguments: "--stale-after 30m",
        ..Example::of(
            "| a | 09:00 | Audit | open | (pending) |\n",
            "| a | 09:00 | Audit | closed-failed | Timed out |\n",
        )
    },
    check: |input| {
        let Some(limit) = input.options.stale_after else { return Vec::new() };
        let message = |child: Child<'_>| {
            format!(
                "`{}` has given no sign of life for over {}",
                child.id(),
                humantime::format_duration(limit)
            )
        };
        // For a text that is not on disk, only the row itself can tell.
        let is_stale = |child: &Child<'_>| match input.context {
            Some(context) => context.stale.contains(child.id()),
            None => child.is_stale(input.now, limit),
        };
        input
            .children()
            .filter(is_stale)
            .map(|child| Violation::of_cell(child, &Column::Spawned, message(child)))
            .collect()
    },
    ..Rule::WARNING
};
