//! What a lint rule is made of.

use super::input::Input;
pub use super::violation::LintedFile;
use super::violation::{FixTarget, Severity, Violation};
use crate::base::advice::Remedy;
use crate::base::error::Result;
use crate::family::Family;
use crate::markdown::read::doubt::Cause;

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

/// Mends the violations whose targets are given.
pub type Fix = fn(&Input<'_>, &[FixTarget]) -> Result<Family>;

/// A rule with its documentation, which feeds `--explain` and `docs/rules.md`.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// Its point of the checklist, from 1 to 8.
    pub point: usize,
    pub severity: Severity,
    pub finds: &'static str,
    pub why: &'static str,
    pub remedy: Remedy,
    pub example: Example,
    pub(crate) in_archives: bool,
    pub(crate) check: fn(&Input<'_>) -> Vec<Violation>,
    pub(crate) fix: Option<Fix>,
}

impl Rule {
    /// What a rule has unless it says otherwise.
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

    /// The start of the rule that reports the doubts of one cause.
    pub(crate) const fn doubt(cause: Cause) -> Self {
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
        Cause::ALL.iter().any(|cause| cause.rule() == self.name)
    }

    pub fn has_fix(&self) -> bool {
        self.fix.is_some()
    }

    /// What it finds, unless it is silenced.
    pub(super) fn violations(&self, input: &Input<'_>) -> Vec<Violation> {
        let mut violations = if input.is_silenced(self) { Vec::new() } else { (self.check)(input) };
        if violations.iter().any(|violation| violation.fix.is_some()) && !self.may_fix(input) {
            for violation in &mut violations {
                violation.fix = None;
            }
        }
        violations
    }

    /// Nothing is fixed while the file's very structure is in question. Only mending a doubt can give a file its first table.
    fn may_fix(&self, input: &Input<'_>) -> bool {
        input.document.check_writable().is_ok()
            && (self.is_doubt() || !input.document.has_doubt(Cause::MissingTable))
    }
}

impl Input<'_> {
    pub(crate) fn is_silenced(&self, rule: &Rule) -> bool {
        let is_allowed = self.options.allowed.contains(&rule.name)
            || self.document.settings.allowed.iter().any(|name| name == rule.name);
        (is_allowed && !rule.is_doubt()) || (!rule.in_archives && self.is_archive())
    }
}

/// A text that breaks a rule, and the same text mended. One that starts with a row or a header stands in a usual family.
#[derive(Debug)]
pub struct Example {
    pub before: &'static str,
    pub after: &'static str,
    /// The file that the text is.
    pub path: &'static str,
    /// What `famfile lint` must be given.
    pub arguments: &'static str,
    /// Other files that must exist.
    pub beside: &'static [(&'static str, &'static str)],
    /// For a rule about git: the files that it tracks before, and after.
    pub tracked: Option<[&'static str; 2]>,
}

impl Example {
    pub(crate) const fn of(before: &'static str, after: &'static str) -> Self {
        Self { before, after, path: "subagents.md", arguments: "", beside: &[], tracked: None }
    }
}
