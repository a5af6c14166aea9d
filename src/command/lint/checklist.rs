//! The convention's eight-point checklist.

use strum::IntoStaticStr;

use super::run::{Run, SUMMARY_POINT};
use crate::tidy::lint::Options;

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    /// With the reason.
    NotChecked(&'static str),
}

impl serde::Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How the point numbered `point`, from 1, came out. It passes only if lint could have seen it fail.
pub fn outcome(point: usize, run: &Run, options: &Options) -> Outcome {
    if run.findings().any(|(_, finding)| finding.rule.point == point && finding.fails_its_point()) {
        return Outcome::Failed;
    }
    match point {
        _ if run.files.is_empty() || !run.errors.is_empty() => {
            Outcome::NotChecked("a family could not be read")
        }
        3 if options.expected.is_none() => Outcome::NotChecked("needs --expect"),
        SUMMARY_POINT if options.summary.is_none() => Outcome::NotChecked("needs --summary"),
        SUMMARY_POINT if run.files.iter().any(|file| !file.is_summary_checked) => {
            Outcome::NotChecked("a silenced rule, or a text without a path, hides a fault of the summary")
        }
        8 if !options.is_final => Outcome::NotChecked("needs --final"),
        8 if run.files.iter().any(|file| !file.is_closed) => {
            Outcome::NotChecked("a doubt or a silenced rule could hide an open child")
        }
        _ => Outcome::Passed,
    }
}
