//! Finds the rows whose claims overlap, so that two children never own the same paths at once.
//!
//! Claims are indexed by their fixed prefix, so a search does not compare every pair. A row never clashes with its
//! own ancestors or descendants.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;

use super::claim::Claim;
use super::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::index::RowIndex;

/// Another row's claim that overlaps one's own.
#[derive(Clone)]
pub struct Clash<'a> {
    pub holder: Child<'a>,
    pub path: String,
}

/// A claim that is held although an earlier row holds one that overlaps it, as after a merge or a hand edit.
pub struct Overlap<'a> {
    pub child: Child<'a>,
    pub path: String,
    pub earlier: Clash<'a>,
}

/// The claims that rows hold at present, by fixed prefix and then by holder.
#[derive(Debug, Clone, Default)]
pub struct ClaimIndex {
    by_prefix: BTreeMap<Vec<String>, BTreeMap<RowIndex, Vec<Claim>>>,
    prefixes_of: HashMap<RowIndex, Vec<Vec<String>>>,
}

impl ClaimIndex {
    /// What `rows` hold.
    pub fn of<'a>(rows: impl Iterator<Item = Child<'a>>) -> Self {
        let mut index = Self::default();
        for child in rows {
            index.note(child);
        }
        index
    }

    /// Replaces the entries of `child` with the claims that it holds now.
    pub fn note(&mut self, child: Child<'_>) {
        for prefix in self.prefixes_of.remove(&child.at).into_iter().flatten() {
            if let Some(holders) = self.by_prefix.get_mut(&prefix) {
                holders.remove(&child.at);
                if holders.is_empty() {
                    self.by_prefix.remove(&prefix);
                }
            }
        }
        if !child.holds_claim() {
            return;
        }
        for claim in child.claims() {
            self.add(child.at, claim);
        }
    }

    fn add(&mut self, holder: RowIndex, claim: Claim) {
        self.prefixes_of.entry(holder).or_default().push(claim.prefix().to_vec());
        self.by_prefix.entry(claim.prefix().to_vec()).or_default().entry(holder).or_default().push(claim);
    }

    /// The holders of claims that overlap `claim`. They are found one by one, so a caller that wants the first pays for no more.
    fn overlapping(&self, claim: Claim) -> impl Iterator<Item = (RowIndex, &Claim)> {
        let prefix = claim.prefix().to_vec();
        let above: Vec<_> =
            (0..prefix.len()).filter_map(|length| self.by_prefix.get(&prefix[..length])).collect();
        let from_here =
            self.by_prefix.range::<[String], _>((Bound::Included(prefix.as_slice()), Bound::Unbounded));
        let below =
            from_here.take_while(move |(other, _)| other.starts_with(&prefix)).map(|(_, holders)| holders);
        let holders = above.into_iter().chain(below).flatten();
        holders.filter_map(move |(&holder, held)| {
            Some((holder, held.iter().find(|held| held.overlaps(&claim))?))
        })
    }
}

/// Answers questions about the claims in one family.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    family: &'a Family,
    /// The only claims that count, if not all do.
    among: Option<&'a ClaimIndex>,
}

impl<'a> Claims<'a> {
    pub fn of(family: &'a Family) -> Self {
        Self { family, among: None }
    }

    /// Only those of the family's claims that are in `index`.
    pub fn among(family: &'a Family, index: &'a ClaimIndex) -> Self {
        Self { family, among: Some(index) }
    }

    /// A row that holds a claim is never folded, so the live rows are enough.
    fn index(self) -> &'a ClaimIndex {
        self.among
            .unwrap_or_else(|| self.family.lookups.claims.get_or_init(|| ClaimIndex::of(self.family.rows())))
    }

    /// The claims that overlap what `child` owns, one for each holder. Its ancestors and descendants never clash with it.
    pub fn clashes(self, child: Child<'a>) -> impl Iterator<Item = Clash<'a>> {
        let is_related = move |holder: Child<'_>| {
            holder.id() == child.id() || holder.is_under(child) || child.is_under(holder)
        };
        let mut seen = HashSet::new();
        let found = child.claims().into_iter().flat_map(move |claim| self.index().overlapping(claim));
        found
            .filter(move |(holder, _)| seen.insert(*holder))
            .map(move |(holder, claim)| Clash { holder: self.family.child(holder), path: claim.text.clone() })
            .filter(move |clash| !is_related(clash.holder) && clash.holder.holds_claim())
    }

    /// Each held claim that overlaps that of an earlier row, in tree order. Only one earlier row is given for each,
    /// so the work is linear in the number of claims.
    pub fn overlaps(self) -> Vec<Overlap<'a>> {
        let mut earlier = ClaimIndex::default();
        let mut overlaps = Vec::new();
        let mut holder_of: HashMap<String, RowIndex> = HashMap::new();
        for child in self.family.rows().filter(|child| child.holds_claim()) {
            // Parents come first, so the only relatives among the earlier rows are ancestors.
            let lineage: HashSet<RowIndex> =
                [child].into_iter().chain(child.ancestors()).map(|row| row.at).collect();
            let mut new_claims = Vec::new();
            for claim in child.claims() {
                let same = holder_of.get(&claim.text).filter(|holder| !lineage.contains(holder));
                let found = same.map(|&holder| (holder, claim.text.clone())).or_else(|| {
                    let (holder, held) =
                        earlier.overlapping(claim.clone()).find(|(holder, _)| !lineage.contains(holder))?;
                    Some((holder, held.text.clone()))
                });
                overlaps.extend(found.map(|(holder, path)| Overlap {
                    child,
                    path: claim.text.clone(),
                    earlier: Clash { holder: self.family.child(holder), path },
                }));
                // Whatever overlaps a repeated claim overlaps the first one too, so only that is indexed.
                if same.is_none() {
                    holder_of.insert(claim.text.clone(), child.at);
                    new_claims.push(claim);
                }
            }
            for claim in new_claims {
                earlier.add(child.at, claim);
            }
        }
        overlaps
    }
}

impl Child<'_> {
    /// What its `owns` cell names, whether or not it holds that now.
    pub(crate) fn claims(self) -> Vec<Claim> {
        Claim::all(&self.optional(&Column::Owns).unwrap_or_default(), &self.family.project_paths)
    }
}
