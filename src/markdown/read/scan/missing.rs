//! Raises the doubt for a file that has no family table, and works out the likeliest reason.
//!
//! The reason also decides whether the file is someone else's document, which famfile must not write.

use super::state::Scanner;
use crate::markdown::read::NoTableReason;
use crate::markdown::read::column::Columns;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::fields::{FieldLabel, Fields};
use crate::markdown::read::section::FileTitle;
use crate::markdown::syntax::cells;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::{Line, lines};

/// A line of more bytes than this is no header.
const LONGEST_HEADER: usize = 1 << 16;

impl Scanner<'_> {
    /// Adds the doubt to the document. It points at a fence or a header if one of those is the cause.
    pub(super) fn doubt_missing_table(&mut self) {
        let text = self.text;
        let fence = self.fences.iter().find(|(_, body)| shows_a_family(body.of(text)));
        let (no_table_reason, doubt) = if let Some(&(opener, _)) = fence {
            let doubt = Doubt::new(
                DoubtCause::MissingTable,
                opener,
                "the family stands inside this code fence, so it is only a sample",
            );
            (
                NoTableReason::Fenced,
                doubt.with_remedy("take the fence away, or put `<!-- famfile: not children -->` above it"),
            )
        } else if let Some((header, column)) = self.almost_family_header {
            let message = format!("the file has no family table: this one has no `{column}` column");
            (
                NoTableReason::LacksColumn,
                Doubt::new(DoubtCause::MissingTable, header, message)
                    .with_remedy("add that column, or rename one"),
            )
        } else {
            let has_signs = !self.document.doubts.is_empty()
                || !self.document.rows.is_empty()
                || self.document.sections.iter().any(|section| section.is_for_children())
                || shows_a_family(text);
            let no_table_reason = if has_signs { NoTableReason::OtherSigns } else { NoTableReason::NoSigns };
            (no_table_reason, Doubt::of_file(DoubtCause::MissingTable, "the file has no family table"))
        };
        self.document.no_table_reason = Some(no_table_reason);
        self.document.doubts.push(doubt);
    }
}

/// Whether any line of `text`, hidden or not, is a family's title, `Parent (you)` field or header.
fn shows_a_family(text: &str) -> bool {
    let mut fields = Fields::default();
    lines(text).any(|line| {
        fields.read(text, line);
        fields.get(FieldLabel::Parent).is_some()
            || Heading::hashed(text, line).is_some_and(|heading| FileTitle::read(text, heading).is_some())
            || is_family_header(text, line)
    })
}

fn is_family_header(text: &str, line: Line) -> bool {
    let content = line.span.of(text);
    if content.len() > LONGEST_HEADER || !content.contains('|') {
        return false;
    }
    let names: Vec<&str> = cells::split(text, line).iter().map(|cell| cell.content(text)).collect();
    Columns::from_header(&names).is_some()
}
