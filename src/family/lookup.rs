//! Indexes that find rows by brief, claims, input or worker.
//!
//! A batch may ask thousands of times, so each index is built on first use and then updated as rows are staged.
//! Folded rows, which are in the archive, are indexed separately, and only if a search of the archive's text suggests a match.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::claim::Claim;
use super::claims::ClaimIndex;
use super::{Child, Family, wording};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::status::State;

/// A piece of work: a parent, and one of the keys by which a brief is compared.
type BriefKey = (Option<Id>, String);

/// The indexes of one family.
#[derive(Debug, Clone, Default)]
pub struct Lookups {
    pub claims: OnceLock<ClaimIndex>,
    /// Folded rows have an index of their own, so that most writes need not read the archive.
    live: OnceLock<Index>,
    folded: OnceLock<Index>,
}

/// Lists of rows by key. Entries are never removed, so a row that is found here must be checked against its present
/// cells.
#[derive(Debug, Clone, Default)]
struct Index {
    by_work: HashMap<BriefKey, Vec<RowIndex>>,
    /// Only accepted rows are in this one.
    by_claims: HashMap<Vec<String>, Vec<RowIndex>>,
    by_input: HashMap<Id, Vec<RowIndex>>,
    by_worker: HashMap<Id, Vec<RowIndex>>,
}

impl Index {
    fn of<'a>(children: impl Iterator<Item = Child<'a>>) -> Self {
        let mut index = Self::default();
        for child in children {
            index.add(child);
        }
        index
    }

    fn add(&mut self, child: Child<'_>) {
        fn list(rows: &mut Vec<RowIndex>, at: RowIndex) {
            if rows.last() != Some(&at) {
                rows.push(at);
            }
        }
        for key in child.optional(&Column::Brief).iter().flat_map(|brief| wording::keys(brief)) {
            list(self.by_work.entry((child.parent_id().cloned(), key)).or_default(), child.at);
        }
        if child.state() == State::Accepted && child.optional(&Column::Owns).is_some() {
            list(self.by_claims.entry(normal_forms(&child.claims())).or_default(), child.at);
        }
        if let Some(worker) = child.optional(&Column::Worker) {
            list(self.by_worker.entry(Id::from(&*worker)).or_default(), child.at);
        }
        for input in child.inputs() {
            list(self.by_input.entry(input).or_default(), child.at);
        }
    }
}

impl Lookups {
    /// Updates the indexes that have been built, after `child` was staged.
    pub fn note(&mut self, child: Child<'_>) {
        if let Some(live) = self.live.get_mut() {
            live.add(child);
        }
        if let Some(claims) = self.claims.get_mut() {
            // Whether a closed row still holds its claim may depend on the rows below it.
            for row in [child].into_iter().chain(child.ancestors().filter(|row| row.status().is_closed())) {
                claims.note(row);
            }
        }
    }
}

/// A set of claims as it is compared.
fn normal_forms(claims: &[Claim]) -> Vec<String> {
    let mut forms: Vec<String> = claims.iter().map(Claim::normal_form).collect();
    forms.sort_unstable();
    forms.dedup();
    forms
}

/// The index of the live rows and, if `with_folded`, that of the folded ones.
fn indexes(family: &Family, with_folded: bool) -> impl Iterator<Item = &Index> {
    let live = family.lookups.live.get_or_init(|| Index::of(family.rows()));
    let folded =
        || family.lookups.folded.get_or_init(|| Index::of(family.all_rows().filter(|row| row.is_archived())));
    [live].into_iter().chain(std::iter::once_with(folded).take(usize::from(with_folded)))
}

/// The children in these lists of `rows`, without those that the transaction has removed.
fn listed<'a>(
    family: &'a Family,
    rows: impl Iterator<Item = &'a Vec<RowIndex>>,
) -> impl Iterator<Item = Child<'a>> {
    rows.flatten().filter(|&&at| !family.staged.is_removed(at)).map(|&at| family.child(at))
}

/// A child of `parent`, other than `id`, that is open or accepted and whose brief has the words of `brief`.
pub fn with_same_brief<'a>(
    family: &'a Family,
    id: &Id,
    parent: Option<&Id>,
    brief: &str,
) -> Option<Child<'a>> {
    let keys = wording::keys(brief);
    let works = keys.clone().map(|key| (parent.cloned(), key));
    let indexes = indexes(family, family.archive.may_have_cell(brief));
    let lists = indexes.flat_map(|index| works.each_ref().map(|work| index.by_work.get(work))).flatten();
    listed(family, lists).find(|&child| {
        child.id() != id
            && (child.is_open() || child.state() == State::Accepted)
            && child.parent_id() == parent
            && wording::have_a_key_in_common(&wording::keys(&child.brief()), &keys)
    })
}

/// The first accepted row that owned just what `owns`, the text of an `owns` cell, names.
pub fn accepted_owner<'a>(family: &'a Family, owns: &str) -> Option<Child<'a>> {
    let forms = normal_forms(&Claim::all(owns, &family.project_paths));
    let indexes = indexes(family, family.archive.may_have_cell(owns));
    let mut rows = listed(family, indexes.filter_map(|index| index.by_claims.get(&forms)));
    rows.find(|&row| is_accepted_owner(row, owns))
}

/// Whether `child` is accepted, and owned just what `owns` names.
pub fn is_accepted_owner(child: Child<'_>, owns: &str) -> bool {
    child.state() == State::Accepted
        && normal_forms(&child.claims()) == normal_forms(&Claim::all(owns, &child.family.project_paths))
}

/// The rows whose worker is `worker`, live ones first.
pub fn worked_on_by<'a>(family: &'a Family, worker: &Id) -> Vec<Child<'a>> {
    let indexes = indexes(family, family.archive.may_hold(worker));
    let rows = listed(family, indexes.filter_map(|index| index.by_worker.get(worker)));
    rows.filter(|row| row.optional(&Column::Worker).as_deref() == Some(worker.as_str())).collect()
}

/// The rows that name `id` as an input.
pub fn dependants<'a>(family: &'a Family, id: &Id) -> Vec<Child<'a>> {
    let indexes = indexes(family, family.archive.may_hold(id));
    let mut rows: Vec<Child<'a>> =
        listed(family, indexes.filter_map(|index| index.by_input.get(id))).collect();
    rows.sort_by_key(|row| row.at);
    rows.dedup();
    rows.retain(|row| row.inputs().contains(id));
    rows
}
