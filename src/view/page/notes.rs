//! The file's own notes: whatever the rest of the page does not show already.

use std::collections::HashSet;

use crate::markdown::read::Document;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::section::Topic;
use crate::markdown::syntax::line::lines;

/// The file's text, with a blank line in place of each line that the page shows in another way.
pub fn markdown(document: &Document) -> String {
    let text = document.text();
    let shown = shown_lines(document);
    let mut markdown = String::new();
    for line in lines(text).filter(|line| line.start() >= document.body_start) {
        if !shown.contains(&line.number) {
            markdown += line.span.of(text);
        }
        markdown.push('\n');
    }
    markdown
}

/// The numbers of the lines that hold the tables, their headings, the title and the fields.
fn shown_lines(document: &Document) -> HashSet<usize> {
    let mut shown = HashSet::new();
    for table in &document.tables {
        shown.extend(document.lines_of(table).map(|line| line.number));
    }
    for section in &document.sections {
        let Some(heading) = section.heading else { continue };
        let holds_only_rows = section.is_for_children() && !section.has_prose && !section.has_aside;
        // The page has its own heading for the notes.
        let is_notes =
            section.topic == Topic::Other && heading.words.of(document.text()).eq_ignore_ascii_case("notes");
        if holds_only_rows || is_notes {
            shown.extend([heading.line.number, heading.last_line().number]);
        }
    }
    if let Some(title) = document.title {
        shown.extend([title.heading.line.number, title.heading.last_line().number]);
    }
    for label in FieldLabel::ALL {
        // A field's line stays if a person has written more on it.
        if let Some(field) = document.fields.get(label).filter(|field| field.value == field.rest) {
            shown.insert(field.line.number);
        }
    }
    shown
}
