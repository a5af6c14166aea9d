//! The three-way merge of a family file or an archive, which git's merge driver runs.
//!
//! As in git, *ours* and *theirs* are the two sides, and the *base* is their common ancestor. The result is our version with
//! their changes spliced in: rows are matched by id and merged by cell, and prose is matched by section and merged by line.
//!
//! A merge without conflict markers must lose no change of either side's, and must close no open child. So any step that is
//! not sure of its result returns an error, and the file is then merged by line, or marked as one conflict.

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
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::FileKind;
use crate::markdown::write::verify;

/// A family has two files, the family file and its archive, and each is the other's *companion*. Git merges them separately,
/// so the companion's three versions are needed to see where a row has moved.
///
/// A version is `None` if it is not known, and blank if the file does not exist in it.
pub type Companions = Three<Option<Document>>;

pub struct Merged {
    pub text: String,
    pub has_conflicts: bool,
    pub warnings: Vec<Warning>,
}

/// Merges the three `texts` of one file. It fails only if one of them cannot be parsed.
pub fn merge(texts: Three<String>, companions: &Companions, markers: Markers) -> Result<Merged> {
    let documents = texts.map(Document::parse).transpose()?;
    let is_archive =
        documents.as_ref().into_array().iter().any(|document| document.kind() == FileKind::Archive);
    let file = FileMerge {
        kind: if is_archive { FileKind::Archive } else { FileKind::Family },
        documents: documents.as_ref(),
        companions: companions.as_ref().map(Option::as_ref),
        markers,
    };
    Ok(file.merge(file.merged_companion().as_ref()))
}

/// One of the two files of a family, to be merged.
struct FileMerge<'a> {
    kind: FileKind,
    documents: Three<&'a Document>,
    companions: Three<Option<&'a Document>>,
    markers: Markers,
}

impl FileMerge<'_> {
    /// Predicts what the companion will be after the same git merge. `None` if one of its versions is not known.
    fn merged_companion(&self) -> Option<Document> {
        let documents = self.companions.complete()?;
        let Three { base, ours, theirs } = documents.map(Document::text);
        // Git runs the driver only if all three versions differ. Otherwise it takes the side that changed.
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
            FileKind::Archive => companion(FileKind::Family).merge(None),
            FileKind::Family => {
                let merged_family = Document::parse(self.merge(None).text).ok();
                companion(FileKind::Archive).merge(merged_family.as_ref())
            }
        };
        Document::parse(merged.text).ok()
    }

    /// Merges by row if that is possible, and otherwise by line.
    fn merge(&self, merged_companion: Option<&Document>) -> Merged {
        let is_understood = self.is_understood();
        if is_understood && let Ok(merged) = self.by_row(merged_companion) {
            return merged;
        }
        // If the sides were understood and the merge by row failed, their edits really clash. That must be a conflict even
        // if their lines happen to merge.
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

    /// Whether famfile understands all three versions well enough to merge them by row.
    fn is_understood(&self) -> bool {
        let Three { base, ours, theirs } = self.documents;
        // Moving a line that is not understood could change its meaning. An unknown status is safe, since its row is known.
        let is_plain = |document: &Document| {
            document.doubts.iter().all(|doubt| doubt.cause == DoubtCause::UnknownStatus)
        };
        // A placeholder row, such as `| - | none yet |`, has no id to merge by, so any text that they added to one would be lost.
        let words = self.documents.map(placeholder_words);
        words.theirs.is_subset(&(&words.base | &words.ours))
            && is_plain(ours)
            && is_plain(theirs)
            && (base.is_blank() || is_plain(base))
    }

    /// The merge by row. An error means that the versions cannot safely be merged this way.
    fn by_row(&self, merged_companion: Option<&Document>) -> Result<Merged> {
        // Renaming an id or a column changes many rows, and would conflict with any other change to one of them. So first make
        // each side's renames in all three versions.
        let documents = head::align_fields(self.documents)?;
        let documents = renames::propagate(documents, self.companions)?;
        let namer = SectionNamer::of(documents.as_ref());
        let (documents, columns) = ColumnChanges::propagate(documents, self.companions, &namer)?;
        let layouts = documents.as_ref().map(|document| namer.layout(document));

        // Their new tables must exist before rows can go into them. Merging the rows can remove a section that has become
        // empty, so their tables are added once more afterwards.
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
        document = sections::remove(document, &layouts)?;
        document = arrange::all(document, &layouts, &versions)?;

        document = summary::combine(document, documents.as_ref(), rows.folded_twice)?;
        if let (FileKind::Family, Some(archives), Some(merged_archive)) =
            (self.kind, self.companions.complete(), merged_companion)
            && !self.has_a_side_with_lost_rows()
        {
            document = summary::make_exact(document, archives, merged_archive)?;
        }
        let (document, has_prose_conflicts) = prose::merge(document, &layouts, self.markers)?;
        let document = copies::add_notes(document, rows.notes)?;
        let family = Family::without_archive(document)?;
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

/// The cells with text in them, in the placeholder rows of `document`.
fn placeholder_words(document: &Document) -> HashSet<&str> {
    let slots = document.tables.iter().flat_map(|table| &table.fillers).flat_map(|cells| &cells.slots);
    slots.map(|slot| slot.content(document.text())).filter(|cell| Id::from_cell(cell).is_some()).collect()
}
