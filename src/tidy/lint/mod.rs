//! Lint: findings under the convention's eight-point checklist, and the fixes that are certain.

pub mod docs;
pub mod finding;
pub mod fix;
mod input;
pub mod rule;
pub mod rules;
pub mod violation;

use self::finding::Finding;
pub use self::input::{Input, LeftOut, Options, Site};
use crate::family::Family;
use crate::markdown::read::stamp::Stamp;

impl Input<'_> {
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
        Input::new(self, &Options::default(), None, Stamp::now()).findings()
    }
}
