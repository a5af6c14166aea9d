//! Folding moves closed rows to the archive and leaves a summary in their place. Unfolding moves them back.
//!
//! A row is folded whole, and only together with its descendants. A row that is open, in doubt or holding a claim is
//! never folded, and neither are its ancestors.

mod archiving;
mod layout;
mod naming;
pub mod summary;

use std::cell::OnceCell;
use std::collections::HashSet;

pub use self::archiving::check_archive;
use self::layout::Tally;
use self::summary::Generated;
use crate::base::error::Result;
use crate::family::{Child, Family};
use crate::markdown::edit::splice;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::{ByRow, RowIndex};
use crate::markdown::read::section::FileKind;
use crate::markdown::read::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::{Line, lines};
use crate::markdown::write::{self, Changes};

const USUAL_LIMIT: usize = 80;

/// The number of lines past which `document` is folded, or `None` for never. A `given` limit overrides the file's own
/// setting.
pub fn limit(document: &Document, given: Option<usize>) -> Option<usize> {
    Some(given.or(document.settings.max_lines).unwrap_or(USUAL_LIMIT)).filter(|&limit| limit > 0)
}

/// Whether a write or a fix may fold `document` without being asked. That needs a family title or field: a plain
/// table may be someone's own task list, from which rows must not disappear.
pub fn is_automatic(document: &Document) -> bool {
    let has_field = FieldLabel::ALL.iter().any(|&label| document.fields.get(label).is_some());
    document.kind() == FileKind::Family && (document.title.is_some() || has_field)
}

pub fn line_count(text: &str) -> usize {
    lines(text).count()
}

/// The first line past `limit`, if the text is that long.
pub fn line_past(text: &str, limit: usize) -> Option<Line> {
    // Counting line endings is quicker than finding lines, and settles it for most files.
    let endings = [b'\n', b'\r']
        .iter()
        .map(|&ending| memchr::memchr_iter(ending, text.as_bytes()).count())
        .sum::<usize>();
    if endings < limit { None } else { lines(text).nth(limit) }
}

/// The rows that can be folded, oldest first. Each is followed by its descendants.
pub struct FoldableRows<'a> {
    family: &'a Family,
    rows: Vec<RowIndex>,
    /// The numbers of rows after which a fold can stop without leaving a live row under a folded one.
    stops: Vec<usize>,
    /// What the archive holds already, and the lines of the summary that a fold replaces.
    before: OnceCell<(Tally, Vec<Span>)>,
}

impl<'a> FoldableRows<'a> {
    /// Every row that `famfile fold` would move.
    pub fn all(family: &'a Family) -> Self {
        Self::without(family, |_| false)
    }

    /// The rows that a write or a fix may fold without being asked. The `changed` rows are left out, so that the
    /// caller still sees them. So are rows with no result yet, and rows of a table that may not be about children.
    pub fn unasked(family: &'a Family, changed: &[Id]) -> Self {
        let document = &family.document;
        let changed = changed.iter().collect::<HashSet<&Id>>();
        let tables_of_children =
            document.tables.iter().filter(|table| document.sections[table.section].is_for_children());
        let headers: HashSet<&[Column]> = tables_of_children.map(|table| table.columns.list()).collect();
        Self::without(family, |child| {
            let is_foreign =
                !headers.is_empty() && !headers.contains(document.tables[child.row.table].columns.list());
            is_foreign || child.lacks_result() || changed.contains(child.id())
        })
    }

    /// Every foldable row, except those for which `is_spared` holds and their ancestors.
    fn without(family: &'a Family, is_spared: impl Fn(Child<'a>) -> bool) -> Self {
        let mut rows: Vec<Child<'_>> = family.rows().collect();
        let mut stays = ByRow::from(vec![false; rows.len()]);
        // Children come first in this order, so a row that stays can pass that on to its parent.
        for &child in rows.iter().rev() {
            stays[child.at] |=
                !child.status().is_closed() || child.is_doubtful() || child.holds_claim() || is_spared(child);
            if let Some(parent) = child.ancestors().find(|parent| !parent.is_archived()) {
                stays[parent.at] |= stays[child.at];
            }
        }
        rows.retain(|child| !stays[child.at] && family.document.kind() == FileKind::Family);
        rows.sort_by_cached_key(|child| (child.spawned_at(), child.at));
        let mut candidates = Self { family, rows: Vec::new(), stops: Vec::new(), before: OnceCell::new() };
        let mut is_taken = ByRow::from(vec![false; stays.len()]);
        for child in rows {
            if !is_taken[child.at] {
                for member in [child].into_iter().chain(child.live_descendants()) {
                    if is_taken[member.at] {
                        continue;
                    }
                    is_taken[member.at] = true;
                    candidates.rows.push(member.at);
                }
                candidates.stops.push(candidates.rows.len());
            }
        }
        candidates
    }

    /// The file's length once the first `count` rows are folded.
    fn lines_after(&self, count: usize) -> usize {
        let document = &self.family.document;
        let (archived, replaced) = self.before.get_or_init(|| {
            let mut tally = Tally::new();
            for folded in self.family.archive.document().into_iter().flat_map(layout::closed_rows) {
                *tally.entry(folded.label).or_default() += 1;
            }
            (tally, Generated::before_fold(document, self.family).spans)
        });
        let mut tally = archived.clone();
        for label in
            self.rows[..count].iter().filter_map(|&at| naming::label_of(document, &document.rows[at]))
        {
            *tally.entry(label).or_default() += 1;
        }
        let items = vec![String::new(); layout::estimated_items(&tally)];
        let mut edits = write::remove::rows(document, &self.rows[..count], &[]);
        edits.extend(write::summary::write(document, "totals".to_owned(), &items, replaced));
        line_count(&splice(document.text(), edits))
    }

    /// How many lines folding all of them saves. `None` if there are none, or the summary would take more lines than they do.
    pub fn saving(&self) -> Option<usize> {
        if self.rows.is_empty() {
            return None;
        }
        line_count(self.family.text()).checked_sub(self.lines_after(self.rows.len()))
    }

    /// Folds as few rows as will bring the file down to three quarters of `limit`. Returns `None` if there is nothing
    /// to fold, or the file would grow.
    pub fn shorten(self, limit: usize) -> Result<Option<Family>> {
        if self.saving().is_none() {
            return Ok(None);
        }
        let lines = line_count(self.family.text());
        Ok(Some(self.down_to(limit).fold()?).filter(|folded| line_count(folded.text()) <= lines))
    }

    /// Keeps only the oldest rows that must be folded to reach three quarters of `limit`.
    fn down_to(mut self, limit: usize) -> Self {
        let target = limit - limit.div_ceil(4);
        // Each row left is a line, which bounds the search however long the file is.
        let fewest = self.family.document.rows.len().saturating_sub(target);
        self.stops.retain(|&count| count >= fewest);
        let enough = self.stops.partition_point(|&count| self.lines_after(count) > target);
        self.rows.truncate(self.stops.get(enough).copied().unwrap_or(usize::MAX));
        self
    }

    /// The family with these rows folded and its summary written anew.
    pub fn fold(mut self) -> Result<Family> {
        let family = self.family;
        family.document.check_writable()?;
        check_archive(family)?;
        if self.rows.is_empty() {
            return summary::refresh(family);
        }
        self.rows.sort_unstable();
        let archive = archiving::add(family, &self.rows)?;
        let live = write::apply(&family.document, Changes { remove: self.rows, ..Changes::default() })?;
        let live = Generated::before_fold(&live, family).rewrite(&archive, &family.archive.name)?;
        family.with_files(live, family.archive.with_document(archive))
    }
}

/// Removes from the archive and the summary the rows that a write has brought back into the live file. `before` and
/// `after` are the family before and after that write. Returns `None` if no row came back.
pub fn unfold(before: &Family, after: &Family) -> Result<Option<Family>> {
    // A row cannot come back without the archive being parsed, and this spares other writes that cost.
    if !before.archive.is_parsed() {
        return Ok(None);
    }
    let Some(old_archive) = after.archive.document() else { return Ok(None) };
    let live_ids = after.document.rows.iter().map(|row| &row.id);
    let returned = live_ids.filter_map(|id| before.get(id)).filter(|child| child.is_archived());
    let Some(archive) = archiving::take_out(after, returned)? else { return Ok(None) };
    let live = Generated::from(&after.document, &[old_archive]).rewrite(&archive, &after.archive.name)?;
    after.with_files(live, after.archive.with_document(archive)).map(Some)
}

/// If a write has corrected the time of any of the rows `ids`, makes the same correction in their archived copies.
/// Returns `None` if there are no such copies.
pub fn retime_copies(before: &Family, after: &Family, ids: &HashSet<&Id>) -> Result<Option<Family>> {
    let is_retimed = |child: &Child<'_>| {
        let time = child.markdown(&Column::Spawned);
        after.get(child.id()).is_some_and(|now| !Time::cells_match(time, now.markdown(&Column::Spawned)))
    };
    let children =
        ids.iter().filter_map(|id| before.get(id)).filter(|child| !child.is_archived() && is_retimed(child));
    let Some(archive) = archiving::retime_copies(after, children)? else { return Ok(None) };
    after
        .with_files(Document::parse(after.document.shared_text())?, after.archive.with_document(archive))
        .map(Some)
}
