//! The lines of the list: which families and children the search and the filter let through.

use super::panes::branches;
use crate::command::live::WatchedFamily;
use crate::markdown::read::status::{State, Status};
use crate::view::child::ChildView;

/// Which children are listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Any,
    Open,
    NeedsYou,
    In(State),
    Failed,
}

impl Filter {
    const CYCLE: [Self; 9] = [
        Self::Any,
        Self::Open,
        Self::NeedsYou,
        Self::In(State::Running),
        Self::In(State::Submitted),
        Self::In(State::Indeterminate),
        Self::In(State::Allocated),
        Self::In(State::Accepted),
        Self::Failed,
    ];

    /// The filter that is `steps` further on in the cycle.
    pub fn turned(self, steps: isize) -> Self {
        let at = Self::CYCLE.iter().position(|filter| *filter == self).unwrap_or(0);
        Self::CYCLE[(at + Self::CYCLE.len()).saturating_add_signed(steps) % Self::CYCLE.len()]
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Open => "open",
            Self::NeedsYou => "needs you",
            Self::In(state) => state.word(),
            Self::Failed => Status::ClosedFailed.name(),
        }
    }

    fn admits(self, child: &ChildView) -> bool {
        match self {
            Self::Any => true,
            Self::Open => !child.row.status.is_closed(),
            Self::NeedsYou => child.attention.needs_action(),
            Self::In(state) => child.row.state == state,
            Self::Failed => child.row.status == Status::ClosedFailed,
        }
    }
}

/// One line of the list.
pub struct ListLine {
    /// The family's place among those that are watched.
    pub family: usize,
    /// The child's place among the family's rows, unless this is the family's own line.
    pub row: Option<usize>,
    pub branch: String,
    /// False for a line that is only there as the ancestor of a match.
    pub is_match: bool,
}

/// The lines for those of `families` and their children that pass `filter` and contain `search`, in any letter case.
pub fn items(families: &[WatchedFamily], filter: Filter, search: &str) -> Vec<ListLine> {
    let search = search.to_lowercase();
    let is_found = |text: &str| search.is_empty() || text.to_lowercase().contains(&search);
    let mut items = Vec::new();
    for (family, watched) in families.iter().enumerate() {
        let listed = &watched.family;
        let is_named = is_found(&listed.name()) || listed.thread.as_deref().is_some_and(is_found);
        let matches = |child: &ChildView| {
            let texts = [Some(child.row.id.as_str()), Some(&child.row.brief), child.row.result.as_deref()];
            filter.admits(child) && (is_named || texts.into_iter().flatten().any(is_found))
        };
        let rows = with_ancestors(&watched.family.children, matches);
        // A doubt could hide a child in any state, so no filter hides a family that has one.
        let is_match = is_named && (filter == Filter::Any || listed.is_in_doubt());
        if rows.is_empty() && !is_match {
            continue;
        }
        items.push(ListLine { family, row: None, branch: String::new(), is_match });
        let children: Vec<&ChildView> = rows.iter().map(|&(row, _)| &watched.family.children[row]).collect();
        for ((row, is_match), branch) in rows.into_iter().zip(branches(&children)) {
            items.push(ListLine { family, row: Some(row), branch, is_match });
        }
    }
    items
}

/// The index of each of `rows` that `matches` or has a descendant that does, with whether it matches itself.
fn with_ancestors(rows: &[ChildView], matches: impl Fn(&ChildView) -> bool) -> Vec<(usize, bool)> {
    let mut kept: Vec<(usize, bool)> = Vec::new();
    for (at, child) in rows.iter().enumerate().rev() {
        let is_match = matches(child);
        if is_match || kept.last().is_some_and(|&(below, _)| child.row.depth < rows[below].row.depth) {
            kept.push((at, is_match));
        }
    }
    kept.reverse();
    kept
}
