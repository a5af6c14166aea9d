//! What the scanner knows between one line and the next.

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

/// How far a `famfile: not children` comment has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exemption {
    None,
    /// The comment was the last thing read, and excuses the block that comes next.
    Pending,
    /// It excuses the list that is being read.
    List,
}

/// How many lines a step has read.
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

pub struct Scanner<'a> {
    pub text: &'a str,
    pub document: Document,
    pub nesting: OpenSections,
    /// The `Children of` sections that a deeper heading would stand within, the outermost first.
    pub outline: Vec<(usize, Heading)>,
    pub exemption: Exemption,
    /// The table that is being read, if it is not a family's.
    pub foreign: Option<ForeignTable>,
    /// Such a table that only a blank line has ended, so that more of its rows may follow.
    pub paused: Option<ForeignTable>,
    /// Where the last HTML table ended.
    pub html_end: usize,
    /// The columns of rows that no header precedes.
    pub default_columns: Arc<Columns>,
    /// Tables with a header: that of the latest row, the latest at the top level, and the latest of each width.
    pub latest: Option<usize>,
    pub latest_top: Option<usize>,
    pub latest_by_width: HashMap<usize, usize>,
    /// Whether the file has a `Children` heading. Then a table elsewhere needs famfile's own column names to be a family's.
    pub has_children_heading: bool,
    /// The prose that no comment excuses. Whether it may be a child depends on its section, so it is judged at the end.
    pub prose: Vec<Prose>,
    /// The sections that have text which no comment excuses, and those in which such text has drawn a doubt.
    pub sections_with_text: HashSet<usize>,
    pub sections_in_doubt: HashSet<usize>,
    /// Each subsection of a `Children of` section, with that section.
    pub subsections: Vec<(usize, usize)>,
    /// What may explain a missing family table: the fences, and the first header that only lacks a column.
    pub fences: Vec<(Line, Span)>,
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

    pub fn unreadable(&mut self, line: Line, message: &'static str, remedy: &'static str) {
        self.document.doubts.push(Doubt::new(DoubtCause::UnreadableRow, line, message).with_remedy(remedy));
    }

    pub fn section(&mut self) -> &mut Section {
        &mut self.document.sections[self.nesting.current().section]
    }

    pub fn in_family_section(&mut self) -> bool {
        self.section().is_for_children() || self.section().has_table
    }

    /// Whether a frame's heading announces rows, and none has come yet.
    pub fn awaits_rows(&self, open_section: OpenSection) -> bool {
        open_section.table.is_none() && self.document.sections[open_section.section].is_for_children()
    }

    /// Notes that text which is no family table stands at `line`.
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

    /// Whether a comment excuses the block that starts now. An excuse serves once.
    pub fn take_exemption(&mut self) -> bool {
        std::mem::replace(&mut self.exemption, Exemption::None) == Exemption::Pending
    }

    /// Fields count only above the first family table.
    pub fn read_fields(&mut self, line: Line) {
        if self.latest.is_none() {
            self.document.fields.read(self.text, line);
        }
    }
}
