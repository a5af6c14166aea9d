//! A three-way merge of a family file or an archive: by id and cell for rows, by section and line for prose.

mod arrange;
mod by_line;
mod cells;
mod columns;
mod decision;
mod head;
mod headers;
mod layout;
mod markers;
mod order;
mod prose;
mod renames;
mod rows;
mod sections;
mod summary;
mod three;
mod version;

use std::collections::HashSet;

use self::columns::ColumnChanges;
use self::headers::HeaderAdditions;
use self::layout::SectionNamer;
pub use self::markers::Markers;
pub use self::three::Three;
use self::version::{KeyRules, Version};
use crate::base::error::Result;
use crate::family::warning::Warning;
use crate::family::witness::summary::shortfall;
use crate::family::{Family, copies};
use crate::markdown::read::Document;
use crate::markdown::read::doubt::Cause;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::Kind;
use crate::markdown::write::verify;

/// Each version's archive, for a family file, or its family file, for an archive. They show where a row has moved.
/// One that is not known is `None`, and one that does not exist is blank.
pub type Companions = Three<Option<Document>>;

pub struct Merged {
    pub text: String,
    pub has_conflicts: bool,
    pub warnings: Vec<Warning>,
}

pub fn merge(texts: Three<String>, companions: &Companions, markers: Markers) -> Result<Merged> {
    let documents = texts.map(Document::parse).transpose()?;
    let is_archive = documents.as_ref().into_array().iter().any(|document| document.kind() == Kind::Archive);
    let file = FileMerge {
        kind: if is_archive { Kind::Archive } else { Kind::Family },
        documents: documents.as_ref(),
        companions: companions.as_ref().map(Option::as_ref),
        markers,
    };
    Ok(file.merge(file.merged_companion().as_ref()))
}

/// One of the two files of a family, to be merged.
struct FileMerge<'a> {
    kind: Kind,
    documents: Three<&'a Document>,
    companions: Three<Option<&'a Document>>,
    markers: Markers,
}

impl FileMerge<'_> {
    /// What git will make of the companion, in the same merge. It calls a driver only if all three versions differ.
    fn merged_companion(&self) -> Option<Document> {
        let documents = self.companions.complete()?;
        let Three { base, ours, theirs } = documents.map(Document::text);
        if theirs == base || theirs == ours {
            return Document::parse(documents.ours.shared_text()).ok();
        }
        if ours == base {
            return Document::parse(documents.theirs.shared_text()).ok();
        }
        let companion =
            |kind| FileMerge { kind, documents, companions: self.documents.map(Some), markers: self.markers };
        let merged = match self.kind {
            // The rows of the family file never depend on the merged archive, though its summary does.
            Kind::Archive => companion(Kind::Family).merge(None),
            Kind::Family => {
                companion(Kind::Archive).merge(Document::parse(self.merge(None).text).ok().as_ref())
            }
        };
        Document::parse(merged.text).ok()
    }

    fn merge(&self, merged_companion: Option<&Document>) -> Merged {
        let is_understood = self.is_understood();
        if is_understood && let Ok(merged) = self.by_row(merged_companion) {
            return merged;
        }
        // Where the sides are understood and still do not merge, they clash, whatever their lines would come to.
        let is_safe =
            |text: &str| !is_understood && by_line::keeps_meaning(text, self.documents, self.companions);
        let (text, has_conflicts) = by_line::merge(self.documents, self.markers, is_safe);
        Merged { text, has_conflicts, warnings: vec![Warning::MergedByLine] }
    }

    /// Whether a side's summary counts rows that its archive lacks. An exact summary would hide that.
    fn has_a_side_with_lost_rows(&self) -> bool {
        let Three { ours, theirs, .. } = self.documents.zip(self.companions);
        [ours, theirs]
            .into_iter()
            .any(|(live, archive)| archive.is_some_and(|archive| shortfall(live, archive).is_some()))
    }

    fn is_understood(&self) -> bool {
        let Three { base, ours, theirs } = self.documents;
        // A line that is not understood means what it does only where it stands, so such a file is not rearranged.
        let is_plain =
            |document: &Document| document.doubts.iter().all(|doubt| doubt.cause == Cause::UnknownStatus);
        // A placeholder has no id to be merged by, so words of theirs in one would be lost.
        let words = self.documents.map(placeholder_words);
        words.theirs.is_subset(&(&words.base | &words.ours))
            && is_plain(ours)
            && is_plain(theirs)
            && (base.is_blank() || is_plain(base))
    }

    fn by_row(&self, merged_companion: Option<&Document>) -> Result<Merged> {
        // An edit that touches many rows is made in all three versions, so that it hides no change to one of them.
        let documents = renames::propagate(head::align_fields(self.documents)?, self.companions)?;
        let namer = SectionNamer::of(documents.as_ref());
        let (documents, columns) = ColumnChanges::propagate(documents, self.companions, &namer)?;
        let layouts = documents.as_ref().map(|document| namer.layout(document));

        // Their tables come before the rows, to take them. The rows may take a section along, so this is done again after.
        let additions = HeaderAdditions::of(&layouts);
        let with_their_tables = |merged: Document| additions.add_to(sections::add(merged, &layouts)?);
        let ours = with_their_tables(Document::parse(documents.ours.shared_text())?)?;
        let key_rules = KeyRules::of(documents.as_ref(), self.companions, self.kind, &columns);
        let versions = Three { ours: &ours, ..documents.as_ref() }.zip(self.companions);
        let versions = versions
            .map(|(document, companion)| Version::new(document, companion, &key_rules))
            .transpose()?;
        let rows = rows::merge(&versions, &layouts, self.kind, merged_companion)?;
        let mut document = with_their_tables(rows.document)?;
        if !additions.are_all_in(&document, self.companions.theirs) {
            return Err(verify::failure());
        }
        document = arrange::all(sections::remove(document, &layouts)?, &layouts, &versions)?;

        document = summary::combine(document, documents.as_ref(), rows.folded_twice)?;
        if let (Kind::Family, Some(archives), Some(merged_archive)) =
            (self.kind, self.companions.complete(), merged_companion)
            && !self.has_a_side_with_lost_rows()
        {
            document = summary::make_exact(document, archives, merged_archive)?;
        }
        let (document, has_prose_conflicts) = prose::merge(document, &layouts, self.markers)?;
        let family = Family::without_archive(copies::write_down(document, rows.notes)?)?;
        if by_line::has_cycle(&family) {
            return Err(verify::failure());
        }
        Ok(Merged {
            text: markers::mark_rows(&family.document, &rows.conflicts, self.markers)?,
            has_conflicts: has_prose_conflicts || !rows.conflicts.is_empty(),
            warnings: rows.warnings,
        })
    }
}

fn placeholder_words(document: &Document) -> HashSet<&str> {
    let slots = document.tables.iter().flat_map(|table| &table.fillers).flat_map(|cells| &cells.slots);
    slots.map(|slot| slot.content(document.text())).filter(|cell| Id::from_cell(cell).is_some()).collect()
}
