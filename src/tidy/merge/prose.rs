//! Merges everything that is not a row, by line and within each section.
//!
//! Each version of a section is reduced to an *outline*: its lines of prose, with a one-line token in place of each table, so
//! that prose keeps its position among the tables. The three outlines are merged as text, and the result is spliced into the
//! document whose rows are already merged. No edit here may change what a row means.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::{MergeResolution, TextMerge};

use super::layout::{Layout, NamedSection, SectionName, Subject};
use super::markers::Markers;
use super::three::Three;
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::section::children_of;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::{Line, gap_start, lines};
use crate::markdown::write::summary::REPLACED_COPIES;
use crate::markdown::write::verify::{self, ExpectedRows};

/// Stands in an outline for something that is merged elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    /// A table, by its index among the tables of its section.
    Table(usize),
    /// The summary's line of totals.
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
    /// The part of each line that is not prose. A comment beside a row, for example, still is.
    spans: HashMap<usize, Span>,
    tokens: HashMap<usize, Token>,
    headings: HashSet<usize>,
}

impl Structure {
    fn of(layout: &Layout<'_>) -> Self {
        let document = layout.document;
        let mut structure = Self::default();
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
            for line in [summary.line, summary.link_line] {
                let start = summary.span.start().max(line.start());
                structure.spans.insert(line.number, Span::new(start, summary.span.end().min(line.end())));
            }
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
    let text = layout.document.text();
    let structure = Structure::of(layout);
    let prose = |words: Span, span: Span| OutlineLine { content: Content::Prose(words.of(text)), span };
    let mut outlines = Vec::new();
    let mut outline: Vec<OutlineLine<'_>> = Vec::new();
    let end = gap_start(text, text.len());
    for line in lines(text).take_while(|line| line.start() < end) {
        let Some(span) = structure.spans.get(&line.number) else {
            outline.push(prose(line.span, line.extent()));
            continue;
        };
        // The blank lines above a table or a heading belong to it, and are not prose.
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

/// `outline` as text for the line merge. Each line of prose gets a space in front, so that it can never equal a token.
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
        // They changed the prose of a section that the merged file lacks, and that change would be lost.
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
    Ok((ExpectedRows::same_as(&merged).check_rows(merged.edited(edits)?)?, true))
}

/// Whether the sides have moved one line to different sections. Merging each section by itself would duplicate that line.
fn is_moved_twice(layouts: Three<&Layout<'_>>, outlines: Three<&Vec<Vec<OutlineLine<'_>>>>) -> bool {
    // The section of each line in each version, or `None` for a line that occurs more than once.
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

/// The three outlines of one section, without the tokens that only some of them have. Those would look like changes.
///
/// A base with no prose is given the tokens that the sides share, so that each side's prose keeps its position among them.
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

/// The lines of `ours` that `theirs` has too. They serve as the base when both sides have created the file.
fn common_lines(ours: &str, theirs: &str) -> String {
    let theirs: HashSet<&str> = theirs.split_inclusive('\n').collect();
    ours.split_inclusive('\n').filter(|line| theirs.contains(line)).collect()
}

/// Collects the edits that bring their prose into `document`.
struct ProseMerger<'a> {
    document: &'a Document,
    markers: Markers,
    edits: Vec<Edit>,
    has_conflicts: bool,
}

impl ProseMerger<'_> {
    /// Merges the prose of `section`, given its `outline` in each version.
    fn merge(&mut self, section: &NamedSection, outline: Three<&[OutlineLine<'_>]>, is_new_file: bool) {
        let outline = with_shared_tokens(outline);
        let mut texts = outline.as_ref().map(|outline| joined(outline));
        if is_new_file {
            texts.base = common_lines(&texts.ours, &texts.theirs);
        }
        if texts.theirs == texts.base {
            return;
        }
        // Folds add notes to this section by themselves, so two branches often do. Both sides' notes are true, and are kept.
        let keeps_both =
            matches!(&section.name.subject, Subject::Other { words, .. } if words == REPLACED_COPIES);
        for region in TextMerge::from_lines(&texts.base, &texts.ours, &texts.theirs).regions() {
            let their_lines = outline.theirs[region.theirs_range()].iter().filter_map(OutlineLine::prose);
            let our_lines = outline.ours[region.ours_range()].iter().filter_map(OutlineLine::prose);
            let opening = self.markers.opening();
            let divider = self.markers.divider();
            let closing = self.markers.closing();
            let lines = match region.resolution() {
                MergeResolution::Theirs => their_lines.collect(),
                MergeResolution::Conflict if keeps_both => {
                    let ours: HashSet<&str> = our_lines.clone().collect();
                    our_lines.chain(their_lines.filter(|line| !ours.contains(line))).collect()
                }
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

    /// Replaces the prose in `outline[range]` with `lines`. The tables in that range stay where they are.
    fn replace(
        &mut self,
        section: &NamedSection,
        outline: &[OutlineLine<'_>],
        range: Range<usize>,
        lines: Vec<&str>,
    ) {
        let text = self.document.text();
        let ending = self.document.ending();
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

/// The edit that gives `section` their heading, if only they changed it. It fails if both sides changed it differently.
///
/// Of a `Children of ID` heading only the remark after the id is compared, since renamed ids are merged elsewhere.
fn heading(section: &NamedSection, layouts: Three<&Layout<'_>>) -> Result<Option<Edit>> {
    // Each version's whole heading, and the part of it that is compared.
    let headings = layouts.map(|layout| {
        let text = layout.document.text();
        let section = layout.section(&section.name)?;
        let whole = layout.heading(section)?.of(text);
        Some((whole, children_of(section.heading?.words.of(text)).map_or(whole, |(_, remark)| remark)))
    });
    let (Some(span), Some((_, ours)), Some((whole, theirs))) =
        (layouts.ours.heading(section), headings.ours, headings.theirs)
    else {
        return Ok(None);
    };
    let before = match headings.base {
        Some((_, before)) => before,
        // famfile writes a new `Children of` heading without a remark, so any remark is a change.
        None if section.is_under_a_row() => "",
        None => theirs,
    };
    if theirs == before || theirs == ours {
        Ok(None)
    } else if ours == before {
        Ok(Some(Edit::replace(span, whole)))
    } else {
        Err(verify::failure())
    }
}
