//! What the dashboard shows: families with their trees, kept up to date at little cost.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::listed::{Listed, entries};
use super::ps::{Ps, Sieve, Sifted};
use super::scope::{self, is_narrowed};
use super::tally::Tally;
use crate::base::error::{Error, Result};
use crate::base::parallel::in_parallel;
use crate::command::show::{Show, Shown, Wanted};
use crate::command::snapshot::{Entry, Need};
use crate::command::tree::drawn_rows;
use crate::command::{Request, Workspace};
use crate::markdown::read::id::Id;
use crate::store::index::{Location, Search};
use crate::store::watch::Watch;

/// What may need a person: an attempt of a child, or a doubt of the family.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Concern {
    Child(Id, u32, Need),
    Doubt,
}

pub struct Watched {
    pub family: Listed,
    /// Each parent before its children.
    pub rows: Vec<Entry>,
    location: Location,
    read_at: Instant,
}

pub struct LiveOverview {
    workspace: Workspace,
    sieve: Sieve,
    /// The one family to watch, in place of all the project's.
    only: Option<Location>,
    watches: HashMap<OsString, Watch>,
    /// The newest first.
    pub families: Vec<Watched>,
    /// What has come to need a person and has not been announced, with the time at which it was first seen.
    unannounced: HashMap<(PathBuf, Concern), Instant>,
}

/// Begins to watch what `ps` would list.
pub struct WatchFamilies {
    pub request: Ps,
    /// Whether to watch only the family in use, even where no flag names it.
    pub only_current: bool,
}

impl Request for WatchFamilies {
    type Report = LiveOverview;

    fn run(self, workspace: &Workspace) -> Result<LiveOverview> {
        let only = (self.only_current || is_narrowed(workspace)).then(|| scope::current(workspace));
        Ok(LiveOverview::new(workspace, Sieve::new(self.request)?, only.transpose()?))
    }
}

impl LiveOverview {
    fn new(workspace: &Workspace, sieve: Sieve, only: Option<Location>) -> Self {
        let mut live = Self {
            workspace: workspace.clone(),
            sieve,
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

    /// The same overview, with finished families and folded rows if this one lacks them, and else without.
    pub fn with_all_toggled(&self) -> Self {
        let mut sieve = self.sieve.clone();
        sieve.request.all = !sieve.request.all;
        Self::new(&self.workspace, sieve, self.only.clone())
    }

    pub fn request(&self) -> &Ps {
        &self.sieve.request
    }

    pub fn tally(&self) -> Tally {
        Tally::of(self.families.iter().map(|watched| &watched.family))
    }

    /// One child with its whole answer and its history.
    pub fn show(&self, watched: &Watched, id: &Id) -> Result<Shown> {
        let mut workspace = self.workspace.clone();
        (workspace.settings.file, workspace.settings.thread) = (Some(watched.family.path.clone()), None);
        workspace.run(Show { id: id.clone(), wanted: Wanted::Result })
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
        let mut readings: BTreeMap<&OsStr, Option<Watched>> =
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
            None => scope::index(&self.workspace, self.sieve.request.everywhere, Search::Recent),
        }
    }

    fn watch(&mut self, path: &Path) -> &mut Watch {
        self.watches.entry(path.into()).or_insert_with(|| Watch::of_family(path))
    }

    fn sort(&mut self) {
        self.families.sort_by_key(|watched| std::cmp::Reverse(watched.family.updated));
    }

    /// The families to read though their files are the same: those in view, and a few of the rest in turn.
    fn aged(&self, in_view: &[PathBuf]) -> Vec<Location> {
        const IN_TURN: usize = 8;
        let now = Instant::now();
        let due = self.families.iter().filter(|watched| now - watched.read_at >= Duration::from_secs(1));
        let is_in_view = |watched: &&Watched| {
            in_view.iter().any(|path| path.as_os_str() == watched.family.path.as_os_str())
        };
        let (mut aged, mut others): (Vec<&Watched>, Vec<&Watched>) = due.partition(is_in_view);
        others.retain(|watched| !watched.family.is_finished());
        others.sort_by_key(|watched| watched.read_at);
        aged.extend(others.into_iter().take(IN_TURN));
        aged.into_iter().map(|watched| watched.location.clone()).collect()
    }

    fn read(&self, location: &Location, keeps_finished: bool) -> Option<Watched> {
        let damaged = |error: &Error| (Listed::damaged(location, error, self.workspace.now()), Vec::new());
        let (family, rows) = match self.sieve.sift(&self.workspace, location) {
            Sifted::Finished(_) if !keeps_finished => return None,
            Sifted::Wanted(snapshot) | Sifted::Finished(snapshot) => {
                let with_folded = self.sieve.request.all || self.sieve.request.pattern.is_some();
                let rows = entries(&snapshot, drawn_rows(&snapshot, with_folded).into_iter());
                let open = rows.iter().filter(|entry| entry.row.is_open()).cloned().collect();
                (Listed { tokens: snapshot.tokens(), ..Listed::of(location, &snapshot, open) }, rows)
            }
            Sifted::Damaged(error) => damaged(&error),
            Sifted::Out if self.only.is_some() && location.load().is_none() => {
                damaged(&scope::absence(&self.workspace, location))
            }
            Sifted::Out => return None,
        };
        Some(Watched { family, rows, location: location.clone(), read_at: Instant::now() })
    }

    /// Puts `new` in place of `old` as the family at `path`. True if its files are among the `changed`, or its rows or their needs differ.
    fn replace(
        &mut self,
        path: &Path,
        old: Option<Watched>,
        new: Option<Watched>,
        changed: &HashSet<PathBuf>,
    ) -> bool {
        let has_rows =
            |watched: &Option<Watched>| watched.as_ref().is_some_and(|watched| !watched.rows.is_empty());
        if self.watch(path).may_be_mid_save(!has_rows(&new)) && has_rows(&old) {
            self.families.extend(old);
            return false;
        }
        let (had, has) = (concerns(old.as_ref()), concerns(new.as_ref()));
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

fn outline(watched: Option<&Watched>) -> Option<Vec<&Id>> {
    Some(watched?.rows.iter().map(|entry| &entry.row.id).collect())
}

fn concerns(watched: Option<&Watched>) -> HashSet<Concern> {
    let mut concerns = HashSet::new();
    let Some(Watched { family, .. }) = watched else { return concerns };
    for entry in &family.open {
        if let Some(need) = entry.needs {
            concerns.insert(Concern::Child(entry.row.id.clone(), entry.row.attempt, need));
        }
    }
    if family.is_in_doubt() {
        concerns.insert(Concern::Doubt);
    }
    concerns
}
