//! Fixes that only a person can choose between, and that `lint --fix` therefore leaves alone.

use super::spot::CursorPosition;
use crate::base::text::closest;
use crate::family::{Child, Family};
use crate::markdown::edit::{self, Edit};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::status::Status;
use crate::markdown::syntax::escape::escape;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::{Line, lines};
use crate::markdown::syntax::visible::list_item;
use crate::markdown::write::{self, Changes};
use crate::tidy::lint::finding::Finding;

pub struct Choice {
    pub title: String,
    pub edits: Vec<Edit>,
}

/// The choices for a finding in the family file, likeliest first.
pub fn choices(family: &Family, finding: &Finding) -> Vec<Choice> {
    let spot = CursorPosition::at(&family.document, finding.span.start());
    let cause = DoubtCause::ALL.into_iter().find(|cause| cause.rule() == finding.rule());
    match (cause, spot.row().map(|row| family.child(row))) {
        (Some(DoubtCause::UnknownStatus), Some(child)) => statuses(child),
        (Some(DoubtCause::UnknownParent), Some(child)) => Vec::from_iter(nearest_parent(child)),
        (Some(DoubtCause::UnreadableRow), None) => Vec::from_iter(excuse(&family.document, spot.line)),
        _ => Vec::new(),
    }
}

/// A choice for each valid status, with the one that is closest to the misspelt cell first.
fn statuses(child: Child<'_>) -> Vec<Choice> {
    let guess = closest(child.markdown(&Column::Status), Status::KNOWN.map(Status::name));
    let mut statuses = Status::KNOWN;
    statuses.sort_by_key(|status| Some(status.name()) != guess);
    let choice = |status: Status| {
        let mut record = child.record();
        record.set_status(status);
        let changed =
            write::apply(child.document, Changes { replace: vec![(child.at, record)], ..Changes::default() })
                .ok()?;
        Some(Choice {
            title: format!("Change the status to `{status}`"),
            edits: edit::between(child.document.text(), changed.text()),
        })
    };
    statuses.into_iter().filter_map(choice).collect()
}

/// Corrects a misspelt parent where it is written: in the row's `parent` cell, or else in its section's heading.
fn nearest_parent(child: Child<'_>) -> Option<Choice> {
    let document = child.document;
    let written = child.row.parent.as_ref()?;
    let others = child.family.all_rows().filter(|other| *other != child);
    let meant = closest(written.as_str(), others.map(|other| other.id().as_str()))?;
    let span = if child.optional(&Column::Parent).is_some() {
        document.cell_span(child.row, &Column::Parent)
    } else {
        let words = document.sections[document.tables[child.row.table].section].heading?.words;
        let id_start =
            words.start() + words.of(document.text()).to_ascii_lowercase().find(" of ")? + " of ".len();
        CursorPosition::at(document, id_start).heading_id()?
    };
    Some(Choice {
        title: format!("Change the parent to `{meant}`"),
        edits: vec![Edit::replace(span, escape(meant))],
    })
}

/// Marks the table or list that has `line` as holding no children, if that settles a doubt and loses no row.
fn excuse(document: &Document, line: Line) -> Option<Choice> {
    let start = block_start(document.text(), line);
    let comment =
        ["<!-- famfile: not children -->", document.ending_at(start), document.ending_at(start)].concat();
    let edits = vec![Edit::insert(start.start(), comment)];
    let after = document.edited(edits.clone()).ok()?;
    let signs = |document: &Document| document.doubts.len() + document.mentions.len();
    let helps = after.rows.len() == document.rows.len() && signs(&after) < signs(document);
    helps.then(|| Choice { title: "Mark this as not children".to_owned(), edits })
}

/// The first line of the table or the list that `line` is in.
fn block_start(text: &str, line: Line) -> Line {
    let is_table_line =
        |line: Line| line.trimmed(text).contains('|') && list_item(line.trimmed(text)).is_none();
    let is_list_line = |line: Line| list_item(line.trimmed(text)).is_some() || line.indent(text) > 0;
    let is_in_block = |above: Line| {
        Heading::hashed(text, above).is_none()
            && if is_table_line(line) {
                is_table_line(above)
            } else {
                is_list_line(above) && is_list_line(line)
            }
    };
    let above: Vec<Line> = lines(text).take_while(|above| above.number < line.number).collect();
    let block = above.into_iter().rev().take_while(|&above| !above.is_blank(text) && is_in_block(above));
    block.last().unwrap_or(line)
}
