//! `report`: what became of the children of one family, or of all, for people who may be outside the project.

use serde::Serialize;

use super::scope;
use crate::base::advice::Advice;
use crate::base::error::{Error, Result};
use crate::base::parallel::in_parallel;
use crate::command::gate::{PlacedDoubt, Totals};
use crate::command::redact::Redactor;
use crate::command::since::Since;
use crate::command::snapshot::{Entry, Snapshot};
use crate::command::{Report, Request, Workspace};
use crate::family::claims::Claims;
use crate::family::verdict::Gate;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::{State, Status};
use crate::store::index::Location;

#[derive(Debug)]
pub struct Recount {
    /// Whether it covers every family of the project.
    pub all: bool,
    pub since: Option<Since>,
    /// Whether it has the whole answers, and titles that were made of prompts.
    pub is_full: bool,
}

#[derive(Debug, Serialize)]
pub struct Recounted {
    pub verdict: Gate,
    /// The newest first.
    pub families: Vec<Chapter>,
    #[serde(skip)]
    pub is_filtered: bool,
}

/// One family in a report.
#[derive(Debug, Serialize)]
pub struct Chapter {
    pub thread: Option<String>,
    pub title: Option<String>,
    pub verdict: Gate,
    pub totals: Totals,
    pub tokens: Option<u64>,
    pub doubts: Vec<PlacedDoubt>,
    /// Every row, each parent before its children.
    pub rows: Vec<Outcome>,
    /// The thread, or else the path.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    updated: Option<Stamp>,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    /// Its `elapsed_seconds` is its own run, without any wait for review.
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// What to do, if it is no plain success.
    #[serde(skip)]
    pub remedy: Option<Advice>,
}

impl Request for Recount {
    type Report = Recounted;

    fn run(self, workspace: &Workspace) -> Result<Recounted> {
        let locations = if self.all { scope::all(workspace)? } else { vec![scope::existing(workspace)?] };
        let chapter = |location: &Location| {
            Some(match scope::read(workspace, location, self.since)? {
                Ok(snapshot) => self.chapter(workspace, location, snapshot),
                Err(error) => Chapter::unreadable(workspace, location, &error),
            })
        };
        let mut families: Vec<Chapter> = in_parallel(&locations, chapter).into_iter().flatten().collect();
        families.sort_by_key(|family| std::cmp::Reverse(family.updated));
        let redactor = Redactor::new();
        families.iter_mut().for_each(|family| family.redact(&redactor));
        let verdict = Gate::over(families.iter().map(|family| family.verdict));
        Ok(Recounted { verdict, families, is_filtered: self.since.is_some() })
    }
}

impl Recount {
    fn chapter(&self, workspace: &Workspace, location: &Location, mut snapshot: Snapshot) -> Chapter {
        if !self.all {
            workspace.add_unclosed_threads(&mut snapshot.family);
        }
        let heading = if self.is_full { snapshot.heading() } else { snapshot.public_heading() };
        let claims = Claims::of(&snapshot.family);
        let mut rows = Vec::new();
        for child in snapshot.family.all_rows() {
            let mut entry = snapshot.entry(child, &claims);
            if child.state() != State::Running {
                entry.elapsed_seconds = entry.time_taken.map(|time| time.as_secs());
            }
            let is_success = child.status() == Status::Closed && child.is_plain_success();
            rows.push(Outcome {
                answer: snapshot.side().filter(|_| self.is_full).and_then(|side| side.answer(child)),
                remedy: (!is_success).then(|| snapshot.way_to_success(&entry)),
                entry,
            });
        }
        Chapter {
            thread: location.thread.clone(),
            title: heading.title.filter(|title| Some(title) != location.thread.as_ref()),
            verdict: heading.verdict,
            totals: heading.totals,
            tokens: snapshot.tokens(),
            doubts: heading.doubts,
            rows,
            name: scope::name(workspace, location),
            updated: snapshot.updated,
        }
    }
}

impl Chapter {
    fn redact(&mut self, redactor: &Redactor) {
        self.title.iter_mut().chain([&mut self.name]).for_each(|text| redactor.text(text));
        self.doubts.iter_mut().for_each(|doubt| redactor.doubt(doubt));
        for row in &mut self.rows {
            redactor.entry(&mut row.entry);
            row.answer.iter_mut().for_each(|answer| redactor.text(answer));
            row.remedy.iter_mut().for_each(|remedy| redactor.advice(remedy));
        }
    }

    fn unreadable(workspace: &Workspace, location: &Location, error: &Error) -> Self {
        Self {
            thread: location.thread.clone(),
            title: None,
            verdict: Gate::UNKNOWN,
            totals: Totals::default(),
            tokens: None,
            doubts: vec![PlacedDoubt::unreadable(error)],
            rows: Vec::new(),
            name: scope::name(workspace, location),
            updated: None,
        }
    }
}

impl Report for Recounted {}
