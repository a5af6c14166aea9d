//! A finding: one violation of a rule, with all that is needed to show it to a user or in an editor.
//!
//! It owns an excerpt of its line, so it can be printed after the file's text is gone.

use std::ops::Range;
use std::sync::Arc;

use super::input::LintInput;
use super::rule::Rule;
pub use super::violation::Severity;
use super::violation::{FixTarget, LintedFile, Violation};
use crate::base::advice::Advice;
use crate::markdown::edit::{self, Edit};
use crate::markdown::read::Document;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::{Line, start_of_text};

/// Something that lint has found.
#[derive(Debug, Clone)]
pub struct Finding {
    pub(crate) rule: &'static Rule,
    /// The file that it is in.
    pub(crate) place: LintedFile,
    /// What to underline in that file.
    pub(crate) span: Span,
    pub(crate) message: String,
    /// The line, or the part of a long one that matters, and the range in it to underline.
    pub(crate) excerpt: (String, Range<usize>),
    severity: Severity,
    line: usize,
    column: usize,
    pub(crate) remedy: Advice,
    fix: Option<FixTarget>,
    is_conventional: bool,
}

impl Finding {
    /// Completes `violation`, which `rule` found in `input`, with its column, its excerpt and the rule's defaults.
    pub(crate) fn new(input: &LintInput<'_>, rule: &'static Rule, violation: Violation) -> Self {
        /// An excerpt has at most this many bytes before the underlined text begins, and twice as many from there on.
        const MARGIN: usize = 200;
        let text = match violation.place {
            LintedFile::File => input.document.text(),
            LintedFile::Archive => input.family.archive.document().map_or("", Document::text),
            LintedFile::Summary => input.options.summary.as_deref().unwrap_or_default(),
        };
        let offset = violation.span.start().max(start_of_text(text));
        let line_start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset])
            .map_or(start_of_text(text), |ending| ending + 1);
        let line_end = Line::at(text, offset, 0).map_or(offset, Line::end);
        // An empty span stands for the rest of its line.
        let marked_end = if violation.span.is_empty() { line_end } else { violation.span.end() };
        let marked = Span::new(offset, marked_end).trimmed(text);
        let from = text.ceil_char_boundary(marked.start().saturating_sub(MARGIN).max(line_start));
        let to = text.floor_char_boundary(line_end.min(marked.start() + 2 * MARGIN));
        Self {
            rule,
            place: violation.place,
            span: marked,
            message: violation.message,
            excerpt: (
                Span::new(from, to).of(text).to_owned(),
                marked.start() - from..marked.end().min(to) - from,
            ),
            severity: violation.severity.unwrap_or(rule.severity),
            line: violation.line,
            column: text[line_start..marked.start()].chars().count() + 1,
            remedy: violation.remedy.unwrap_or_else(|| rule.remedy.into()),
            fix: violation.fix,
            is_conventional: violation.is_conventional,
        }
    }

    /// The edits of the family file that fix this finding alone. `input` is the one in which it was found.
    ///
    /// They are computed only on request, since each fix parses its own result. `None` if the finding has no fix, or its fix
    /// changes the archive too.
    pub(crate) fn edits(&self, input: &LintInput<'_>) -> Option<Vec<Edit>> {
        let fix = self.rule.fix?;
        let fixed = fix(input, &[self.fix?]).ok()?;
        if !Arc::ptr_eq(&fixed.archive, &input.family.archive) {
            return None;
        }
        Some(edit::between(input.family.text(), fixed.text()))
    }

    /// Whether it keeps its rule's point of the checklist from passing.
    pub(crate) fn fails_its_point(&self) -> bool {
        !self.is_conventional
    }

    /// The rule's name.
    pub fn rule(&self) -> &'static str {
        self.rule.name
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether the line is one of the archive and not of the family file.
    pub fn in_archive(&self) -> bool {
        self.place == LintedFile::Archive
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> String {
        self.remedy.to_string()
    }

    /// Whether `famfile lint --fix` can fix it.
    pub fn is_fixable(&self) -> bool {
        self.fix.is_some()
    }
}
