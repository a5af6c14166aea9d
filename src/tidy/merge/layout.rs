//! Names the sections and tables of each version, so that the merge can match them across versions.
//!
//! Positions are no use for that, since a side can add, remove or move a section. A name comes from the heading instead,
//! and a section whose heading a side has reworded keeps the name that it has in the base.

use std::collections::{HashMap, HashSet};

use super::three::Three;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::Topic;
use crate::markdown::read::table::Table;
use crate::markdown::source::Span;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::{gap_start, lines};

/// What a section's heading says that the section is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The title and the fields.
    Head,
    Children,
    ChildrenOf(Id),
    Summary,
    /// Any other heading, with its `words`. If a version has those words twice, `within` has the enclosing heading's too.
    Other {
        words: String,
        within: String,
    },
}

/// Identifies a section across versions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SectionName {
    pub subject: Subject,
    /// How many sections above it have the same subject.
    repeats: usize,
}

/// Identifies a table across versions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TableName {
    pub section: SectionName,
    /// Its place among the tables of that section.
    pub place: usize,
}

/// A section, or the head of the file.
pub struct NamedSection {
    pub name: SectionName,
    /// The head has none: its title merges as prose.
    pub heading: Option<Heading>,
    /// From its heading to the blank lines above the next.
    pub span: Span,
    /// The indices of its tables among the document's. Rows that are in no table are left out.
    pub tables: Vec<usize>,
}

impl NamedSection {
    /// Whether it is a `Children of` section.
    pub fn is_under_a_row(&self) -> bool {
        matches!(self.name.subject, Subject::ChildrenOf(_))
    }

    /// Whether a person can reword its heading without changing what the section means.
    fn has_free_heading(&self) -> bool {
        matches!(self.name.subject, Subject::Children | Subject::Other { .. })
    }
}

/// Gives sections their names. It is made from all three versions, so that they agree on those names.
#[derive(Default)]
pub struct SectionNamer {
    /// The headings that occur more than once in some version.
    repeated_words: HashSet<String>,
    /// The base's name of each section whose heading a side has reworded.
    reworded: HashMap<SectionName, SectionName>,
}

impl SectionNamer {
    pub fn of(documents: Three<&Document>) -> Self {
        let mut namer = Self::default();
        for document in documents.into_array() {
            let others = document.sections.iter().filter(|parsed| parsed.topic == Topic::Other);
            let words = others.filter_map(|parsed| Some(parsed.heading?.words.of(document.text())));
            let mut seen = HashSet::new();
            namer.repeated_words.extend(words.filter(|words| !seen.insert(*words)).map(str::to_owned));
        }
        let Three { base, ours, theirs } = documents.map(|document| namer.layout(document));
        let reworded = [ours, theirs].iter().flat_map(|side| reworded(&base, side)).collect();
        Self { reworded, ..namer }
    }

    /// The named sections and tables of `document`.
    pub fn layout<'a>(&'a self, document: &'a Document) -> Layout<'a> {
        let (mut sections, named_of_parsed) = self.sections(document);
        let mut places: HashMap<SectionName, usize> =
            sections.iter().map(|section| section.name.clone()).zip(0..).collect();
        for (at, section) in sections.iter_mut().enumerate() {
            if let Some(old) = self.reworded.get(&section.name).filter(|old| !places.contains_key(old)) {
                places.remove(&section.name);
                places.insert(old.clone(), at);
                section.name = old.clone();
            }
        }
        let mut table_names = vec![None; document.tables.len()];
        for (at, table) in document.tables.iter().enumerate().filter(|(_, table)| !table.is_stray) {
            let section = &mut sections[named_of_parsed[table.section]];
            table_names[at] = Some(TableName { section: section.name.clone(), place: section.tables.len() });
            section.tables.push(at);
        }
        Layout { document, sections, namer: self, places, table_names }
    }

    /// The named sections of `document`, still without their tables, and for each parsed section the index of its named one.
    /// The two lists differ in that the title's section is joined to the head.
    fn sections(&self, document: &Document) -> (Vec<NamedSection>, Vec<usize>) {
        let text = document.text();
        let mut sections: Vec<NamedSection> = Vec::new();
        let mut named_of_parsed = Vec::new();
        let mut seen: HashMap<Subject, usize> = HashMap::new();
        // The headings that enclose the present one, the outermost first.
        let mut enclosing: Vec<Heading> = Vec::new();
        for (at, parsed) in document.sections.iter().enumerate() {
            let end = gap_start(text, parsed.end);
            let is_title = at == 1 && parsed.topic == Topic::Other;
            if is_title && parsed.heading.is_some_and(|heading| heading.level == 1) {
                sections[0].span = Span::new(0, end);
                named_of_parsed.push(0);
                continue;
            }
            let subject = parsed.heading.map_or(Subject::Head, |heading| {
                while enclosing.pop_if(|above| above.level >= heading.level).is_some() {}
                let within = enclosing.last().map_or("", |above| above.words.of(text));
                enclosing.push(heading);
                self.subject(&parsed.topic, heading.words.of(text), within)
            });
            let repeats = seen.entry(subject.clone()).or_default();
            let start = parsed.heading.map_or(0, |heading| heading.line.start());
            named_of_parsed.push(sections.len());
            sections.push(NamedSection {
                name: SectionName { subject, repeats: *repeats },
                heading: parsed.heading,
                span: Span::new(start, end),
                tables: Vec::new(),
            });
            *repeats += 1;
        }
        (sections, named_of_parsed)
    }

    fn subject(&self, topic: &Topic, words: &str, within: &str) -> Subject {
        match topic {
            Topic::Children => Subject::Children,
            Topic::ChildrenOf(parent) => Subject::ChildrenOf(parent.clone()),
            Topic::Summary => Subject::Summary,
            Topic::Other => {
                let within = if self.repeated_words.contains(words) { within } else { "" };
                Subject::Other { words: words.to_owned(), within: within.to_owned() }
            }
        }
    }
}

/// The sections whose headings `side` has reworded, each as its name in `side` and its name in `base`.
///
/// A new section is a reworded one if it holds at least half of a missing section's rows and lines. Failing that, it is one
/// if it has the missing section's position and both have a table.
fn reworded(base: &Layout<'_>, side: &Layout<'_>) -> Vec<(SectionName, SectionName)> {
    let is_new = |section: &NamedSection| section.has_free_heading() && base.section(&section.name).is_none();
    // The index of the new section that holds each row and each line.
    let mut holder_of: HashMap<&str, usize> = HashMap::new();
    for (at, section) in side.sections.iter().enumerate().filter(|(_, section)| is_new(section)) {
        holder_of.extend(side.contents(section).into_iter().map(|content| (content, at)));
    }
    let mut pairs = Vec::new();
    for (above, old) in base.sections.iter().zip(base.sections.iter().skip(1)) {
        if !old.has_free_heading() || side.section(&old.name).is_some() {
            continue;
        }
        let contents = base.contents(old);
        // How many of the old section's rows and lines each new section holds.
        let mut shares: HashMap<usize, usize> = HashMap::new();
        for &holder in contents.iter().filter_map(|content| holder_of.get(content)) {
            *shares.entry(holder).or_default() += 1;
        }
        let by_contents = shares.into_iter().filter(|(_, share)| 2 * share >= contents.len()).min();
        let by_place = || {
            let new = side.sections.get(side.place(&above.name)? + 1)?;
            (is_new(new) && !new.tables.is_empty() && !old.tables.is_empty()).then_some(new)
        };
        let new = by_contents.map(|(at, _)| &side.sections[at]).or_else(by_place);
        pairs.extend(new.map(|new| (new.name.clone(), old.name.clone())));
    }
    pairs
}

/// One version's sections and tables, which can be looked up by name. A *place* is an index into `sections`, or into the
/// document's tables.
pub struct Layout<'a> {
    pub document: &'a Document,
    /// In file order. The first is the head.
    pub sections: Vec<NamedSection>,
    namer: &'a SectionNamer,
    places: HashMap<SectionName, usize>,
    /// One for each of the document's tables.
    table_names: Vec<Option<TableName>>,
}

impl<'a> Layout<'a> {
    /// The layout of another version, or of this one after an edit.
    pub fn layout_of(&self, document: &'a Document) -> Self {
        self.namer.layout(document)
    }

    pub fn place(&self, name: &SectionName) -> Option<usize> {
        self.places.get(name).copied()
    }

    pub fn section(&self, name: &SectionName) -> Option<&NamedSection> {
        Some(&self.sections[self.place(name)?])
    }

    pub fn table_place(&self, name: &TableName) -> Option<usize> {
        self.section(&name.section)?.tables.get(name.place).copied()
    }

    pub fn table(&self, name: &TableName) -> Option<&'a Table> {
        Some(&self.document.tables[self.table_place(name)?])
    }

    /// The name of the table at `place`. `None` for rows that are in no table.
    pub fn table_name(&self, place: usize) -> Option<&TableName> {
        self.table_names[place].as_ref()
    }

    /// Each table with its name and its place.
    pub fn tables(&self) -> impl Iterator<Item = (&TableName, usize, &'a Table)> {
        let tables = self.document.tables.iter().enumerate();
        tables.filter_map(|(at, table)| Some((self.table_name(at)?, at, table)))
    }

    pub fn tables_in(&self, section: &NamedSection) -> impl Iterator<Item = &'a Table> {
        section.tables.iter().map(|&at| &self.document.tables[at])
    }

    /// A section's heading as it is written, with any underline.
    pub fn heading(&self, section: &NamedSection) -> Option<Span> {
        let heading = section.heading?;
        Some(Span::new(heading.line.start(), heading.last_line().end()).trimmed(self.document.text()))
    }

    /// The lines with text below a section's heading, less those of its tables.
    pub fn text_of(&self, section: &NamedSection) -> Vec<&'a str> {
        let start = section.heading.map_or(0, |heading| heading.last_line().next);
        let body = Span::new(start, section.span.end()).of(self.document.text());
        let of_tables = self.tables_in(section).flat_map(|table| self.document.lines_of(table));
        let table_ends: HashSet<usize> = of_tables.map(|line| line.end()).collect();
        let others = lines(body).filter(|line| !table_ends.contains(&(start + line.end())));
        others.map(|line| line.trimmed(body)).filter(|line| !line.is_empty()).collect()
    }

    /// The ids of a section's rows, and its lines of text.
    fn contents(&self, section: &NamedSection) -> Vec<&'a str> {
        let rows = self.tables_in(section).flat_map(|table| &table.rows);
        rows.map(|&row| self.document.rows[row].id.as_str()).chain(self.text_of(section)).collect()
    }
}
