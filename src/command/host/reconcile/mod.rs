//! The one reconciler: it compares the account of a conversation with a family, and gives the facts that bring the family up to date.
//!
//! Hooks and `import` both use it. It tells only what is news, so that it undoes no decision of a person's, and giving it
//! the same account twice changes nothing.

pub mod author;
mod pair;
mod rows;
mod turns;

use std::collections::{BTreeSet, HashMap};

use self::author::Author;
use self::pair::RowReconciler;
use self::rows::{Matches, match_rows};
use self::turns::{MissingTurns, last_step};
use crate::family::Child;
use crate::family::op::observe::text::row_id;
use crate::family::op::observe::{ChildInfo, ChildSelector, ConversationRows, Fact};
use crate::host::account::{Account, AccountedChild};
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Timestamp;

pub struct Reconciler<'a> {
    pub view: ConversationRows<'a>,
    pub now: Timestamp,
    pub mode: ReconcileMode<'a>,
}

pub enum ReconcileMode<'a> {
    /// Only rows that exist are moved. The hook's own event adds children, and says which are lost.
    Hook,
    Import {
        /// When the session's last file was written, which stands in for a time that no line gives.
        written: Option<Timestamp>,
        /// The children that an earlier import has given rows. `None` if there is no family.
        seen: Option<&'a BTreeSet<String>>,
        authors: &'a HashMap<Id, Author>,
    },
}

#[derive(Default)]
pub struct Reconciled {
    /// Each with its time.
    pub facts: Vec<(Timestamp, Fact)>,
    /// For each of the account's children, the name by which the family knows it. `None` if it has no row.
    pub host_ids: Vec<Option<String>>,
    /// Whether a folded row is being taken out, which takes a second pass.
    pub needs_second_pass: bool,
}

impl Reconciler<'_> {
    /// The facts that bring the family in line with `account`, each with the time at which it happened.
    pub fn reconcile(&self, account: &Account) -> Reconciled {
        let Matches { rows, invented } = self.matches(account);
        let mut reconciled = Reconciled::default();
        for row in invented {
            reconciled.needs_second_pass |= row.is_archived();
            reconciled
                .facts
                .push((last_step(row).unwrap_or(self.now), Fact::Withdrawn(row.id().to_string())));
        }
        // A row that was found by something other than its child's id keeps the name that it has.
        let mut names: HashMap<&str, String> = HashMap::new();
        for (child, row) in account.children.iter().zip(&rows) {
            if let Some(row) = *row
                && self.view.by_id(&child.child_info.id).is_none()
            {
                names.insert(
                    &child.child_info.id,
                    self.view.note(row).host_id.unwrap_or_else(|| row.id().to_string()),
                );
            }
        }
        let name = |id: &str| names.get(id).map_or(id, String::as_str).to_owned();
        for ((child, row), last_sign) in
            account.children.iter().zip(rows).zip(self.last_signs(&account.children))
        {
            let Some(missing) = self.missing_turns(child, row) else {
                reconciled.host_ids.push(None);
                continue;
            };
            let parent = match &child.child_info.parent {
                Some(ChildSelector::Id(id)) => Some(ChildSelector::Id(name(id))),
                other => other.clone(),
            };
            let child_info = ChildInfo {
                id: name(&child.child_info.id),
                parent,
                same_as: None,
                ..child.child_info.clone()
            };
            reconciled.host_ids.push(Some(child_info.id.clone()));
            let pair = RowReconciler { reconciler: self, child, child_info, row, last_sign };
            reconciled.facts.extend(pair.descriptions(&missing));
            reconciled.facts.extend(pair.steps(&missing));
        }
        reconciled
    }

    /// The row of each of the account's children, and the rows that an earlier import made in error.
    fn matches(&self, account: &Account) -> Matches<'_> {
        match self.mode {
            ReconcileMode::Import { authors, .. } => match_rows(self.view, account, authors),
            ReconcileMode::Hook => {
                let is_known = |row: &Child<'_>| self.view.family.notes.has_loaded(row.id());
                let rows = account
                    .children
                    .iter()
                    .map(|child| self.view.by_id(&child.child_info.id).filter(is_known));
                Matches { rows: rows.collect(), invented: Vec::new() }
            }
        }
    }

    fn author(&self, row: Child<'_>) -> Option<Author> {
        match self.mode {
            ReconcileMode::Import { authors, .. } => authors.get(row.id()).copied(),
            ReconcileMode::Hook => None,
        }
    }

    /// The turns of `child` that the family does not show yet. `None` if it is to have no row.
    fn missing_turns(&self, child: &AccountedChild, row: Option<Child<'_>>) -> Option<MissingTurns> {
        let seen = match (row, &self.mode) {
            (Some(row), _) => return Some(turns::missing_turns(self.view, child, row, self.author(row))),
            (None, ReconcileMode::Hook) => return None,
            (None, ReconcileMode::Import { seen, .. }) => seen,
        };
        let id = &child.child_info.id;
        let note = self.view.family.notes.get(&row_id(id));
        // The note of an import that was cut off can be ahead of its row, so that note alone shows nothing.
        let is_known_to_hooks = note.is_some_and(|note| !note.is_imported && note.host_id.is_some());
        if !seen.is_some_and(|seen| seen.contains(id) || is_known_to_hooks) {
            return Some(MissingTurns::From(0));
        }
        // A person has deleted its row. That stands until the child is resumed.
        let shown =
            note.map(|note| note.attempt.turn_number.map_or(note.attempt.number as usize, |turn| turn + 1))?;
        (shown < child.turns.len()).then_some(MissingTurns::From(shown))
    }

    /// When each child, or one below it, last wrote a line.
    fn last_signs(&self, children: &[AccountedChild]) -> Vec<Timestamp> {
        let written = match self.mode {
            ReconcileMode::Import { written, .. } => written,
            ReconcileMode::Hook => None,
        };
        let mut below: HashMap<&str, Timestamp> = HashMap::new();
        let mut signs = Vec::new();
        for child in children.iter().rev() {
            let names = [&child.child_info.id].into_iter().chain(&child.child_info.aliases);
            let of_descendants = names.filter_map(|name| below.get(name.as_str())).max().copied();
            let sign = child.last_line().or(written).max(of_descendants).unwrap_or(self.now).min(self.now);
            if let Some(ChildSelector::Id(parent) | ChildSelector::Alias(parent)) = &child.child_info.parent {
                below.entry(parent).and_modify(|latest| *latest = sign.max(*latest)).or_insert(sign);
            }
            signs.push(sign);
        }
        signs.reverse();
        signs
    }
}
