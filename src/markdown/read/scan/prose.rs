//! Reads a line that is neither a heading nor a row, and raises a doubt if it looks like one that went wrong.
//!
//! Examples are a row with broken pipes, a row in another encoding, and an HTML table. Other prose is put aside for
//! `lists` to judge when its section is known in full.

use super::foreign::{self, ForeignTable, TableContext};
use super::state::{Exemption, Prose, Scanner};
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::item::ListItem;
use crate::markdown::read::outcome_list::OutcomeList;
use crate::markdown::read::section::{FileKind, Topic, is_about_children};
use crate::markdown::read::signs;
use crate::markdown::read::summary::{CARRIED, FoldSummary, FoldedTotals};
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::Line;
use crate::markdown::syntax::visible::{after_list_marker, list_item};
use crate::markdown::syntax::{cells, html, invisible};

impl Scanner<'_> {
    /// Reads `line` as prose.
    pub(super) fn prose(&mut self, line: Line) {
        let content = line.trimmed(self.text);
        let is_item = list_item(content).is_some();
        let is_exempt = match self.exemption {
            Exemption::NextBlock => is_item,
            Exemption::List => is_item || line.indent(self.text) > 0,
            Exemption::None => false,
        };
        if is_exempt {
            self.harmless_prose(line);
            self.exemption = Exemption::List;
            return;
        }
        if self.is_in_a_list_of_folded_rows(line) {
            return self.harmless_prose(line);
        }
        let words = after_list_marker(content.trim_start_matches(['>', ' ']));
        let is_note =
            !content.starts_with('|') && ListItem::is_note(words) && !signs::has_pending_marker(content);
        if is_note {
            return self.harmless_prose(line);
        }
        let doubts = self.document.doubts.len();
        let is_exempt_html = self.html_table(line);
        if !is_exempt_html {
            self.doubt_prose(line);
        }
        let section = self.nesting.current().section;
        if self.document.doubts.len() == doubts && !is_exempt_html {
            self.prose.push(Prose { line, section });
        }
        self.harmless_prose(line);
        let is_closed_entry = is_item && ListItem::read(words).is_closed_entry();
        if !is_exempt_html && !is_closed_entry && !signs::is_nothing(content) {
            self.sections_with_text.insert(section);
        }
    }

    /// Whether `line` only names folded rows, in the summary or in an archive's copy of one. An id or a brief may hold any words.
    fn is_in_a_list_of_folded_rows(&self, line: Line) -> bool {
        let mut in_summary = self.document.summary.iter().flat_map(|summary| &summary.lists);
        if let Some(list) = in_summary.find(|list| list.lines.contains(&line)) {
            return list.has_only_names();
        }
        self.document.carried.sum() > 0
            && OutcomeList::read(self.text, line).is_some_and(|list| list.has_only_names())
    }

    /// Records a `line` that needs no more judging, and reads any field or summary totals in it.
    pub(super) fn harmless_prose(&mut self, line: Line) {
        self.exemption = Exemption::None;
        self.text_at(line, true);
        self.read_fields(line);
        if self.section().topic == Topic::Summary && self.document.summary.is_none() {
            self.document.summary = FoldSummary::read(self.text, line);
        }
        if let Some((totals, _)) = line.trimmed(self.text).strip_prefix(CARRIED).and_then(FoldedTotals::split)
        {
            self.document.carried = self.document.carried + totals;
        }
    }

    /// Raises a doubt if `line` looks like a damaged row or heading.
    fn doubt_prose(&mut self, line: Line) {
        if self.doubt_disguised_heading(line) {
            return;
        }
        let content = line.trimmed(self.text);
        let in_family = self.in_family_section();
        let open_section = *self.nesting.current();
        let is_among_children = in_family
            || (content.starts_with('|') && self.context(open_section) == TableContext::AboutChildren);
        if signs::is_row_in_another_encoding(content) {
            self.unreadable(
                line,
                "this line looks like a row in another encoding than the rest of the file",
                "type it again, and add rows with `famfile spawn`, not `>>`",
            );
        } else if is_among_children && signs::pipe_count(&signs::without_quoted_pipes(content)) >= 2 {
            self.doubt(DoubtCause::UnreadableRow, line, "this line has cells but cannot be read as a row");
        } else if self.has_open_cell(line) || signs::is_escaped_row(content) {
            self.doubt(
                DoubtCause::UnreadableRow,
                line,
                "this line looks like an open row but is in no family table",
            );
        }
    }

    /// Whether a line that is no row has a row's `(pending)`. The summary and the archive's notes may quote one.
    pub(super) fn is_pending_outside_a_row(&self, line: Line) -> bool {
        let section = self.document.sections.last();
        signs::has_pending_marker(line.span.of(self.text))
            && section.is_none_or(|section| section.topic != Topic::Summary)
            && self.document.kind() != FileKind::Archive
    }

    /// Whether `line` has pipes, and one of the parts between them says "open".
    pub(super) fn has_open_cell(&self, line: Line) -> bool {
        let shown = signs::without_quoted_pipes(line.trimmed(self.text));
        signs::pipe_count(&shown) > 0
            && Line::first(&shown).is_some_and(|line| {
                cells::split(&shown, line).iter().any(|cell| signs::says_open(cell.of(&shown)))
            })
    }

    /// Raises a doubt, and returns true, if invisible characters keep `line` from being read as a heading. The rows
    /// below it would get the wrong parent.
    pub(super) fn doubt_disguised_heading(&mut self, line: Line) -> bool {
        let Some(shown) = invisible::stripped(line.span.of(self.text)) else { return false };
        let Some(heading) = Line::first(&shown).and_then(|line| Heading::hashed(&shown, line)) else {
            return false;
        };
        let ends_a_section = Heading::hashed(self.text, line).is_none() && self.section().parent().is_some();
        if !ends_a_section && !is_about_children(heading.words.of(&shown)) {
            return false;
        }
        self.unreadable(line, "colour codes or other invisible characters hide this heading", "delete them");
        true
    }

    /// If an HTML table starts in `line`, raises a doubt if it may hold an open child. Returns whether a comment
    /// exempts the table.
    fn html_table(&mut self, line: Line) -> bool {
        let Some(start) = html::table_start(line.span.of(self.text)).map(|at| line.start() + at) else {
            return false;
        };
        if start < self.html_end {
            return false;
        }
        let table = html::table(&self.text[start..]);
        self.html_end = start + table.length;
        if self.take_exemption() {
            return true;
        }
        let open_section = *self.nesting.current();
        let context =
            if self.in_family_section() { TableContext::AboutChildren } else { self.context(open_section) };
        if html_may_hide_a_child(&table.rows, context) {
            self.unreadable(
                line,
                "this HTML table may hold an open child",
                "write it as a Markdown table, or put `<!-- famfile: not children -->` above it",
            );
            self.sections_in_doubt.insert(open_section.section);
        }
        false
    }
}

/// Whether an HTML table with `rows` may hold an open child. Such a table can have a caption or no header, so the
/// first row that names a status column is taken as the header.
fn html_may_hide_a_child(rows: &[Vec<String>], context: TableContext) -> bool {
    let header = rows.iter().position(|row| row.iter().any(|name| foreign::names_status(name)));
    let says_open = |row: &Vec<String>| row.iter().any(|cell| signs::says_open(cell));
    if header.is_none() && context != TableContext::Elsewhere && rows.iter().any(says_open) {
        return true;
    }
    let Some((names, body)) = rows[header.unwrap_or(0)..].split_first() else { return false };
    let table = ForeignTable::new(names, context);
    body.iter().any(|row| table.says_open(row) || table.is_unclosed(row))
}
