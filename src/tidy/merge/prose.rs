//! Merges everything that is not a row, by line and within each section.
//!
//! A section of each version is reduced to an outline: its prose, with a token for each table that the versions
//! share, so that prose keeps its place among them. The outlines merge as text, and the difference goes into ours.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::{MergeResolution, TextMerge};

use super::layout::{Layout, NamedSection, SectionName};
use super::markers::Markers;
use super::three::Three;
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::section::children_of;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::{Line, gap_start, lines};
use crate::markdown::write::verify::{self, Intent};

/// What a token stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    /// By its place among the tables of its section.
    Table(usize),
    Totals,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Prose(&'a str),
    Token(Token),
}

/// A line of an outline, and where it stands in its file.
#[derive(Clone, Copy)]
struct OutlineLine<'a> {
    content: Content<'a>,
    span: Span,
}

impl<'a> OutlineLine<'a> {
    fn prose(&self) -> Option<&'a str> {
        if let Content::Prose(line) = self.content { Some(line) } else { None }
    }

    fn token(&self) -> Option<Token> {
        if let Content::Token(token) = self.content { Some(token) } else { None }
    }
}

/// What a version has besides prose, by line number.
#[derive(Default)]
struct Structure {
    /// The part of a line that is not prose.
    spans: HashMap<usize, Span>,
    tokens: HashMap<usize, Token>,
    headings: HashSet<usize>,
}

impl Structure {
    fn of(layout: &Layout<'_>) -> Self {
        let (document, mut structure) = (layout.document, Self::default());
        for table in &document.tables {
            structure.add(document.lines_of(table));
        }
        for (name, _, table) in layout.tables() {
            structure.tokens.insert(table.first.number, Token::Table(name.place));
        }
        for heading in layout.sections.iter().filter_map(|section| section.heading) {
            structure.add([heading.line, heading.last_line()]);
            structure.headings.insert(heading.line.number);
        }
        if let Some(summary) = &document.summary {
            structure.spans.insert(summary.line.number, summary.span);
            structure.tokens.insert(summary.line.number, Token::Totals);
            structure.add(summary.bullets.iter().map(|bullet| bullet.line));
            structure.add(summary.lists.iter().flat_map(|list| &list.lines).copied());
        }
        structure
    }

    fn add(&mut self, lines: impl IntoIterator<Item = Line>) {
        self.spans.extend(lines.into_iter().map(|line| (line.number, line.span)));
    }
}

/// The outline of each section of a version.
fn outlines<'a>(layout: &Layout<'a>) -> Vec<Vec<OutlineLine<'a>>> {
    let (text, structure) = (layout.document.text(), Structure::of(layout));
    let prose = |words: Span, span: Span| OutlineLine { content: Content::Prose(words.of(text)), span };
    let (mut outlines, mut outline) = (Vec::new(), Vec::<OutlineLine<'_>>::new());
    let end = gap_start(text, text.len());
    for line in lines(text).take_while(|line| line.start() < end) {
        let Some(span) = structure.spans.get(&line.number) else {
            outline.push(prose(line.span, line.extent()));
            continue;
        };
        // The blank lines above a table or a heading come and go with it.
        let start = gap_start(text, line.start());
        while outline.pop_if(|item| item.span.start() >= start).is_some() {}
        if structure.headings.contains(&line.number) {
            outlines.push(std::mem::take(&mut outline));
        }
        if let Some(&token) = structure.tokens.get(&line.number) {
            outline.push(OutlineLine { content: Content::Token(token), span: Span::at(start) });
        }
        for beside in [Span::new(line.start(), span.start()), Span::new(span.end(), line.end())] {
            if !beside.content(text).is_empty() {
                outline.push(prose(beside, beside));
            }
        }
    }
    outlines.push(outline);
    outlines
}

/// A line of prose starts with a space, so that it cannot pass for a token.
fn joined(outline: &[OutlineLine<'_>]) -> String {
    let line = |item: &OutlineLine<'_>| match item.content {
        Content::Prose(line) => format!(" {line}\n"),
        Content::Token(token) => format!("{token:?}\n"),
    };
    outline.iter().map(line).collect()
}

/// `merged` with their changes to the prose and the headings, and whether it has conflict markers.
pub fn merge(merged: Document, layouts: &Three<Layout<'_>>, markers: Markers) -> Result<(Document, bool)> {
    let now = layouts.base.layout_of(&merged);
    let layouts = Three { ours: &now, ..layouts.as_ref() };
    let outlines = layouts.map(outlines);
    let outlines_of = |section: &NamedSection| {
        layouts.zip(outlines.as_ref()).map(|(layout, outlines)| {
            layout.place(&section.name).and_then(|at| outlines.get(at)).map_or(&[][..], Vec::as_slice)
        })
    };
    for section in layouts.theirs.sections.iter().filter(|section| now.section(&section.name).is_none()) {
        let [base, _, theirs] = outlines_of(section).map(words).into_array();
        // Their words would have nowhere to go.
        if theirs != base && !theirs.is_empty() {
            return Err(verify::failure());
        }
    }
    if is_moved_twice(layouts, outlines.as_ref()) {
        return Err(verify::failure());
    }
    let mut merger = ProseMerger { document: &merged, markers, edits: Vec::new(), has_conflicts: false };
    for section in &now.sections {
        merger.edits.extend(heading(section, layouts)?);
        merger.merge(section, outlines_of(section), layouts.base.document.is_blank());
    }
    let ProseMerger { edits, has_conflicts, .. } = merger;
    if !has_conflicts {
        return Ok((verify::same_rows(merged, edits)?, false));
    }
    Ok((Intent::same_as(&merged).check_rows(merged.edited(edits)?)?, true))
}

/// Whether the sides have moved one line to different sections. It would be in both.
fn is_moved_twice(layouts: Three<&Layout<'_>>, outlines: Three<&Vec<Vec<OutlineLine<'_>>>>) -> bool {
    // A line that stands in several sections has no one home.
    let homes = layouts.zip(outlines).map(|(layout, outlines)| {
        let mut homes: HashMap<&str, Option<&SectionName>> = HashMap::new();
        for (section, outline) in layout.sections.iter().zip(outlines) {
            for line in words(outline) {
                homes.entry(line).and_modify(|home| *home = None).or_insert(Some(&section.name));
            }
        }
        homes
    });
    homes.base.keys().any(|line| {
        let homes = homes.as_ref().map(|homes| homes.get(line).copied().flatten()).complete();
        homes.is_some_and(|Three { base, ours, theirs }| ours != base && theirs != base && ours != theirs)
    })
}

/// The lines of prose that have text on them.
fn words<'a>(outline: &[OutlineLine<'a>]) -> Vec<&'a str> {
    outline.iter().filter_map(OutlineLine::prose).map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// The outlines of one section with only the tokens that they share. A base without prose takes those of the sides.
fn with_shared_tokens<'a>(outline: Three<&[OutlineLine<'a>]>) -> Three<Vec<OutlineLine<'a>>> {
    let tokens = outline.map(|outline| outline.iter().filter_map(OutlineLine::token).collect::<HashSet<_>>());
    let is_bare = words(outline.base).is_empty();
    let is_shared = |token: Token| {
        tokens.ours.contains(&token)
            && tokens.theirs.contains(&token)
            && (is_bare || tokens.base.contains(&token))
    };
    let mut outline: Three<Vec<OutlineLine<'_>>> = outline
        .map(|outline| outline.iter().copied().filter(|item| item.token().is_none_or(is_shared)).collect());
    if is_bare {
        outline.base = outline.ours.iter().copied().filter(|item| item.token().is_some()).collect();
    }
    outline
}

/// A base for two files that were added on both sides.
fn common_lines(ours: &str, theirs: &str) -> String {
    let theirs: HashSet<&str> = theirs.split_inclusive('\n').collect();
    ours.split_inclusive('\n').filter(|line| theirs.contains(line)).collect()
}

/// Our version, and the edits that it is to get.
struct ProseMerger<'a> {
    document: &'a Document,
    markers: Markers,
    edits: Vec<Edit>,
    has_conflicts: bool,
}

impl ProseMerger<'_> {
    fn merge(&mut self, section: &NamedSection, outline: Three<&[OutlineLine<'_>]>, is_new_file: bool) {
        let outline = with_shared_tokens(outline);
        let mut texts = outline.as_ref().map(|outline| joined(outline));
        if is_new_file {
            texts.base = common_lines(&texts.ours, &texts.theirs);
        }
        if texts.theirs == texts.base {
            return;
        }
        for region in TextMerge::from_lines(&texts.base, &texts.ours, &texts.theirs).regions() {
            let their_lines = outline.theirs[region.theirs_range()].iter().filter_map(OutlineLine::prose);
            let our_lines = outline.ours[region.ours_range()].iter().filter_map(OutlineLine::prose);
            let (opening, divider, closing) =
                (self.markers.opening(), self.markers.divider(), self.markers.closing());
            let lines = match region.resolution() {
                MergeResolution::Theirs => their_lines.collect(),
                MergeResolution::Conflict => {
                    self.has_conflicts = true;
                    let ours = [&*opening].into_iter().chain(our_lines);
                    ours.chain([&*divider]).chain(their_lines).chain([&*closing]).collect()
                }
                _ => continue,
            };
            self.replace(section, &outline.ours, region.ours_range(), lines);
        }
    }

    /// Puts `lines` in place of the prose among the outline in `range`. Tokens stay where they are.
    fn replace(
        &mut self,
        section: &NamedSection,
        outline: &[OutlineLine<'_>],
        range: Range<usize>,
        lines: Vec<&str>,
    ) {
        let (text, ending) = (self.document.text(), self.document.ending());
        let old_prose = outline[range.clone()].iter().filter(|item| item.prose().is_some());
        self.edits.extend(old_prose.map(|item| Edit::delete(item.span)));
        let Some(first_line) = lines.first() else { return };
        // A line that continues a paragraph stays with it; anything else goes below the tables that only one side has.
        let continues = range.is_empty() && !first_line.trim().is_empty();
        let at = match outline[..range.start].last() {
            Some(above) if continues && above.prose().is_some() => above.span.end(),
            _ => outline.get(range.start).map_or(section.span.end(), |item| item.span.start()),
        };
        let opening = if at == text.len() && !text.ends_with(['\n', '\r']) { ending } else { "" };
        self.edits.push(Edit::insert(at, [opening, &lines.join(ending), ending].concat()));
    }
}

/// Their change to the heading of one of our sections. Of a `Children of` heading, only the remark counts.
fn heading(section: &NamedSection, layouts: Three<&Layout<'_>>) -> Result<Option<Edit>> {
    let headings = layouts.map(|layout| {
        let (text, section) = (layout.document.text(), layout.section(&section.name)?);
        let whole = layout.heading(section)?.of(text);
        Some((whole, children_of(section.heading?.words.of(text)).map_or(whole, |(_, remark)| remark)))
    });
    let (Some(span), Some((_, ours)), Some((whole, theirs))) =
        (layouts.ours.heading(section), headings.ours, headings.theirs)
    else {
        return Ok(None);
    };
    let before =
        headings.base.map_or(if section.is_under_a_row() { "" } else { theirs }, |(_, before)| before);
    if theirs == before || theirs == ours {
        Ok(None)
    } else if ours == before {
        Ok(Some(Edit::replace(span, whole)))
    } else {
        Err(verify::failure())
    }
}
