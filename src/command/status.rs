//! `status`: the totals and the open children, or a line for each thread's family.

use std::time::Duration;

use serde::Serialize;

use super::gate::SHOWN_WARNINGS;
use super::json::Failure;
use super::outdated::{Outdated, outdated};
use super::overview::scope;
use super::snapshot::{Entry, Heading, Snapshot};
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::family::claims::{Claims, Overlap};
use crate::family::warning::Warning;
use crate::store::index::Location;

#[derive(Debug, Default)]
pub struct Status {
    pub stale_after: Option<Duration>,
}

#[derive(Debug, Serialize)]
pub struct Standings {
    #[serde(flatten)]
    pub heading: Heading,
    pub open: Vec<Entry>,
    /// The failed rows that planned ones wait for.
    pub awaited: Vec<Entry>,
    pub outdated: Vec<Outdated>,
    /// One for each of the first claims that overlap an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl Request for Status {
    type Report = Standings;

    fn run(self, workspace: &Workspace) -> Result<Standings> {
        let snapshot = Snapshot::current(workspace)?.with_stale_after(self.stale_after);
        let open = snapshot.family.all_rows().filter(|child| child.is_open());
        let overlaps = Claims::of(&snapshot.family).overlaps().into_iter().take(SHOWN_WARNINGS);
        let warning = |Overlap { child, path, earlier }: Overlap<'_>| {
            Warning::OverlappingClaims([
                (child.id().clone(), path),
                (earlier.holder.id().clone(), earlier.path),
            ])
        };
        Ok(Standings {
            warnings: overlaps.map(warning).collect(),
            heading: snapshot.heading(),
            outdated: outdated(&snapshot.family, &snapshot.real),
            open: snapshot.entries(open),
            awaited: snapshot.entries(snapshot.family.all_rows().filter(|&child| snapshot.is_awaited(child))),
        })
    }
}

impl Report for Standings {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// `status --families`. A family that cannot be read says so, and the rest are still listed.
#[derive(Debug)]
pub struct Threads;

#[derive(Debug, Serialize)]
pub struct ThreadList {
    pub families: Vec<Thread>,
}

#[derive(Debug, Serialize)]
pub struct Thread {
    #[serde(flatten)]
    pub reading: Reading,
    pub thread: String,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reading {
    Read {
        #[serde(flatten)]
        heading: Box<Heading>,
        /// The time since `Last updated`.
        #[serde(skip)]
        age: Option<Duration>,
    },
    Unreadable(Failure),
}

impl Request for Threads {
    type Report = ThreadList;

    fn run(self, workspace: &Workspace) -> Result<ThreadList> {
        let thread = |location: &Location| {
            let reading = match scope::read(workspace, location, None)? {
                Ok(snapshot) => Reading::Read {
                    heading: Box::new(snapshot.heading()),
                    age: snapshot.family.document.last_updated().map(|at| at.age(snapshot.now)),
                },
                Err(error) => Reading::Unreadable(Failure::from(&error)),
            };
            Some(Thread { reading, thread: scope::name(workspace, location) })
        };
        let families = workspace.project.threads().iter().filter_map(thread).collect();
        Ok(ThreadList { families })
    }
}

impl Report for ThreadList {}
