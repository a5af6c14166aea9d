//! Merges the fields `Last updated` and `Epoch`. famfile writes them by itself, so they must never conflict.

use super::three::Three;
use crate::base::error::Result;
use crate::markdown::read::Document;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::write::{Draft, dates};

/// Writes the later `Last updated` and the higher `Epoch` into all three versions, so that those lines merge as unchanged.
///
/// A time of day in a row takes its date from `Last updated`. If that date would change, it is written into the row first.
pub fn align_fields(documents: Three<&Document>) -> Result<Three<Document>> {
    let sides = [documents.theirs, documents.ours];
    let latest = sides.into_iter().max_by_key(|document| document.last_updated());
    let stamp = latest
        .and_then(|document| Some(document.fields.get(FieldLabel::LastUpdated)?.value.of(document.text())));
    // The first epoch is the default, and needs no field.
    let epoch = sides.into_iter().map(Document::epoch).max().filter(|&epoch| epoch > 1);
    let mut drafts = documents.map(Draft::new);
    // Give every time in the base its date. A side that has only added the same date then counts as unchanged.
    drafts.base.step(|document| dates::add_dates(document, None))?;
    let align = |mut draft: Draft<'_>| {
        let old_stamp = draft.document().fields.get(FieldLabel::LastUpdated);
        if let Some((stamp, old)) = stamp.zip(old_stamp)
            && old.value.of(draft.document().text()) != stamp
        {
            draft.set_field(FieldLabel::LastUpdated, stamp)?;
        }
        if let Some(epoch) = epoch
            && !draft.document().is_blank()
        {
            draft.set_field(FieldLabel::Epoch, &epoch.to_string())?;
        }
        draft.finish()
    };
    drafts.map(align).transpose()
}
