//! What can be done at a place: lint's fixes, a person's choices, and ordinary ops on a row. Each is a set of edits.

use std::sync::Arc;

use super::buffer::{Buffer, Diagnostic, ParsedBuffer};
use super::choices::choices;
use super::completion::{NEW_BRIEF, free_id};
use super::spot::CursorPosition;
use crate::base::error::Result;
use crate::base::text::{count, shorten};
use crate::family::Child;
use crate::family::artifact::{NoFiles, candidate};
use crate::family::op::Op;
use crate::family::op::arguments::{Acceptance, Assignment, Closing, Fence, Outcome};
use crate::markdown::edit::{self, Edit};
use crate::markdown::read::status::State;
use crate::markdown::source::Span;
use crate::tidy::lint::finding::Finding;
use crate::tidy::lint::fix::fix;
use crate::tidy::lint::rules::TOO_LONG;
use crate::tidy::lint::violation::LintedFile;
use crate::tidy::lint::{LintInput, LintOptions};

/// Each fix reads the whole text back, so a large selection gets fixes for its first findings only. Fixing all has no such limit.
const MOST_FINDINGS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionKind {
    /// What `lint --fix` would do about one finding.
    Fix,
    /// One of several ways to fix a finding, between which a person must choose.
    Choice,
    /// All that `lint --fix` would do, short of folding.
    FixAll,
    /// An op on a row.
    Step,
}

#[derive(Debug)]
pub struct EditorAction<'a> {
    pub kind: ActionKind,
    pub title: String,
    pub diagnostic: Option<Diagnostic<'a>>,
    /// In order, and not overlapping.
    pub edits: Vec<Edit>,
}

impl Buffer {
    /// The actions of the kinds that are wanted, for the lines that `span` touches.
    pub fn actions(&self, span: Span, is_wanted: impl Fn(ActionKind) -> bool) -> Vec<EditorAction<'_>> {
        let Some(reading) = self.reading() else { return Vec::new() };
        let first = CursorPosition::at(&reading.family.document, span.start());
        let last = CursorPosition::at(&reading.family.document, span.end());
        let mut actions = Vec::new();
        if is_wanted(ActionKind::Fix) {
            let lines = first.line.number..=last.line.number;
            let here = reading
                .findings
                .iter()
                .filter(|finding| finding.place == LintedFile::File && lines.contains(&finding.line()));
            for finding in here.take(MOST_FINDINGS) {
                actions.extend(self.fixes_for(reading, finding));
            }
        }
        if is_wanted(ActionKind::Step)
            && let Some(row) = first.row()
        {
            actions.extend(self.steps(reading.family.child(row)));
        }
        if is_wanted(ActionKind::FixAll)
            && let Some(action) = self.fix_all(reading)
        {
            actions.push(action);
        }
        actions
    }

    /// The actions for one `finding`: its certain fix if it has one, and then the choices.
    fn fixes_for<'a>(&self, reading: &'a ParsedBuffer, finding: &Finding) -> Vec<EditorAction<'a>> {
        let action = |kind, title, edits| EditorAction {
            kind,
            title,
            diagnostic: Some(self.diagnostic(reading, finding)),
            edits,
        };
        let options = LintOptions::default();
        let input = LintInput::new(&reading.family, &options, Some(&reading.context), self.workspace.now());
        let mut actions = Vec::new();
        if let Some(edits) = finding.edits(&input) {
            actions.push(action(
                ActionKind::Fix,
                format!("Fix {}: {}", finding.rule(), shorten(finding.message(), 60)),
                edits,
            ));
        }
        for choice in choices(&reading.family, finding) {
            actions.push(action(ActionKind::Choice, choice.title, choice.edits));
        }
        actions
    }

    fn fix_all(&self, reading: &ParsedBuffer) -> Option<EditorAction<'_>> {
        if !reading.findings.iter().any(Finding::is_fixable) {
            return None;
        }
        let without_folding = LintOptions { allowed: vec![TOO_LONG.name], ..LintOptions::default() };
        let fixed = fix(&reading.family, &without_folding, Some(&reading.context), self.workspace.now());
        let edits = edit::between(self.text(), fixed.family.text());
        let title = format!("Fix all that is certain ({})", count(fixed.count, "finding"));
        (!edits.is_empty()).then_some(EditorAction {
            kind: ActionKind::FixAll,
            title,
            diagnostic: None,
            edits,
        })
    }

    /// The ops on `child` that their guards allow, and that need no change to the archive.
    fn steps(&self, child: Child<'_>) -> Vec<EditorAction<'_>> {
        let mut actions = Vec::new();
        for (title, op) in ops(child).unwrap_or_default() {
            if let Ok(after) = child.family.apply(&op, self.workspace.now())
                && Arc::ptr_eq(&after.archive, &child.family.archive)
            {
                actions.push(EditorAction {
                    kind: ActionKind::Step,
                    title,
                    diagnostic: None,
                    edits: edit::between(self.text(), after.text()),
                });
            }
        }
        actions
    }
}

/// The ops that a person may want on a row, each with its title.
fn ops(child: Child<'_>) -> Result<Vec<(String, Op)>> {
    let id = child.id();
    // The person is looking at the row, so they mean its present attempt and submission.
    let fence = Fence { attempt: Some(child.attempt()), epoch: Some(child.family.document.epoch()) };
    // An editor cannot ask for a result, so the row keeps the text that it has, or gets a word to type over.
    let close = |outcome, word: &str| -> Result<Op> {
        let result = child.result().unwrap_or(word.into()).parse()?;
        Ok(Op::Close(id.clone(), Closing { fence, ..Closing::new(outcome, result) }))
    };
    let mut ops = Vec::new();
    if child.state() == State::Allocated {
        ops.push((format!("Start `{id}`"), Op::Start(id.clone(), None)));
    }
    if child.state() == State::Submitted {
        let acceptance =
            Acceptance { fence, candidates: vec![candidate(child, &NoFiles)], ..Acceptance::default() };
        ops.push((format!("Accept `{id}`"), Op::Accept(vec![id.clone()], acceptance)));
    }
    if child.is_open() {
        ops.push((format!("Close `{id}`"), close(Outcome::Accepted, "Closed by hand")?));
        ops.push((format!("Close `{id}` as failed"), close(Outcome::Failed, "Failed")?));
    }
    let stem = if id.check_new().is_ok() { id.as_str() } else { "task" };
    let assignment = Assignment::new(free_id(child.family, stem), NEW_BRIEF.parse()?);
    ops.push((
        format!("Add a child under `{id}`"),
        Op::Spawn(Assignment { parent: Some(id.clone()), ..assignment }),
    ));
    Ok(ops)
}
