//! Works out which of the eight points of the convention's checklist a run of lint has passed.
//!
//! A point passes only if lint had what it needs to see it fail. Otherwise it is not checked, with the reason.

use strum::IntoStaticStr;

use super::run::{LintRun, SUMMARY_POINT};
use crate::tidy::lint::LintOptions;

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum PointOutcome {
    Passed,
    Failed,
    /// With the reason.
    NotChecked(&'static str),
}

impl serde::Serialize for PointOutcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl PointOutcome {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How the point numbered `point`, from 1, came out. It passes only if lint could have seen it fail.
pub fn outcome(point: usize, run: &LintRun, options: &LintOptions) -> PointOutcome {
    if run.findings().any(|(_, finding)| finding.rule.point == point && finding.fails_its_point()) {
        return PointOutcome::Failed;
    }
    match point {
        _ if run.files.is_empty() || !run.errors.is_empty() => {
            PointOutcome::NotChecked("a family could not be read")
        }
        3 if options.expected.is_none() => PointOutcome::NotChecked("needs --expect"),
        SUMMARY_POINT if options.summary.is_none() => PointOutcome::NotChecked("needs --summary"),
        SUMMARY_POINT if run.files.iter().any(|file| !file.is_summary_checked) => PointOutcome::NotChecked(
            "a silenced rule, or a text without a path, hides an error in the summary",
        ),
        8 if !options.is_final => PointOutcome::NotChecked("needs --final"),
        8 if run.files.iter().any(|file| !file.is_closed) => {
            PointOutcome::NotChecked("a doubt or a silenced rule could hide an open child")
        }
        _ => PointOutcome::Passed,
    }
}
