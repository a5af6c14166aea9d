//! The lint rules, in one file for each topic, and the lists of them.
//!
//! A rule runs only if it is in `ALL`, and its fix only if it is in `FIX_ORDER` too.

mod cells;
mod damage;
mod ending;
mod head;
mod identity;
mod length;
mod place;
mod results;
mod rewrite;
mod structure;

pub(crate) use self::length::TOO_LONG;
pub(crate) use self::place::DUPLICATE_FAMILY;
use super::rule::Rule;
use crate::base::error::{Error, Result};
use crate::base::text::{closest, shorten};

/// Every rule, in the order of the checklist.
pub static ALL: &[&Rule] = &[
    &place::DUPLICATE_FAMILY,
    &place::MISPLACED_FILE,
    &head::MISSING_TABLE,
    &cells::MISSING_COLUMN,
    &head::MISSING_TITLE,
    &head::MISSING_FIELD,
    &cells::BAD_TIMESTAMP,
    &cells::EXTRA_CELLS,
    &cells::SHORT_ROW,
    &damage::UNREADABLE_ROW,
    &damage::CONFLICT_MARKER,
    &damage::UNCLOSED_BLOCK,
    &identity::DUPLICATE_ID,
    &results::UNKNOWN_STATUS,
    &results::STATUS_SPELLING,
    &identity::MISSING_BRIEF,
    &identity::DUPLICATE_BRIEF,
    &identity::OVERLAPPING_CLAIM,
    &structure::STRAY_ROW,
    &identity::UNRECORDED_CHILD,
    &identity::VANISHED_ROW,
    &identity::STILL_RUNNING,
    &results::CLOSED_WITHOUT_RESULT,
    &results::OPEN_WITH_RESULT,
    &results::STALE_CHILD,
    &structure::UNKNOWN_PARENT,
    &structure::PARENT_CYCLE,
    &structure::INPUT_CYCLE,
    &structure::OPEN_UNDER_CLOSED,
    &structure::UNRENDERED_SECTION,
    &length::TOO_LONG,
    &length::TOO_MANY_OPEN,
    &length::LONG_CELL,
    &length::UNTRACKED_ARCHIVE,
    &length::MISSING_ARCHIVE,
    &length::ARCHIVE_MISMATCH,
    &length::STALE_SUMMARY,
    &ending::SUMMARY_WITHOUT_PATH,
    &ending::SUMMARY_COPIES_TABLE,
    &ending::OPEN_CHILD,
];

/// The rules that have fixes, in the order in which those run. Whole lines are repaired first, then cells, then tables.
/// Folding comes last, because the other fixes change the file's length.
pub(super) static FIX_ORDER: &[&Rule] = &[
    &damage::UNREADABLE_ROW,
    &identity::DUPLICATE_ID,
    &cells::EXTRA_CELLS,
    &cells::SHORT_ROW,
    &cells::MISSING_COLUMN,
    &results::STATUS_SPELLING,
    &structure::STRAY_ROW,
    &structure::UNRENDERED_SECTION,
    &head::MISSING_TITLE,
    &head::MISSING_FIELD,
    &length::TOO_LONG,
    &length::STALE_SUMMARY,
];

/// The rule called `name`. The error suggests the closest name.
pub fn named(name: &str) -> Result<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
        let names = || ALL.iter().map(|rule| rule.name);
        let hint = closest(name, names()).map_or_else(
            || format!("the rules are {}", names().collect::<Vec<_>>().join(", ")),
            |guess| format!("did you mean `{guess}`?"),
        );
        Error::usage(format!("there is no rule `{}`", shorten(name, 40))).hint(hint)
    })
}
