//! `check`: are all children closed?

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::gate::PlacedDoubt;
use super::row::{self, Row};
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace, json};
use crate::base::advice::Voice;
use crate::base::error::{Error, Result};
use crate::family::verdict::{Gate, Verdict};
use crate::family::witness::Remains;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::Cause;
use crate::markdown::read::id::Id;

#[derive(Debug, Default)]
pub struct Check {
    /// The row whose descendants are asked about, in place of the whole family.
    pub under: Option<Id>,
    /// Ids that must have a row.
    pub expected: Vec<Id>,
    /// Whether failed, cancelled and detached children make the answer no.
    pub strict: bool,
    /// Whether a missing file means that no child was started.
    pub allow_missing: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Checked {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub verdict: Gate,
    #[serde(serialize_with = "row::as_ids")]
    pub open: Vec<Row>,
    #[serde(serialize_with = "row::as_ids")]
    pub failed: Vec<Row>,
    pub cancelled: Vec<Id>,
    pub detached: Vec<Id>,
    /// Under `--strict`, the closed rows that show no plain success.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unproven: Vec<Id>,
    pub doubts: Vec<PlacedDoubt>,
    /// The rows that the history shows as open and that neither file has. Each is among the doubts too.
    pub vanished: Vec<Id>,
    #[serde(skip)]
    pub under: Option<Id>,
    /// Failures that only the totals of a missing archive tell of.
    #[serde(skip)]
    pub unlisted_failures: usize,
    #[serde(skip)]
    pub is_strict: bool,
}

impl Request for Check {
    type Report = Checked;

    fn run(self, workspace: &Workspace) -> Result<Checked> {
        let threads = if self.under.is_none() { workspace.unclosed_threads() } else { Vec::new() };
        let store = workspace.family(if threads.is_empty() { Purpose::Use } else { Purpose::Own })?;
        let mut family = store.load()?.family;
        family.witnesses.unclosed_threads = threads;
        let remains = family.witnesses.remains;
        let mut verdict = match &self.under {
            Some(id) if remains.is_none() => {
                family.verdict_under(id).map_err(|error| error.in_file(store.path()))?
            }
            _ => family.verdict(),
        };
        if self.allow_missing && remains == Some(Remains::Nothing) {
            verdict.doubts.retain(|doubt| doubt.cause != Cause::MissingTable);
        }
        verdict.doubts.extend(family.unrecorded(&self.expected));
        let checked = Checked::of(&verdict, &family, store.path(), &workspace.voice(&store), self.strict);
        Ok(Checked { under: self.under, ..checked })
    }
}

impl Checked {
    /// `verdict` is that of `family`, which is at `path`.
    pub fn of(verdict: &Verdict<'_>, family: &Family, path: &Path, voice: &Voice, is_strict: bool) -> Self {
        let rows = |children: &[Child<'_>]| children.iter().copied().map(Row::from).collect();
        Self {
            path: path.to_owned(),
            verdict: verdict.gate(),
            open: rows(&verdict.open),
            failed: rows(&verdict.failed),
            cancelled: row::ids(&verdict.cancelled),
            detached: row::ids(&verdict.detached),
            unproven: if is_strict { row::ids(&verdict.unproven) } else { Vec::new() },
            doubts: PlacedDoubt::all(&verdict.doubts, family, path, voice),
            vanished: family.vanished().into_iter().cloned().collect(),
            under: None,
            unlisted_failures: verdict.unlisted_failures,
            is_strict,
        }
    }

    /// The answer for a family that cannot be read.
    pub fn unreadable(path: &Path, error: &Error) -> Self {
        Self {
            path: path.to_owned(),
            verdict: Gate::UNKNOWN,
            doubts: vec![PlacedDoubt::unreadable(error)],
            ..Self::default()
        }
    }
}

impl Report for Checked {
    fn exit(&self) -> Exit {
        Exit::of_gate(self.verdict, self.is_strict)
    }
}
