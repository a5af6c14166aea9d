//! Merges everything that is not a row, by line and within each section.
//!
//! A section of each version is reduced to a skeleton: its prose, with a token for each table that the versions
//! share, so that prose keeps its place among them. The skeletons merge as text, and the difference goes into ours.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::{MergeResolution, TextMerge};

use super::layout::{Layout, Name, Part};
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
enum Landmark {
    /// By its place among the tables of its section.
    Table(usize),
    Totals,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Prose(&'a str),
    Token(Landmark),
}

/// A line of a skeleton, and where it stands in its file.
#[derive(Clone, Copy)]
struct Bone<'a> {
    content: Content<'a>,
    span: Span,
}

impl<'a> Bone<'a> {
    fn prose(&self) -> Option<&'a str> {
        if let Content::Prose(line) = self.content { Some(line) } else { None }
    }

    fn landmark(&self) -> Option<Landmark> {
        if let Content::Token(landmark) = self.content { Some(landmark) } else { None }
    }
}

/// What a version has besides prose, by line number.
#[derive(Default)]
struct Structure {
    /// The part of a line that is not prose.
    spans: HashMap<usize, Span>,
    landmarks: HashMap<usize, Landmark>,
    headings: HashSet<usize>,
}

impl Structure {
    fn of(layout: &Layout<'_>) -> Self {
        let (document, mut structure) = (layout.document, Self::default());
        for table in &document.tables {
            structure.add(document.lines_of(table));
        }
        for (name, _, table) in layout.tables() {
            structure.landmarks.insert(table.first.number, Landmark::Table(name.place));
        }
        for heading in layout.parts.iter().filter_map(|part| part.heading) {
            structure.add([heading.line, heading.last_line()]);
            structure.headings.insert(heading.line.number);
        }
        if let Some(summary) = &document.summary {
            structure.spans.insert(summary.line.number, summary.span);
            structure.landmarks.insert(summary.line.number, Landmark::Totals);
            structure.add(summary.bullets.iter().map(|bullet| bullet.line));
            structure.add(summary.lists.iter().flat_map(|list| &list.lines).copied());
        }
        structure
    }

    fn add(&mut self, lines: impl IntoIterator<Item = Line>) {
        self.spans.extend(lines.into_iter().map(|line| (line.number, line.span)));
    }
}

/// The skeleton of each part of a version.
fn skeletons<'a>(layout: &Layout<'a>) -> Vec<Vec<Bone<'a>>> {
    let (text, structure) = (layout.document.text(), Structure::of(layout));
    let prose = |words: Span, span: Span| Bone { content: Content::Prose(words.of(text)), span };
    let (mut skeletons, mut bones) = (Vec::new(), Vec::<Bone<'_>>::new());
    let end = gap_start(text, text.len());
    for line in lines(text).take_while(|line| line.start() < end) {
        let Some(span) = structure.spans.get(&line.number) else {
            bones.push(prose(line.span, line.extent()));
            continue;
        };
        // The blank lines above a table or a heading come and go with it.
        let start = gap_start(text, line.start());
        while bones.pop_if(|bone| bone.span.start() >= start).is_some() {}
        if structure.headings.contains(&line.number) {
            skeletons.push(std::mem::take(&mut bones));
        }
        if let Some(&landmark) = structure.landmarks.get(&line.number) {
            bones.push(Bone { content: Content::Token(landmark), span: Span::at(start) });
        }
        for beside in [Span::new(line.start(), span.start()), Span::new(span.end(), line.end())] {
            if !beside.content(text).is_empty() {
                bones.push(prose(beside, beside));
            }
        }
    }
    skeletons.push(bones);
    skeletons
}

/// A line of prose starts with a space, so that it cannot pass for a token.
fn joined(bones: &[Bone<'_>]) -> String {
    let line = |bone: &Bone<'_>| match bone.content {
        Content::Prose(line) => format!(" {line}\n"),
        Content::Token(landmark) => format!("{landmark:?}\n"),
    };
    bones.iter().map(line).collect()
}

/// `merged` with their changes to the prose and the headings, and whether it has conflict markers.
pub fn merge(merged: Document, layouts: &Three<Layout<'_>>, markers: Markers) -> Result<(Document, bool)> {
    let now = layouts.base.of_other(&merged);
    let layouts = Three { ours: &now, ..layouts.each() };
    let skeletons = layouts.map(skeletons);
    let bones_of = |part: &Part| {
        layouts.zip(skeletons.each()).map(|(layout, skeletons)| {
            layout.place(&part.name).and_then(|at| skeletons.get(at)).map_or(&[][..], Vec::as_slice)
        })
    };
    for part in layouts.theirs.parts.iter().filter(|part| now.part(&part.name).is_none()) {
        let [base, _, theirs] = bones_of(part).map(words).all();
        // Their words would have nowhere to go.
        if theirs != base && !theirs.is_empty() {
            return Err(verify::failure());
        }
    }
    if is_moved_twice(layouts, skeletons.each()) {
        return Err(verify::failure());
    }
    let mut target = Target { document: &merged, markers, edits: Vec::new(), has_conflicts: false };
    for part in &now.parts {
        target.edits.extend(heading(part, layouts)?);
        target.merge(part, bones_of(part), layouts.base.document.is_blank());
    }
    let Target { edits, has_conflicts, .. } = target;
    if !has_conflicts {
        return Ok((verify::same_rows(merged, edits)?, false));
    }
    Ok((Intent::same_as(&merged).check_rows(merged.edited(edits)?)?, true))
}

/// Whether the sides have moved one line to different sections. It would be in both.
fn is_moved_twice(layouts: Three<&Layout<'_>>, skeletons: Three<&Vec<Vec<Bone<'_>>>>) -> bool {
    // A line that stands in several sections has no one home.
    let homes = layouts.zip(skeletons).map(|(layout, skeletons)| {
        let mut homes: HashMap<&str, Option<&Name>> = HashMap::new();
        for (part, bones) in layout.parts.iter().zip(skeletons) {
            for line in words(bones) {
                homes.entry(line).and_modify(|home| *home = None).or_insert(Some(&part.name));
            }
        }
        homes
    });
    homes.base.keys().any(|line| {
        let homes = homes.each().map(|homes| homes.get(line).copied().flatten()).complete();
        homes.is_some_and(|Three { base, ours, theirs }| ours != base && theirs != base && ours != theirs)
    })
}

/// The lines of prose that have text on them.
fn words<'a>(bones: &[Bone<'a>]) -> Vec<&'a str> {
    bones.iter().filter_map(Bone::prose).map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// The skeletons of one section with only the tokens that they share. A base without prose takes those of the sides.
fn with_shared_tokens<'a>(bones: Three<&[Bone<'a>]>) -> Three<Vec<Bone<'a>>> {
    let landmarks = bones.map(|bones| bones.iter().filter_map(Bone::landmark).collect::<HashSet<_>>());
    let is_bare = words(bones.base).is_empty();
    let is_shared = |landmark: Landmark| {
        landmarks.ours.contains(&landmark)
            && landmarks.theirs.contains(&landmark)
            && (is_bare || landmarks.base.contains(&landmark))
    };
    let mut bones: Three<Vec<Bone<'_>>> = bones
        .map(|bones| bones.iter().copied().filter(|bone| bone.landmark().is_none_or(is_shared)).collect());
    if is_bare {
        bones.base = bones.ours.iter().copied().filter(|bone| bone.landmark().is_some()).collect();
    }
    bones
}

/// A base for two files that were added on both sides.
fn common_lines(ours: &str, theirs: &str) -> String {
    let theirs: HashSet<&str> = theirs.split_inclusive('\n').collect();
    ours.split_inclusive('\n').filter(|line| theirs.contains(line)).collect()
}

/// Our version, and the edits that it is to get.
struct Target<'a> {
    document: &'a Document,
    markers: Markers,
    edits: Vec<Edit>,
    has_conflicts: bool,
}

impl Target<'_> {
    fn merge(&mut self, part: &Part, bones: Three<&[Bone<'_>]>, is_new_file: bool) {
        let bones = with_shared_tokens(bones);
        let mut texts = bones.each().map(|bones| joined(bones));
        if is_new_file {
            texts.base = common_lines(&texts.ours, &texts.theirs);
        }
        if texts.theirs == texts.base {
            return;
        }
        for region in TextMerge::from_lines(&texts.base, &texts.ours, &texts.theirs).regions() {
            let their_lines = bones.theirs[region.theirs_range()].iter().filter_map(Bone::prose);
            let our_lines = bones.ours[region.ours_range()].iter().filter_map(Bone::prose);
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
            self.replace(part, &bones.ours, region.ours_range(), lines);
        }
    }

    /// Puts `lines` in place of the prose among the bones in `range`. Tokens stay where they are.
    fn replace(&mut self, part: &Part, bones: &[Bone<'_>], range: Range<usize>, lines: Vec<&str>) {
        let (text, ending) = (self.document.text(), self.document.ending());
        let old_prose = bones[range.clone()].iter().filter(|bone| bone.prose().is_some());
        self.edits.extend(old_prose.map(|bone| Edit::delete(bone.span)));
        let Some(first_line) = lines.first() else { return };
        // A line that continues a paragraph stays with it; anything else goes below the tables that only one side has.
        let continues = range.is_empty() && !first_line.trim().is_empty();
        let at = match bones[..range.start].last() {
            Some(above) if continues && above.prose().is_some() => above.span.end(),
            _ => bones.get(range.start).map_or(part.span.end(), |bone| bone.span.start()),
        };
        let opening = if at == text.len() && !text.ends_with(['\n', '\r']) { ending } else { "" };
        self.edits.push(Edit::insert(at, [opening, &lines.join(ending), ending].concat()));
    }
}

/// Their change to the heading of one of our sections. Of a `Children of` heading, only the remark counts.
fn heading(part: &Part, layouts: Three<&Layout<'_>>) -> Result<Option<Edit>> {
    let headings = layouts.map(|layout| {
        let (text, part) = (layout.document.text(), layout.part(&part.name)?);
        let whole = layout.heading(part)?.of(text);
        Some((whole, children_of(part.heading?.words.of(text)).map_or(whole, |(_, remark)| remark)))
    });
    let (Some(span), Some((_, ours)), Some((whole, theirs))) =
        (layouts.ours.heading(part), headings.ours, headings.theirs)
    else {
        return Ok(None);
    };
    let before = headings.base.map_or(if part.is_under_a_row() { "" } else { theirs }, |(_, before)| before);
    if theirs == before || theirs == ours {
        Ok(None)
    } else if ours == before {
        Ok(Some(Edit::replace(span, whole)))
    } else {
        Err(verify::failure())
    }
}
