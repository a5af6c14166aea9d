//! The text of a write: a line for each op, or a diff for a dry run.
//!
//! The last line ends in the number of open children, and in the verdict if the write closed the last one.

use super::{OpResult, WriteReport};
use crate::base::text::{count, shorten, some_of};
use crate::family::artifact::Artifact;
use crate::family::event::Action;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::render::stuck::add_stuck;
use crate::render::{Output, Render, Terminal};
use crate::view::row::RowView;

impl Render for WriteReport {
    fn render(&self, _: Terminal) -> Output {
        if let Some(diff) = &self.diff {
            return Output::text(diff.clone());
        }
        let mut output = Output::default();
        if let Some(filed) = &self.filed {
            output.line(format!("filed the last job as {filed}"));
        }
        match &self.new_text {
            Some(_) if self.is_batch => output.line(format!("created {}", self.path.display())),
            Some(text) => output.line(format!("created {}\n\n{text}", self.path.display())),
            None => {}
        }
        let folded = format!("folded {} into {}", count(self.folded, "row"), self.archive_name);
        let mut lines = result_lines(self);
        let mut line = match lines.pop() {
            Some(last) => last,
            None if self.is_batch => "nothing to do".to_owned(),
            None if self.folded > 0 => folded.clone(),
            None if self.changed => "nothing to fold; wrote the summary anew".to_owned(),
            None => "nothing to fold".to_owned(),
        };
        for line in lines {
            output.line(line);
        }
        line += &format!(" ({} open)", self.open);
        if !self.results.is_empty() && self.folded > 0 {
            line += &format!("; {folded}");
        }
        if !self.added_columns.is_empty() {
            let noun = if self.added_columns.len() == 1 { "column" } else { "columns" };
            line += &format!("; added the {noun} {}", some_of(&self.added_columns));
        }
        if self.is_at_cap {
            line += &format!("; ready, but held back by --max-running: {}", some_of(&self.ready));
        } else if !self.freed.is_empty() {
            line += &format!("; now ready: {}", some_of(&self.freed));
        }
        if let Some(phrase) = &self.closing_phrase {
            line += &format!("; {phrase}");
        }
        output.line(line);
        if let Some(stuck) = &self.stuck {
            add_stuck(&mut output, stuck);
        }
        output
    }
}

/// A line for each op, and for each row that `start --ready` has started.
fn result_lines(written: &WriteReport) -> Vec<String> {
    // The caller of a batch knows what it wrote, so results of one kind share a line, unless they hand out numbers.
    let shares_a_line = |one: &OpResult, next: &OpResult| {
        let is_quiet = !one.is_for_all && !next.is_for_all && !hands_out_numbers(&one.action);
        is_quiet && (&one.action, one.is_repeat) == (&next.action, next.is_repeat)
    };
    let mut lines = Vec::new();
    for results in written.results.chunk_by(shares_a_line) {
        match results {
            [applied] if assigns(applied) => {
                let rows = applied.rows.iter().zip(&applied.inputs);
                lines.extend(
                    rows.map(|(row, inputs)| {
                        assignment(applied, &after(applied, row), inputs, written.epoch)
                    }),
                );
            }
            [applied] => lines.push(sentence(applied, written)),
            [first, ..] => {
                let ids: Vec<_> = results.iter().flat_map(ids_of).collect();
                lines.push(format!("{} {}", verb(first), some_of(&ids)));
            }
            [] => {}
        }
    }
    lines
}

fn ids_of(applied: &OpResult) -> impl Iterator<Item = &Id> {
    applied.rows.iter().map(|row| &row.id).chain(&applied.rowless)
}

/// Whether the line for `action` gives the attempt and the epoch, which a worker must quote in its reports.
fn hands_out_numbers(action: &Action) -> bool {
    matches!(action, Action::Start | Action::Revise | Action::Retry | Action::Reconcile)
}

/// Whether the op begins attempts, so that its lines are assignments to hand to workers.
fn assigns(applied: &OpResult) -> bool {
    let starts_all = applied.action == Action::Start && applied.is_for_all;
    (starts_all || matches!(applied.action, Action::Retry | Action::Revise)) && !applied.rows.is_empty()
}

/// `row` as the op `applied` left it. A later line of a batch may have moved it on since.
fn after(applied: &OpResult, row: &RowView) -> RowView {
    let Some(step) = applied.steps.get(&row.id) else { return row.clone() };
    let result = step.detail("text").map(str::to_owned).or(row.result.clone());
    RowView { state: step.to, attempt: step.attempt, result, ..row.clone() }
}

/// The line that tells a worker all that it needs for the attempt that has just begun on `row`.
fn assignment(applied: &OpResult, row: &RowView, inputs: &[RowView], epoch: u32) -> String {
    let mut line =
        format!("{} {}: {} [attempt {}, epoch {epoch}]", verb(applied), row.id, row.brief, row.attempt);
    if applied.action != Action::Start
        && let Some(feedback) = &row.result
    {
        line += &format!("; feedback: {feedback}");
    }
    if let Some(role) = &row.role {
        line += &format!("; role {role}");
    }
    if !row.owns.is_empty() {
        line += &format!("; owns {}", row.owns.join(", "));
    }
    if let Some(reviewer) = &row.assigned_reviewer {
        line += &format!("; reviewer {reviewer}");
    }
    let input = |input: &RowView| {
        let path = input.artifact.as_deref().map(|cited| Artifact::parse(cited).path);
        format!(
            "{} ({})",
            input.id,
            path.unwrap_or_else(|| shorten(input.result.as_deref().unwrap_or_default(), 80))
        )
    };
    if !inputs.is_empty() {
        line += &format!("; inputs {}", inputs.iter().map(input).collect::<Vec<_>>().join(", "));
    }
    line
}

fn verb(applied: &OpResult) -> String {
    format!("{}{}", if applied.is_repeat { "already " } else { "" }, past_tense(&applied.action))
}

fn past_tense(action: &Action) -> &'static str {
    match action {
        Action::Init => "set up",
        Action::Spawn => "spawned",
        Action::Close => "closed",
        Action::Update => "updated",
        Action::Plan => "planned",
        Action::Start => "started",
        Action::Progress => "noted",
        Action::Submit => "submitted",
        Action::Accept => "accepted",
        Action::Revise => "revised",
        Action::Cancel => "cancelled",
        Action::Detach => "detached",
        Action::Lost => "lost",
        Action::Reconcile => "reconciled",
        Action::Retry => "retried",
        Action::Release => "released",
        Action::Dismiss => "dismissed",
        Action::Hook | Action::Merged | Action::Seen | Action::Other(_) => "recorded",
    }
}

/// The line for one op: what it did, to which rows, and the start of the first row's brief or result.
fn sentence(applied: &OpResult, written: &WriteReport) -> String {
    let verb = verb(applied);
    let Some(first) = applied.rows.first().map(|row| after(applied, row)) else {
        return match applied.action {
            Action::Init => format!("{verb} {}", written.path.display()),
            Action::Start if written.is_at_cap => "started none".to_owned(),
            Action::Start => "no planned row can start".to_owned(),
            Action::Dismiss => format!("{verb} {} and wrote no row", some_of(&applied.rowless)),
            _ => "no child is running".to_owned(),
        };
    };
    let ids: Vec<_> = ids_of(applied).collect();
    let mut sentence = format!("{verb} {}", some_of(&ids));
    match (&applied.action, first.percent) {
        (Action::Close | Action::Reconcile, _) if first.state != State::Accepted => {
            sentence += &format!(" as {}", first.state);
        }
        (Action::Dismiss, _) => {
            sentence.extend(first.redone_by.iter().map(|id| format!(" as redone by {id}")))
        }
        (Action::Progress, Some(percent)) => sentence += &format!(" at {percent}%"),
        _ => {}
    }
    let words = match applied.action {
        Action::Dismiss => None,
        Action::Accept if ids.len() > 1 => None,
        Action::Spawn | Action::Plan | Action::Update | Action::Start | Action::Detach | Action::Release => {
            Some(&first.brief)
        }
        _ => Some(first.result.as_ref().unwrap_or(&first.brief)),
    };
    if let Some(words) = words {
        sentence += &format!(": {}", shorten(words, 80));
    }
    match applied.action {
        _ if hands_out_numbers(&applied.action) => {
            sentence += &format!(" [attempt {}, epoch {}]", first.attempt, written.epoch);
        }
        Action::Lost if applied.is_for_all => sentence += &format!(" [epoch {}]", written.epoch),
        _ => {}
    }
    sentence
}
