//! `lint --fix`: applies the rules' fixes, in a fixed order, until none has anything left to do.
//!
//! Each fix verifies its own result, and one that fails changes nothing.

use super::input::{FileContext, LintInput, LintOptions};
use super::rules::FIX_ORDER;
use super::violation::FixTarget;
use crate::family::Family;
use crate::family::warning::{SideTask, Warning};
use crate::markdown::read::timestamp::Timestamp;

pub struct Fixed {
    pub family: Family,
    /// How many findings were fixed.
    pub count: usize,
    pub warnings: Vec<Warning>,
}

/// `family` with every fix applied. A fix that fails gives a warning, and is tried again if another then changes the file.
pub fn fix(family: &Family, options: &LintOptions, context: Option<&FileContext>, now: Timestamp) -> Fixed {
    /// One fix can reveal a finding for another, so several passes are needed. This limit keeps two fixes from looping.
    const PASSES: usize = 8;
    let mut fixed = Fixed { family: family.clone(), count: 0, warnings: Vec::new() };
    for _ in 0..PASSES {
        let before = fixed.count;
        fixed.warnings.clear();
        for rule in FIX_ORDER {
            let input = LintInput::new(&fixed.family, options, context, now);
            let targets: Vec<FixTarget> =
                rule.violations(&input).into_iter().filter_map(|violation| violation.fix).collect();
            let Some(fix) = rule.fix else { continue };
            if targets.is_empty() {
                continue;
            }
            match fix(&input, &targets) {
                Ok(family) => {
                    fixed.family = family;
                    fixed.count += targets.len();
                }
                Err(error) => fixed.warnings.push(Warning::Failed(SideTask::Fix(rule.name), error)),
            }
        }
        if fixed.count == before {
            break;
        }
    }
    fixed
}
