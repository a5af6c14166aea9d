//! The scanner: one pass over a text that sorts its lines into headings, tables and prose.
//!
//! Every line that may be an open child must end up as a row, a doubt or a mention. The scanner's state is in
//! `state`. `pipes` classifies a line that has pipes, and hands it to `headers`, `rows` or `prose`. `lists` and
//! `missing` run after the last line.

mod candidate;
mod foreign;
mod headers;
mod lists;
mod missing;
mod nesting;
mod pipes;
mod prose;
mod rows;
mod state;

use std::collections::HashSet;
use std::sync::Arc;

use self::nesting::OpenSections;
use self::state::{Exemption, LinesRead, Prose, Scanner};
use super::column::Column;
use super::doubt::{Doubt, DoubtCause};
use super::fields::is_exemption;
use super::section::{FileTitle, Section, Topic, children_of};
use super::table::Table;
use super::{Document, signs};
use crate::base::error::Result;
use crate::markdown::source::Span;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::{Line, gap_start};
use crate::markdown::syntax::visible::{Piece, pieces};
use crate::markdown::syntax::{cells, conflict};

/// Parses `text`, twice if a `Children` heading shows that an earlier table was misread.
pub(super) fn scan(text: &Arc<String>) -> Result<Document> {
    let document = Scanner::new(text, false).run()?;
    // A plain table above the `Children` heading was taken for the family's before the heading could say otherwise.
    let children = document.sections.iter().position(|section| section.topic == Topic::Children);
    let is_misread =
        |table: &Table| children.is_some_and(|at| table.section < at) && table.columns.relies_on_fallbacks();
    if document.tables.iter().any(is_misread) { Scanner::new(text, true).run() } else { Ok(document) }
}

impl Scanner<'_> {
    fn run(mut self) -> Result<Document> {
        let mut pieces = pieces(self.text).peekable();
        while let Some(piece) = pieces.next() {
            let next = match pieces.peek() {
                Some(Piece::Line(next)) => Some(*next),
                _ => None,
            };
            match piece {
                Piece::Line(line) => {
                    if self.line(line, next)? == LinesRead::Two {
                        pieces.next();
                    }
                }
                Piece::FrontMatter(span) => self.document.body_start = span.end(),
                Piece::Comment(span) => self.comment(span.of(self.text)),
                Piece::Fence { opener, body } => self.fence(opener, body),
                Piece::Unclosed(line, why) => self.doubt(DoubtCause::UnclosedBlock, line, why),
            }
        }
        Ok(self.finish())
    }

    /// Reads one visible `line`. `next` is the line after it, which is consumed too if it is a heading's underline or
    /// a header's dashes.
    fn line(&mut self, line: Line, next: Option<Line>) -> Result<LinesRead> {
        let content = line.trimmed(self.text);
        if content.is_empty() {
            self.paused = self.foreign.take().or(self.paused);
        } else if conflict::is_marker(content) {
            self.doubt(DoubtCause::ConflictMarker, line, "a merge conflict marker");
        } else if content.starts_with('|') {
            return self.line_with_pipes(line, next);
        } else if let Some(heading) = Heading::hashed(self.text, line) {
            self.heading(heading);
        } else if cells::pipes(&signs::without_quoted_pipes(content)).next().is_some() {
            return self.line_with_pipes(line, next);
        } else if let Some(heading) = next.and_then(|next| self.underlined(line, next)) {
            self.heading(heading);
            return Ok(LinesRead::Two);
        } else if content.starts_with("**") && content.ends_with("**") && children_of(content).is_some() {
            self.heading(Heading { line, underline: None, level: 6, words: line.span.trimmed(self.text) });
        } else if is_thematic_break(content) {
            self.end_foreign_table();
            self.exemption = Exemption::None;
            self.section().has_aside = true;
            self.nesting.interrupt(line.indent(self.text));
        } else if is_details_tag(content) {
            self.section().has_aside = true;
            self.prose.push(Prose { line, section: self.nesting.current().section });
        } else {
            self.prose(line);
        }
        Ok(LinesRead::One)
    }

    /// The heading that `line` is if `next` underlines it. Markdown would also make a heading of a field, a list item
    /// or a paragraph's last line above `---`, but here those stay what they are.
    fn underlined(&self, line: Line, next: Line) -> Option<Heading> {
        let heading = Heading::underlined(self.text, line, next)?;
        let content = line.trimmed(self.text);
        let starts_paragraph = line.number == 1 || gap_start(self.text, line.start()) < line.start();
        let is_item = content.starts_with(['-', '+', '<']) || content.starts_with("* ");
        (starts_paragraph && !is_item && !content.contains("**:")).then_some(heading)
    }

    /// Ends the current section, and starts one at `heading`.
    fn heading(&mut self, heading: Heading) {
        let mut section = Section::new(self.text, Some(heading));
        self.place_in_outline(&mut section, heading);
        let has_cells =
            section.named_parent().is_some() && signs::pipe_count(heading.words.of(self.text)) >= 2;
        if has_cells || self.has_open_cell(heading.line) {
            self.doubt(DoubtCause::UnreadableRow, heading.line, "a row is glued to this heading");
        } else if section.topic == Topic::Other && heading.level > 1 {
            self.doubt_disguised_heading(heading.line);
        }
        let at = self.document.sections.len();
        if section.parent().is_some() {
            self.nesting.open(at, heading.line.indent(self.text));
        } else {
            self.nesting = OpenSections::new(at);
        }
        self.has_children_heading |= section.topic == Topic::Children;
        self.document.title = self.document.title.or_else(|| FileTitle::read(self.text, heading));
        self.document.sections[at - 1].end = heading.line.start();
        self.document.sections.push(section);
        self.end_foreign_table();
        self.exemption = Exemption::None;
        self.read_fields(heading.line);
    }

    /// Lets `section` inherit the parent of an enclosing `Children of ID` section. Rows under a deeper heading, such
    /// as `### Wave 2`, thus keep that parent.
    fn place_in_outline(&mut self, section: &mut Section, heading: Heading) {
        // Rows that return from an indented section to the top level have ended it.
        if self.section().parent().is_none() {
            self.outline.clear();
        }
        let text = self.text;
        let is_ended = |(_, above): &mut (usize, Heading)| {
            above.level >= heading.level || above.line.indent(text) > heading.line.indent(text)
        };
        while self.outline.pop_if(is_ended).is_some() {}
        let at = self.document.sections.len();
        match (&section.topic, self.outline.last()) {
            (Topic::ChildrenOf(_), _) => self.outline.push((at, heading)),
            (Topic::Other, Some(&(outer, _))) => {
                section.inherited_parent = self.document.sections[outer].named_parent().cloned();
                // A person wrote this heading, so neither it nor the one above it goes when their rows are folded.
                section.has_aside = true;
                self.document.sections[outer].has_aside = true;
                self.subsections.push((at, outer));
            }
            _ => {}
        }
    }

    /// Reads an HTML comment that starts a line. `words` is the text inside it.
    fn comment(&mut self, words: &str) {
        self.document.settings.read(words);
        self.section().has_aside = true;
        if is_exemption(words) {
            self.exemption = Exemption::NextBlock;
        }
    }

    /// Skips a code fence, unless it seems to hide a section of children.
    fn fence(&mut self, opener: Line, body: Span) {
        let is_exempt = self.take_exemption();
        if !is_exempt && self.is_fenced_section(opener, body.of(self.text)) {
            self.unreadable(
                opener,
                "a formatter seems to have put a section of children into this code fence",
                "take the fence away, or give it a language if it is only a sample",
            );
        }
        if !is_exempt && self.latest.is_none() {
            self.fences.push((opener, body));
        }
        self.text_at(opener, is_exempt);
    }

    /// Whether the fence at `opener` holds a `Children of` section for the row just above it. mdformat takes a
    /// section indented by four spaces for code, and puts a fence around it.
    fn is_fenced_section(&mut self, opener: Line, body: &str) -> bool {
        let heading = Line::first(body).and_then(|line| Heading::hashed(body, line));
        let Some((parent, _)) = heading.and_then(|heading| children_of(heading.words.of(body))) else {
            return false;
        };
        let follows_parent = self.document.rows.last().is_some_and(|row| row.id == parent);
        opener.trimmed(self.text).ends_with(['`', '~']) && self.nesting.current().is_running && follows_parent
    }

    /// Raises the doubts that depend on the whole file, and returns the document.
    fn finish(mut self) -> Document {
        self.doubt_lists();
        let with_table =
            self.subsections.iter().filter(|&&(inner, _)| self.document.sections[inner].has_table);
        let has_table_below: HashSet<usize> = with_table.map(|&(_, outer)| outer).collect();
        for (at, section) in self.document.sections.iter().enumerate() {
            if let Some(heading) = section.heading
                && section.named_parent().is_some()
                && !section.has_table
                && !has_table_below.contains(&at)
                && self.sections_with_text.contains(&at)
                && !self.sections_in_doubt.contains(&at)
            {
                let message = "this section has text but no table of children";
                self.document.doubts.push(Doubt::new(DoubtCause::UnreadableRow, heading.line, message));
            }
        }
        let mut columns_above = HashSet::new();
        for at in 0..self.document.tables.len() {
            let table = &self.document.tables[at];
            let has_aside = has_unfilled_column(&self.document, table, &mut columns_above)
                || !self.document.header_comments(table).is_empty();
            self.document.sections[table.section].has_aside |= has_aside;
        }
        if self.latest.is_none() {
            self.doubt_missing_table();
        }
        self.document.doubts.sort_by_key(Doubt::line);
        self.document
    }
}

/// Whether `table` has an extra column that no row fills, and which a person must therefore have added.
///
/// `above` holds the extra columns of earlier tables. Those do not count, since a new table copies its parent's
/// columns. This table's are added to it.
fn has_unfilled_column(document: &Document, table: &Table, above: &mut HashSet<Column>) -> bool {
    let is_unfilled = |at: usize| {
        table.rows.iter().all(|&row| document.rows[row].cells.get(document.text(), Some(at)).is_empty())
    };
    let columns = table.columns.list().iter().enumerate();
    let new =
        columns.filter(|&(_, column)| matches!(column, Column::Extra(_)) && above.insert(column.clone()));
    new.filter(|&(at, _)| is_unfilled(at)).count() > 0
}

/// Whether a line only opens or closes `<details>`, inside which a table goes on.
fn is_details_tag(content: &str) -> bool {
    ["<details", "</details", "<summary"].iter().any(|tag| content.starts_with(tag))
        && content.ends_with('>')
        && !content.contains("<table")
}

fn is_thematic_break(content: &str) -> bool {
    content.len() >= 3 && ['-', '*', '_'].iter().any(|&symbol| content.chars().all(|c| c == symbol))
}
