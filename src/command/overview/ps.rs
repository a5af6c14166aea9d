//! `ps`: every family that has an open child or a doubt, the newest first.

use std::path::Path;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use serde::Serialize;

use super::listed::{Listed, entries};
use super::scope;
use super::tally::Tally;
use crate::base::error::{Error, Result};
use crate::base::parallel::in_parallel;
use crate::base::secrets::mask;
use crate::base::text::shorten;
use crate::command::since::Since;
use crate::command::snapshot::Snapshot;
use crate::command::{Report, Request, Workspace, list};
use crate::family::Child;
use crate::family::warning::Warning;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::State;
use crate::store::index::{Location, Search};

#[derive(Debug, Clone, Default)]
pub struct Ps {
    /// Whether finished families and closed rows are wanted too.
    pub all: bool,
    pub since: Option<Since>,
    pub pattern: Option<String>,
    /// A glob. Only the children that changed a file which it matches are wanted, closed ones too.
    pub touched: Option<String>,
    pub everywhere: bool,
    pub search: Search,
    pub stale_after: Option<Duration>,
}

impl Ps {
    /// Whether an open family may be left out, so that an empty list does not mean that nothing is open.
    pub fn is_filtered(&self) -> bool {
        self.since.is_some() || self.pattern.is_some() || self.touched.is_some()
    }
}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub families: Vec<Listed>,
    pub tally: Tally,
    /// How many finished families `--all` would add.
    pub finished: usize,
    /// How many children have failed in the past day, in finished families too.
    pub recently_failed: usize,
    #[serde(skip)]
    pub shows_closed: bool,

    #[serde(skip)]
    pub is_filtered: bool,
    #[serde(skip)]
    pub is_by_file: bool,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

/// Which families a [`Ps`] asks for.
#[derive(Clone)]
pub(super) struct Sieve {
    pub request: Ps,
    pattern: Option<Regex>,
    touched: Option<GlobMatcher>,
}

/// What a [`Sieve`] makes of a location.
pub(super) enum Sifted {
    /// There is no family, or it does not match.
    Out,
    /// It matches, but is finished.
    Finished(Box<Snapshot>),
    Wanted(Box<Snapshot>),
    Damaged(Error),
}

impl Sieve {
    pub fn new(request: Ps) -> Result<Self> {
        Ok(Self {
            touched: request.touched.as_deref().map(glob).transpose()?,
            pattern: request.pattern.as_deref().map(list::pattern).transpose()?,
            request,
        })
    }

    pub fn sift(&self, workspace: &Workspace, location: &Location) -> Sifted {
        match scope::read(workspace, location, self.request.since) {
            Some(Err(error)) => Sifted::Damaged(error),
            Some(Ok(snapshot)) if self.matches(&snapshot) => {
                let snapshot = Box::new(snapshot.with_stale_after(self.request.stale_after));
                if self.request.all || self.touched.is_some() || !snapshot.gate().is_finished() {
                    Sifted::Wanted(snapshot)
                } else {
                    Sifted::Finished(snapshot)
                }
            }
            _ => Sifted::Out,
        }
    }

    fn matches(&self, snapshot: &Snapshot) -> bool {
        let rows = || snapshot.family.all_rows().filter(|&child| self.has_touched(snapshot, child));
        (self.touched.is_none() || rows().next().is_some())
            && (self.matches_title(snapshot) || rows().any(|child| self.matches_row(snapshot, child)))
    }

    /// Whether the child changed a file that was asked about, or one in a folder that was.
    fn has_touched(&self, snapshot: &Snapshot, child: Child<'_>) -> bool {
        let Some(glob) = &self.touched else { return true };
        let receipt = snapshot.receipts().and_then(|receipts| receipts.of(child)).unwrap_or_default();
        let is_match = |file: &String| {
            Path::new(file).ancestors().any(|path| glob.is_match(path))
                || glob.is_match(format!("{}/{file}", receipt.checkout))
        };
        receipt.files.iter().any(is_match)
    }

    fn matches_title(&self, snapshot: &Snapshot) -> bool {
        let Some(pattern) = &self.pattern else { return true };
        snapshot.family.title().is_some_and(|title| pattern.is_match(&title))
    }

    fn matches_row(&self, snapshot: &Snapshot, child: Child<'_>) -> bool {
        self.matching_line(snapshot, child).is_some()
    }

    /// The words around the first match. A row's result is only the start of a long answer, so the kept answer is searched too.
    fn matching_line(&self, snapshot: &Snapshot, child: Child<'_>) -> Option<String> {
        const BYTES_BEFORE: usize = 40;
        let pattern = self.pattern.as_ref()?;
        let around = |text: &str| {
            let start = pattern.find(text)?.start();
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let from = text.floor_char_boundary(start.saturating_sub(BYTES_BEFORE)).max(line_start);
            let line = shorten(text[from..].lines().next().unwrap_or_default(), 160);
            Some(if from > line_start { format!("…{line}") } else { line })
        };
        around(&child.brief())
            .or_else(|| around(&child.result()?))
            .or_else(|| child.extra().find_map(|(_, cell)| around(&cell)))
            .or_else(|| {
                let answer = snapshot.side()?.answer(child).filter(|answer| pattern.is_match(answer))?;
                around(&mask(&answer)).or_else(|| Some("(in a secret)".to_owned()))
            })
    }

    /// The family with its open rows, the closed ones that match, and under `--all` all of them if its title matches.
    fn list(&self, location: &Location, snapshot: &Snapshot) -> Listed {
        let wants_every_row = (self.request.all || self.touched.is_some()) && self.matches_title(snapshot);
        let rows =
            snapshot.family.all_rows().filter(|&child| self.has_touched(snapshot, child)).filter(|&child| {
                wants_every_row
                    || child.is_open()
                    || snapshot.is_awaited(child)
                    || self.matches_row(snapshot, child)
            });
        let mut entries = entries(snapshot, rows);
        for entry in entries.iter_mut().filter(|_| self.pattern.is_some()) {
            entry.matched =
                snapshot.family.get(&entry.row.id).and_then(|child| self.matching_line(snapshot, child));
        }
        let mut listed = Listed::of(location, snapshot, entries);
        listed.tokens = self.request.all.then(|| snapshot.tokens()).flatten();
        listed
    }
}

/// As in `.gitignore`, a glob with no `/` in it matches a name in any folder.
fn glob(text: &str) -> Result<GlobMatcher> {
    let path = text.strip_prefix("./").unwrap_or(text).trim_end_matches('/');
    let pattern =
        if text.trim_end_matches('/').contains('/') { path.to_owned() } else { format!("**/{path}") };
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
    Ok(glob.map_err(|error| Error::usage(format!("--touched: {}", error.kind())))?.compile_matcher())
}

/// How many children have failed in the past day, wholly or in part. Where the history has no time, the family's stands in.
fn recent_failures(snapshot: &Snapshot) -> usize {
    let is_recent =
        |time: Option<Stamp>| time.is_some_and(|time| time.age(snapshot.now) <= Duration::from_hours(24));
    if !is_recent(snapshot.updated) {
        return 0;
    }
    let failed =
        snapshot.family.all_rows().filter(|child| matches!(child.state(), State::Failed | State::Partial));
    let failed_at = |child: &Child<'_>| child.timeline().and_then(|timeline| timeline.failed_at);
    failed.filter(|child| is_recent(failed_at(child).or(snapshot.updated))).count()
}

impl Request for Ps {
    type Report = Overview;

    fn run(self, workspace: &Workspace) -> Result<Overview> {
        let locations = if scope::is_narrowed(workspace) {
            vec![scope::existing(workspace)?]
        } else {
            scope::index(workspace, self.everywhere, self.search)
        };
        let is_filtered = self.is_filtered();
        let sieve = Sieve::new(self)?;
        // For each location: the family to list, whether it is finished and not listed, and its recent failures.
        let found = in_parallel(&locations, |location| match sieve.sift(workspace, location) {
            Sifted::Out => (None, false, 0),
            Sifted::Finished(snapshot) => (None, true, recent_failures(&snapshot)),
            Sifted::Wanted(snapshot) => {
                (Some(Box::new(sieve.list(location, &snapshot))), false, recent_failures(&snapshot))
            }
            Sifted::Damaged(error) => {
                (Some(Box::new(Listed::damaged(location, &error, workspace.now()))), false, 0)
            }
        });
        let finished = found.iter().filter(|(_, is_finished, _)| *is_finished).count();
        let recently_failed = found.iter().map(|(.., failures)| failures).sum();
        let (mut families, mut warnings) = (Vec::new(), Vec::new());
        for family in found.into_iter().filter_map(|(family, ..)| family) {
            match &family.error {
                Some(error) if sieve.pattern.is_some() => {
                    warnings.push(Warning::NotSearched(error.message.clone()))
                }
                _ => families.push(*family),
            }
        }
        families.sort_by_cached_key(|family| std::cmp::Reverse(family.updated));
        Ok(Overview {
            tally: Tally::of(&families),
            families,
            finished,
            recently_failed,
            shows_closed: sieve.request.all,
            is_filtered,
            is_by_file: sieve.touched.is_some(),
            warnings,
        })
    }
}

impl Report for Overview {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
