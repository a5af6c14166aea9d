//! What a review needs of the rows that have ended.

use std::path::Path;

use serde::Serialize;

use crate::family::Child;
use crate::family::artifact::{Artifact, candidate};
use crate::family::past::RowHistories;
use crate::family::receipt::Flag;
use crate::family::warning::Warning;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::artifacts::Artifacts;
use crate::store::recall;
use crate::store::sidecar::Sidecar;
use crate::view::receipts::Receipts;

/// The most of one artifact that is given, and of all of them together.
const CONTENT_BYTES: usize = 2_000;
const ALL_CONTENT_BYTES: usize = 32_000;

#[derive(Debug, Serialize)]
pub struct ChildResult {
    pub id: Id,
    pub state: State,
    pub attempt: u32,
    pub epoch: u32,
    pub result: Option<String>,
    pub evidence: Option<String>,
    /// Only a submitted row has one.
    pub candidate: Option<String>,
    /// The artifact's path.
    pub artifact: Option<String>,
    /// The start of the artifact, or else of the whole answer that a hook has kept.
    pub content: Option<String>,
    pub truncated: bool,
    pub flags: Vec<Flag>,
}

/// The results of `children`, whose family is at `real`. What is wrong with an artifact goes to `warnings`.
pub fn results(children: &[Child<'_>], real: &Path, warnings: &mut Vec<Warning>) -> Vec<ChildResult> {
    let files = Artifacts::beside(real);
    let past = recall::read(real, children.iter().filter_map(|child| child.timeline()));
    let sidecar = Sidecar::existing(real);
    let receipts = sidecar.clone().map(Receipts::in_folder);
    let most = CONTENT_BYTES.min(ALL_CONTENT_BYTES / children.len().max(1));
    let mut results = Vec::new();
    for &child in children {
        let artifact = Artifact::of(child);
        let mut start = None;
        if let Some(artifact) = &artifact {
            let problem = match files.start(&artifact.path, most) {
                Ok(read) => {
                    start = Some(read);
                    artifact.mismatch(&files)
                }
                Err(why) => Some(format!("{} {why}", artifact.path)),
            };
            if let Some(problem) = problem {
                warnings.push(Warning::Artifact { of: Some(child.id().clone()), problem });
            }
        }
        if artifact.is_none()
            && let Some(mut answer) = sidecar.as_ref().and_then(|sidecar| sidecar.answer(child))
        {
            let is_cut = answer.len() > most;
            answer.truncate(answer.floor_char_boundary(most));
            start = Some((answer, is_cut));
        }
        let (content, truncated) = start.unzip();
        results.push(ChildResult {
            id: child.id().clone(),
            state: child.state(),
            attempt: child.attempt(),
            epoch: child.family.document.epoch(),
            result: child.result().map(String::from),
            evidence: evidence(child, &past),
            candidate: (child.state() == State::Submitted).then(|| candidate(child, &files)),
            artifact: artifact.map(|artifact| artifact.path),
            content,
            truncated: truncated.unwrap_or(false),
            flags: receipts.as_ref().map(|receipts| receipts.flags(child, true)).unwrap_or_default(),
        });
    }
    results
}

/// The evidence that came with the latest submission of the row's present attempt.
fn evidence(child: Child<'_>, past: &RowHistories) -> Option<String> {
    past.rows.get(child.id()).filter(|row| row.latest.attempt == child.attempt())?.evidence.clone()
}
