//! The state that the scanner carries from one line to the next, and the small operations on it that every step
//! shares.
//!
//! Tables and sections are referred to by their index in the document that is being built.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::foreign::ForeignTable;
use super::nesting::{OpenSection, OpenSections};
use crate::markdown::read::Document;
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::section::Section;
use crate::markdown::source::Span;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::Line;

/// Whether a `famfile: not children` comment is in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exemption {
    None,
    /// The comment was the last thing read, and applies to the block that comes next.
    NextBlock,
    /// It applies to the list that is being read.
    List,
}

/// How many lines a step has consumed.
#[derive(Debug, PartialEq, Eq)]
pub enum LinesRead {
    One,
    Two,
}

/// A visible line that is neither a heading nor part of a table.
pub struct Prose {
    pub line: Line,
    pub section: usize,
}

/// A scan in progress.
pub struct Scanner<'a> {
    pub text: &'a str,
    pub document: Document,
    pub nesting: OpenSections,
    /// The `Children of` sections that a deeper heading would be a subsection of, outermost first.
    pub outline: Vec<(usize, Heading)>,
    pub exemption: Exemption,
    /// The table that is being read, if it is not a family's.
    pub foreign: Option<ForeignTable>,
    /// A foreign table that was ended only by a blank line, so that more of its rows may follow.
    pub paused: Option<ForeignTable>,
    /// Where the last HTML table ended.
    pub html_end: usize,
    /// The five default columns, for rows that no header precedes.
    pub default_columns: Arc<Columns>,
    /// The table whose header applied to the latest row. It is `None` until a family header is read.
    pub latest: Option<usize>,
    /// The latest table with a header that is not under a `Children of` heading.
    pub latest_top: Option<usize>,
    /// For each number of columns, the latest table with such a header.
    pub latest_by_width: HashMap<usize, usize>,
    /// Whether the file has a `Children` heading. Then a table elsewhere needs famfile's own column names to be a family's.
    pub has_children_heading: bool,
    /// The lines of prose that are not exempt. Whether one may be a child depends on its section, so they are judged
    /// at the end.
    pub prose: Vec<Prose>,
    /// The sections that have text which is not exempt.
    pub sections_with_text: HashSet<usize>,
    /// The sections in which such text has already raised a doubt.
    pub sections_in_doubt: HashSet<usize>,
    /// Each subsection of a `Children of` section, with that section.
    pub subsections: Vec<(usize, usize)>,
    /// The code fences above the first family table. If there is no such table, one of these may hide it.
    pub fences: Vec<(Line, Span)>,
    /// The first header that lacks only one column to be a family table's, with that column's name.
    pub almost_family_header: Option<(Line, &'static str)>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a Arc<String>, has_children_heading: bool) -> Self {
        let sections = vec![Section::new(text, None)];
        Self {
            text,
            document: Document { text: Arc::clone(text), sections, ..Document::default() },
            nesting: OpenSections::new(0),
            outline: Vec::new(),
            exemption: Exemption::None,
            foreign: None,
            paused: None,
            html_end: 0,
            default_columns: Arc::new(Columns::new(Column::FIVE.to_vec())),
            latest: None,
            latest_top: None,
            latest_by_width: HashMap::new(),
            has_children_heading,
            prose: Vec::new(),
            sections_with_text: HashSet::new(),
            sections_in_doubt: HashSet::new(),
            subsections: Vec::new(),
            fences: Vec::new(),
            almost_family_header: None,
        }
    }

    pub fn doubt(&mut self, cause: DoubtCause, line: Line, message: &'static str) {
        self.document.doubts.push(Doubt::new(cause, line, message));
    }

    /// Raises an `unreadable-row` doubt at `line`, with its own `remedy`.
    pub fn unreadable(&mut self, line: Line, message: &'static str, remedy: &'static str) {
        self.document.doubts.push(Doubt::new(DoubtCause::UnreadableRow, line, message).with_remedy(remedy));
    }

    /// The section that the scan is in.
    pub fn section(&mut self) -> &mut Section {
        &mut self.document.sections[self.nesting.current().section]
    }

    pub fn in_family_section(&mut self) -> bool {
        self.section().is_for_children() || self.section().has_table
    }

    /// Whether the heading of `open_section` announces children, and no table has started under it yet.
    pub fn awaits_rows(&self, open_section: OpenSection) -> bool {
        open_section.table.is_none() && self.document.sections[open_section.section].is_for_children()
    }

    /// Records that `line` is text and no family table, which ends the table before it.
    pub fn text_at(&mut self, line: Line, is_exempt: bool) {
        self.end_foreign_table();
        self.section().has_prose = true;
        if !is_exempt {
            self.sections_with_text.insert(self.nesting.current().section);
        }
        self.nesting.interrupt(line.indent(self.text));
    }

    pub fn end_foreign_table(&mut self) {
        self.foreign = None;
        self.paused = None;
    }

    /// Whether a comment exempts the block that starts now. That uses the comment up.
    pub fn take_exemption(&mut self) -> bool {
        std::mem::replace(&mut self.exemption, Exemption::None) == Exemption::NextBlock
    }

    /// Fields count only above the first family table.
    pub fn read_fields(&mut self, line: Line) {
        if self.latest.is_none() {
            self.document.fields.read(self.text, line);
        }
    }
}
