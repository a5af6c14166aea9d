//! What the dashboard remembers: the chosen line, the search, the filter and the scrolling.

use std::path::PathBuf;

use super::items::{Filter, ListLine, items};
use crate::command::live::{LiveOverview, WatchedFamily};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::render::style::Styled;
use crate::view::child::ChildView;

/// What the keys act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputMode {
    List,
    /// The details, which then fill the screen.
    Details,
    Search,
    Help,
    Quit,
}

/// The selected family or child. It is kept by path and id, because a position in the list shifts when a file changes.
type SelectedItem = (PathBuf, Option<Id>);

/// The watched families, and where the user is among them.
pub struct Dashboard {
    pub(super) live: LiveOverview,
    pub(super) has_colour: bool,
    pub(super) mode: InputMode,
    pub(super) filter: Filter,
    pub(super) search: String,
    pub(super) items: Vec<ListLine>,
    /// The place of the chosen item, and that of the first one on the screen.
    pub(super) chosen: usize,
    pub(super) top: usize,
    /// How many lines the list or the details had room for when they were last drawn.
    pub(super) page: usize,
    /// How many lines of the details are scrolled out of sight.
    pub(super) scrolled: usize,
    /// The chosen child's answer and history, and the width that they were wrapped to. An answer can be long.
    pub(super) record: Option<(usize, Vec<Styled>)>,
    choice: Option<SelectedItem>,
}

impl Dashboard {
    /// The dashboard of `live`. It opens on the first child that needs action, or else on the first that runs.
    pub fn new(live: LiveOverview, has_colour: bool) -> Self {
        let mut view = Self {
            items: items(&live.families, Filter::Any, ""),
            live,
            has_colour,
            mode: InputMode::List,
            filter: Filter::Any,
            search: String::new(),
            chosen: 0,
            top: 0,
            page: 1,
            scrolled: 0,
            record: None,
            choice: None,
        };
        let first = |is_wanted: fn(&ChildView) -> bool| {
            let mut newest = view.items.iter().take_while(|item| item.family == 0);
            newest.position(|item| view.child(item).is_some_and(is_wanted))
        };
        let at = first(|child| child.attention.needs_action())
            .or_else(|| first(|child| child.row.state == State::Running));
        view.choose(at.unwrap_or(0));
        view
    }

    pub fn has_quit(&self) -> bool {
        self.mode == InputMode::Quit
    }

    /// Whether something has come to need a person since the last call.
    pub fn has_news(&mut self) -> bool {
        self.live.has_news()
    }

    /// Looks at the files again. True if more than ages has changed.
    pub fn refresh(&mut self) -> bool {
        let on_screen = self.items.iter().skip(self.top).take(self.page).chain(self.items.get(self.chosen));
        let mut in_view: Vec<PathBuf> =
            on_screen.map(|item| self.watched(item).family.path.clone()).collect();
        in_view.dedup();
        let has_changed = self.live.refresh(&in_view);
        if has_changed {
            self.list_again();
        }
        has_changed
    }

    pub(super) fn watched(&self, item: &ListLine) -> &WatchedFamily {
        &self.live.families[item.family]
    }

    pub(super) fn child(&self, item: &ListLine) -> Option<&ChildView> {
        self.watched(item).family.children.get(item.row?)
    }

    /// Selects the line `at`, or the last one if there are fewer.
    pub(super) fn choose(&mut self, at: usize) {
        self.chosen = at.min(self.items.len().saturating_sub(1));
        let Some(item) = self.items.get(self.chosen) else { return };
        let id = self.child(item).map(|child| child.row.id.clone());
        let choice = Some((self.watched(item).family.path.clone(), id));
        if choice != self.choice {
            self.choice = choice;
            self.scrolled = 0;
            self.record = None;
        }
    }

    /// Makes the list anew, and keeps the selection if that line is still in it.
    pub(super) fn list_again(&mut self) {
        self.items = items(&self.live.families, self.filter, &self.search);
        self.record = None;
        let is_chosen = |item: &ListLine| {
            self.choice.as_ref().is_some_and(|(path, id)| {
                self.child(item).map(|child| &child.row.id) == id.as_ref()
                    && self.watched(item).family.path == *path
            })
        };
        self.choose(self.items.iter().position(is_chosen).unwrap_or(self.chosen));
    }

    /// Makes the list anew after the search or the filter has changed, and moves the selection to a match.
    pub(super) fn narrow(&mut self) {
        self.list_again();
        if !self.items.get(self.chosen).is_some_and(|item| item.is_match) {
            self.choose(self.items.iter().position(|item| item.is_match).unwrap_or(0));
        }
    }

    /// Moves to the next line that needs a person, or with `is_backward` the one before, going round at the ends.
    pub(super) fn choose_next_needing_action(&mut self, is_backward: bool) {
        let count = self.items.len();
        let needs_action = |at: &usize| match self.child(&self.items[*at]) {
            Some(child) => child.attention.needs_action(),
            None => self.watched(&self.items[*at]).family.is_in_doubt(),
        };
        let mut others = (1..count).map(|step| (self.chosen + step) % count);
        if let Some(at) = if is_backward { others.rfind(needs_action) } else { others.find(needs_action) } {
            self.choose(at);
        }
    }
}
