//! A finding, with its range, enough of its line to show it, and the edits that mend it.

use std::ops::Range;
use std::sync::Arc;

use super::input::Input;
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
    pub(crate) place: LintedFile,
    /// What to underline, in the text of its place.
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
    pub(crate) fn new(input: &Input<'_>, rule: &'static Rule, violation: Violation) -> Self {
        const MARGIN: usize = 200;
        let text = match violation.place {
            LintedFile::File => input.document.text(),
            LintedFile::Archive => input.family.archive.document().map_or("", Document::text),
            LintedFile::Summary => input.options.summary.as_deref().unwrap_or_default(),
        };
        let at = violation.span.start().max(start_of_text(text));
        let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at])
            .map_or(start_of_text(text), |ending| ending + 1);
        let end = Line::at(text, at, 0).map_or(at, Line::end);
        let marked =
            Span::new(at, if violation.span.is_empty() { end } else { violation.span.end() }).trimmed(text);
        let from = text.ceil_char_boundary(marked.start().saturating_sub(MARGIN).max(start));
        let to = text.floor_char_boundary(end.min(marked.start() + 2 * MARGIN));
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
            column: text[start..marked.start()].chars().count() + 1,
            remedy: violation.remedy.unwrap_or_else(|| rule.remedy.into()),
            fix: violation.fix,
            is_conventional: violation.is_conventional,
        }
    }

    /// The edits of the family file that mend this finding alone. `input` is the one in which it was found.
    ///
    /// They are worked out when asked for, since a fix reads its own result back. There are none for a fix that needs the archive to change too.
    pub(crate) fn edits(&self, input: &Input<'_>) -> Option<Vec<Edit>> {
        let fixed = (self.rule.fix?)(input, &[self.fix?]).ok()?;
        Arc::ptr_eq(&fixed.archive, &input.family.archive)
            .then(|| edit::between(input.family.text(), fixed.text()))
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

    /// Whether `famfile lint --fix` mends it.
    pub fn is_fixable(&self) -> bool {
        self.fix.is_some()
    }
}
