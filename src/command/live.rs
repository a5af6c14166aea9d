//! The families that the dashboard shows, kept up to date by polling.
//!
//! A family is read again only when its files have changed, or when the ages shown for it need to move on. A family
//! that looks empty for one reading is not believed at once, since an editor may be in the middle of saving it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::overview::filter::{FamilyFilter, Filtered, Selection};
use super::overview::scope;
use super::overview::scope::is_narrowed;
use super::show::{ShowArgs, ShowReport};
use super::{Request, Workspace};
use crate::base::error::{Error, Result};
use crate::base::parallel::in_parallel;
use crate::markdown::read::id::Id;
use crate::store::index::{Freshness, Location};
use crate::store::watch::Watch;
use crate::view::attention::Attention;
use crate::view::child::{ChildView, Detail};
use crate::view::family::FamilyView;
use crate::view::tally::OpenCounts;

/// What may need a person: an attempt of a child, or a doubt of the family.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Alert {
    Child(Id, u32, Attention),
    Doubt,
}

/// One family as it was last read.
pub struct WatchedFamily {
    pub family: FamilyView,
    location: Location,
    read_at: Instant,
}

/// The watched families, and what is needed to notice changes to them.
pub struct LiveOverview {
    workspace: Workspace,
    filter: FamilyFilter,
    /// The one family to watch, in place of all the project's.
    only: Option<Location>,
    watches: HashMap<OsString, Watch>,
    /// The newest first.
    pub families: Vec<WatchedFamily>,
    /// What has come to need a person and has not been announced, with the time at which it was first seen.
    unannounced: HashMap<(PathBuf, Alert), Instant>,
}

/// Begins to watch what `ps` would list.
pub struct WatchFamilies {
    pub selection: Selection,
    /// Whether to watch only the family in use, even where no flag names it.
    pub only_current: bool,
}

impl Request for WatchFamilies {
    type Report = LiveOverview;

    fn run(self, workspace: &Workspace) -> Result<LiveOverview> {
        let only = (self.only_current || is_narrowed(workspace)).then(|| scope::current(workspace));
        Ok(LiveOverview::new(workspace, FamilyFilter::new(self.selection)?, only.transpose()?))
    }
}

impl LiveOverview {
    fn new(workspace: &Workspace, filter: FamilyFilter, only: Option<Location>) -> Self {
        let mut live = Self {
            workspace: workspace.clone(),
            filter,
            only,
            watches: HashMap::new(),
            families: Vec::new(),
            unannounced: HashMap::new(),
        };
        let mut locations = live.locations();
        locations.retain(|location| live.watch(location.path()).has_changed());
        let watched = in_parallel(&locations, |location| live.read(location, live.only.is_some()));
        live.families = watched.into_iter().flatten().collect();
        live.sort();
        live
    }

    /// The same overview with `--all` switched on or off, read anew.
    pub fn with_all_toggled(&self) -> Self {
        let mut filter = self.filter.clone();
        filter.selection.all = !filter.selection.all;
        Self::new(&self.workspace, filter, self.only.clone())
    }

    pub fn selection(&self) -> &Selection {
        &self.filter.selection
    }

    pub fn tally(&self) -> OpenCounts {
        OpenCounts::of(self.families.iter().map(|watched| &watched.family))
    }

    /// One child with its whole answer and its history.
    pub fn show(&self, watched: &WatchedFamily, id: &Id) -> Result<ShowReport> {
        let mut workspace = self.workspace.clone();
        workspace.settings.file = Some(watched.family.path.clone());
        workspace.settings.thread = None;
        workspace.run(ShowArgs { id: id.clone(), result: true, handover: false })
    }

    /// Reads again each family whose files have changed. To keep ages current, it also reads those `in_view` and a few others.
    ///
    /// True if more than ages has changed. A family that finishes stays, so that its answers can be read.
    pub fn refresh(&mut self, in_view: &[PathBuf]) -> bool {
        let mut locations = self.locations();
        let before = self.families.len();
        let present: HashSet<&OsStr> = locations.iter().map(|location| location.path().as_os_str()).collect();
        self.families.retain(|watched| present.contains(watched.location.path().as_os_str()));
        let mut has_changed = self.families.len() < before;
        locations.retain(|location| self.watch(location.path()).has_changed());
        let changed: HashSet<PathBuf> = locations.iter().map(|location| location.path().to_owned()).collect();
        locations.extend(self.aged(in_view));
        let readings = in_parallel(&locations, |location| self.read(location, true));
        let mut readings: BTreeMap<&OsStr, Option<WatchedFamily>> =
            locations.iter().map(|location| location.path().as_os_str()).zip(readings).collect();
        for old in std::mem::take(&mut self.families) {
            match readings.remove_entry(old.family.path.as_os_str()) {
                Some((path, new)) => has_changed |= self.replace(Path::new(path), Some(old), new, &changed),
                None => self.families.push(old),
            }
        }
        for (path, new) in readings {
            has_changed |= self.replace(Path::new(path), None, new, &changed);
        }
        if has_changed {
            self.sort();
        }
        has_changed
    }

    /// Whether something has come to need a person since the last call.
    ///
    /// It must have lasted for a moment, since a host reports a child's end just before it delivers the result.
    pub fn has_news(&mut self) -> bool {
        const MOMENT: Duration = Duration::from_secs(1);
        let before = self.unannounced.len();
        self.unannounced.retain(|_, since| since.elapsed() < MOMENT);
        self.unannounced.len() < before
    }

    fn locations(&self) -> Vec<Location> {
        match &self.only {
            Some(location) => vec![location.clone()],
            None => scope::index(&self.workspace, self.filter.selection.everywhere, Freshness::Recent),
        }
    }

    fn watch(&mut self, path: &Path) -> &mut Watch {
        self.watches.entry(path.into()).or_insert_with(|| Watch::of_family(path))
    }

    fn sort(&mut self) {
        self.families.sort_by_key(|watched| std::cmp::Reverse(watched.family.updated));
    }

    /// The families to read again although their files have not changed, so that their ages move on: those `in_view`,
    /// and a few of the others in turn.
    fn aged(&self, in_view: &[PathBuf]) -> Vec<Location> {
        const IN_TURN: usize = 8;
        let now = Instant::now();
        let due = self.families.iter().filter(|watched| now - watched.read_at >= Duration::from_secs(1));
        let is_in_view = |watched: &&WatchedFamily| {
            in_view.iter().any(|path| path.as_os_str() == watched.family.path.as_os_str())
        };
        let (mut aged, mut others): (Vec<&WatchedFamily>, Vec<&WatchedFamily>) = due.partition(is_in_view);
        others.retain(|watched| !watched.family.verdict.is_finished());
        others.sort_by_key(|watched| watched.read_at);
        aged.extend(others.into_iter().take(IN_TURN));
        aged.into_iter().map(|watched| watched.location.clone()).collect()
    }

    /// Reads the family at `location`. A finished one is left out, unless `keeps_finished`.
    fn read(&self, location: &Location, keeps_finished: bool) -> Option<WatchedFamily> {
        let unreadable = |error: &Error| FamilyView::unreadable(location, error, self.workspace.now());
        let family = match self.filter.apply(&self.workspace, location) {
            Filtered::Finished(_) if !keeps_finished => return None,
            Filtered::Wanted(snapshot) | Filtered::Finished(snapshot) => {
                let with_folded = self.filter.selection.all || self.filter.selection.grep.is_some();
                let children =
                    ChildView::of_each(&snapshot, snapshot.drawn_rows(with_folded), Detail::Activity);
                FamilyView::with_tokens(&snapshot, children)
            }
            Filtered::Unreadable(error) => unreadable(&error),
            Filtered::Out if self.only.is_some() && location.load().is_none() => {
                unreadable(&scope::absence(&self.workspace, location))
            }
            Filtered::Out => return None,
        };
        Some(WatchedFamily { family, location: location.clone(), read_at: Instant::now() })
    }

    /// Puts the `new` reading of the family at `path` in place of the `old` one, and notes what has come to need a
    /// person.
    ///
    /// Returns whether the list must be made again: the family's files are among the `changed`, or its rows or alerts
    /// differ.
    fn replace(
        &mut self,
        path: &Path,
        old: Option<WatchedFamily>,
        new: Option<WatchedFamily>,
        changed: &HashSet<PathBuf>,
    ) -> bool {
        let has_rows = |watched: &Option<WatchedFamily>| {
            watched.as_ref().is_some_and(|watched| !watched.family.children.is_empty())
        };
        if self.watch(path).may_be_mid_save(!has_rows(&new)) && has_rows(&old) {
            self.families.extend(old);
            return false;
        }
        let had = concerns(old.as_ref());
        let has = concerns(new.as_ref());
        let has_changed =
            changed.contains(path) || had != has || outline(old.as_ref()) != outline(new.as_ref());
        for concern in had.difference(&has) {
            self.unannounced.remove(&(path.to_owned(), concern.clone()));
        }
        for concern in has.difference(&had) {
            self.unannounced.insert((path.to_owned(), concern.clone()), Instant::now());
        }
        self.families.extend(new);
        has_changed
    }
}

/// The ids of a family's listed rows, by which two readings are compared.
fn outline(watched: Option<&WatchedFamily>) -> Option<Vec<&Id>> {
    Some(watched?.family.children.iter().map(|child| &child.row.id).collect())
}

/// All that needs a person in a family.
fn concerns(watched: Option<&WatchedFamily>) -> HashSet<Alert> {
    let mut concerns = HashSet::new();
    let Some(WatchedFamily { family, .. }) = watched else { return concerns };
    for child in family.children.iter().filter(|child| child.attention.needs_action()) {
        concerns.insert(Alert::Child(child.row.id.clone(), child.row.attempt, child.attention));
    }
    if family.is_in_doubt() {
        concerns.insert(Alert::Doubt);
    }
    concerns
}
