//! The two ways in which a lint fix edits a family. Each parses its result, and fails if the rows are not as intended.

use crate::base::error::Result;
use crate::family::Family;
use crate::markdown::edit::Edit;
use crate::markdown::write::verify::ExpectedRows;
use crate::markdown::write::{self, Changes};
use crate::tidy::lint::LintInput;

/// Applies `edits` to the text. They must not change the meaning of any row.
pub fn respell(input: &LintInput<'_>, edits: Vec<Edit>) -> Result<Family> {
    let edited = input.document.edited(edits)?;
    input.family.with_document(ExpectedRows::same_as(input.document).check(edited)?)
}

/// Applies `changes` to rows or fields. No other row may change.
pub fn change(input: &LintInput<'_>, changes: Changes) -> Result<Family> {
    input.family.with_document(write::apply(input.document, changes)?)
}
