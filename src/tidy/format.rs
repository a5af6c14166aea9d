//! `famfile fmt`: rewrites every family table in the flat form, with no indentation and with its own header.
//!
//! Prose, the values of cells and each row's parent stay as they are.

use crate::base::error::Result;
use crate::family::Family;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::section::FileKind;
use crate::markdown::write::reflow::{self, Reflow, Style};

/// `family` with its tables formatted, and with a date for each time of day. Without a `style`, each table stays compact or
/// padded as it is. It fails if the file has a doubt, since moving lines could then change their meaning.
pub fn format(family: &Family, style: Option<Style>) -> Result<Family> {
    let flat = format_once(family, style)?;
    // A table that has lost its indentation takes in the lines with pipes below it, which then need formatting too.
    if flat.text() == family.text() { Ok(flat) } else { format_once(&flat, style) }
}

fn format_once(family: &Family, style: Option<Style>) -> Result<Family> {
    let document = &*family.document;
    let applies = |cause: DoubtCause| document.kind() == FileKind::Family || cause.holds_in_an_archive();
    if let Some(doubt) = family.live_doubts().iter().find(|doubt| applies(doubt.cause)) {
        return Err(doubt.to_error());
    }
    // First move the rows that are in no table into their parents' tables.
    let gathered = reflow::gather(document, document.strays().collect())?;
    let tables = (0..gathered.tables.len()).filter(|&table| !gathered.tables[table].is_stray);
    family.with_document(Reflow { style, dates_from: document.anchor() }.tables(&gathered, tables)?)
}
