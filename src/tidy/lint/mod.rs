//! Lint: checks a family against the convention's checklist of eight points.
//!
//! Each `Rule` looks at one file and returns violations, which become the `Finding`s that users see. A rule can have a fix,
//! but only where the right edit is certain: a fix never deletes a person's text, guesses a status or changes a parent.

pub mod docs;
pub mod finding;
pub mod fix;
mod input;
pub mod rule;
pub mod rules;
pub mod violation;

use self::finding::Finding;
pub use self::input::{ArchiveLeftOut, FileContext, LintInput, LintOptions};
use crate::family::Family;
use crate::markdown::read::timestamp::Timestamp;

impl LintInput<'_> {
    /// Every finding, by file and line.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for rule in rules::ALL {
            findings.extend(
                rule.violations(self).into_iter().map(|violation| Finding::new(self, rule, violation)),
            );
        }
        findings.sort_by_key(|finding| (finding.place, finding.line(), finding.column()));
        findings
    }
}

impl Family {
    /// What `famfile lint` finds in the text, by line. Every doubt is among the errors.
    pub fn lint(&self) -> Vec<Finding> {
        LintInput::new(self, &LintOptions::default(), None, Timestamp::now()).findings()
    }
}
