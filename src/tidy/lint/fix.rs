//! Applies fixes until none is left.

use super::input::{Input, Options, Site};
use super::rules::FIX_ORDER;
use super::violation::FixTarget;
use crate::family::Family;
use crate::family::warning::{Task, Warning};
use crate::markdown::read::stamp::Stamp;

pub struct Fixed {
    pub family: Family,
    /// How many findings were mended.
    pub count: usize,
    pub warnings: Vec<Warning>,
}

/// Each fix verifies its own result. One that fails leaves its findings, and is tried again once another has changed the file.
pub fn fix(family: &Family, options: &Options, site: Option<&Site>, now: Stamp) -> Fixed {
    /// One fix can uncover another's work, but not without end.
    const PASSES: usize = 8;
    let mut fixed = Fixed { family: family.clone(), count: 0, warnings: Vec::new() };
    for _ in 0..PASSES {
        let before = fixed.count;
        fixed.warnings.clear();
        for rule in FIX_ORDER {
            let input = Input::new(&fixed.family, options, site, now);
            let targets: Vec<FixTarget> =
                rule.violations(&input).into_iter().filter_map(|violation| violation.fix).collect();
            let Some(fix) = rule.fix.filter(|_| !targets.is_empty()) else { continue };
            match fix(&input, &targets) {
                Ok(family) => {
                    fixed.family = family;
                    fixed.count += targets.len();
                }
                Err(error) => fixed.warnings.push(Warning::Failed(Task::Fix(rule.name), error)),
            }
        }
        if fixed.count == before {
            break;
        }
    }
    fixed
}
