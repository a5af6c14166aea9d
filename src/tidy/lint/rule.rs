//! The type of a lint rule: its check, its optional fix, and its documentation.
//!
//! A rule that reports a *doubt*, which is anything that could hide an open child, can never be turned off.

use super::input::LintInput;
pub use super::violation::LintedFile;
use super::violation::{FixTarget, Severity, Violation};
use crate::base::advice::Remedy;
use crate::base::error::Result;
use crate::family::Family;
use crate::markdown::read::doubt::DoubtCause;

/// The convention's checklist. Each rule belongs to one point.
pub const POINTS: [&str; 8] = [
    "One predictable path",
    "The full table shape",
    "Every spawn has a row",
    "Every completion is recorded",
    "Grandchildren stand under their parent",
    "The file is short",
    "A compaction summary cites the path",
    "The fan-out ends with all closed",
];

/// Gives the family with the violations at the given targets fixed.
pub type Fix = fn(&LintInput<'_>, &[FixTarget]) -> Result<Family>;

/// A rule with its documentation, which feeds `--explain` and `docs/rules.md`.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// Its point of the checklist, from 1 to 8.
    pub point: usize,
    pub severity: Severity,
    /// For the documentation: what the rule finds, and why that matters.
    pub finds: &'static str,
    pub why: &'static str,
    pub remedy: Remedy,
    pub example: Example,
    /// Whether it also applies to an archive.
    pub(crate) in_archives: bool,
    pub(crate) check: fn(&LintInput<'_>) -> Vec<Violation>,
    pub(crate) fix: Option<Fix>,
}

impl Rule {
    /// The default values of a rule's fields, for use as `..Rule::WARNING`.
    pub(crate) const WARNING: Self = Self {
        name: "",
        point: 0,
        severity: Severity::Warning,
        finds: "",
        why: "",
        remedy: Remedy::words(""),
        example: Example::of("", ""),
        in_archives: false,
        check: |_| Vec::new(),
        fix: None,
    };

    /// The default values for the rule that reports the doubts with `cause`.
    pub(crate) const fn doubt(cause: DoubtCause) -> Self {
        Self {
            name: cause.rule(),
            severity: Severity::Error,
            remedy: cause.remedy(),
            in_archives: true,
            ..Self::WARNING
        }
    }

    /// Whether it reports doubts, which nothing silences.
    pub fn is_doubt(&self) -> bool {
        DoubtCause::ALL.iter().any(|cause| cause.rule() == self.name)
    }

    pub fn has_fix(&self) -> bool {
        self.fix.is_some()
    }

    /// Runs the rule's check on `input`, unless the rule is turned off there.
    pub(super) fn violations(&self, input: &LintInput<'_>) -> Vec<Violation> {
        let mut violations = if input.is_silenced(self) { Vec::new() } else { (self.check)(input) };
        if violations.iter().any(|violation| violation.fix.is_some()) && !self.may_fix(input) {
            for violation in &mut violations {
                violation.fix = None;
            }
        }
        violations
    }

    /// Whether the fix may run. None may while the file cannot safely be written, as when it has conflict markers.
    /// In a file with no table only the fixes of doubts may, since they can recover one.
    fn may_fix(&self, input: &LintInput<'_>) -> bool {
        input.document.check_writable().is_ok()
            && (self.is_doubt() || !input.document.has_doubt(DoubtCause::MissingTable))
    }
}

impl LintInput<'_> {
    /// Whether `rule` is turned off by an option or by a comment in the file, or does not apply to this kind of file.
    pub(crate) fn is_silenced(&self, rule: &Rule) -> bool {
        let is_allowed = self.options.allowed.contains(&rule.name)
            || self.document.settings.allowed.iter().any(|name| name == rule.name);
        (is_allowed && !rule.is_doubt()) || (!rule.in_archives && self.is_archive())
    }
}

/// A text that breaks a rule, and the same text fixed. Each example runs as a test.
///
/// If a text starts with a row or a table's header, the test puts an ordinary family file around it.
#[derive(Debug)]
pub struct Example {
    pub before: &'static str,
    pub after: &'static str,
    /// The name of the file that holds the text.
    pub path: &'static str,
    /// What `famfile lint` must be given.
    pub arguments: &'static str,
    /// Other files that must exist, each with its text.
    pub beside: &'static [(&'static str, &'static str)],
    /// For a rule about git: the files that it tracks before, and after.
    pub tracked: Option<[&'static str; 2]>,
}

impl Example {
    pub(crate) const fn of(before: &'static str, after: &'static str) -> Self {
        Self { before, after, path: "subagents.md", arguments: "", beside: &[], tracked: None }
    }
}
