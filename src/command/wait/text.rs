//! The text of `wait`: where the watched rows stand, and their results.

use super::WaitReport;
use super::failures::EarlierFailure;
use super::results::ChildResult;
use crate::base::text::{shorten, some_of};
use crate::render::stuck::add_stuck;
use crate::render::{Output, Render, Terminal, receipt};

/// Of more pending or ready rows than this, only the first is named.
const MOST_NAMED: usize = 10;

impl Render for WaitReport {
    fn render(&self, _: Terminal) -> Output {
        let groups = [
            ("review", self.review.as_slice()),
            ("closed", &self.closed),
            ("failed", &self.failed),
            ("lost", &self.lost),
            ("pending", &self.pending),
            ("ready", self.ready.as_deref().unwrap_or_default()),
        ];
        let mut parts = Vec::new();
        if self.timed_out {
            parts.push("timed out".to_owned());
        }
        for (word, ids) in groups.into_iter().filter(|(_, ids)| !ids.is_empty()) {
            // A long plan has mostly the same rows in these two groups, after every wave.
            if matches!(word, "pending" | "ready") && ids.len() > MOST_NAMED {
                parts.push(format!("{word}: {} and {} more", ids[0], ids.len() - 1));
            } else {
                parts.push(format!("{word}: {}", some_of(ids)));
            }
        }
        let mut output = Output::default();
        output.line(if parts.is_empty() { "nothing to wait for".to_owned() } else { parts.join("; ") });
        for result in self.results.iter().flatten() {
            add_result(&mut output, result);
        }
        if !self.earlier_failures.is_empty() {
            output.line(earlier_failures(self));
        }
        if !self.stale.is_empty() {
            output.line(format!("stale: {}; {}", some_of(&self.stale), self.stale_advice));
        }
        add_stuck(&mut output, &self.stuck);
        if !self.is_for_every {
            output.line(format!("cursor: {}", self.cursor));
        }
        output
    }
}

/// The one line for the failures from before this wait: the latest by name, and the rest as a count.
fn earlier_failures(waited: &WaitReport) -> String {
    const NAMED: usize = 5;
    // A wait for every child gave each reason when it was new. Any other wait may have missed it.
    let name = |failure: &EarlierFailure| match &failure.result {
        Some(reason) if !waited.is_for_every => format!("{} ({})", failure.id, shorten(reason, 80)),
        _ => failure.id.to_string(),
    };
    let (unnamed, named) =
        waited.earlier_failures.split_at(waited.earlier_failures.len().saturating_sub(NAMED));
    let mut line = format!("failed earlier: {}", named.iter().map(name).collect::<Vec<_>>().join(", "));
    let others = unnamed.len() + waited.older_failures;
    if others > 0 {
        line += &format!(" and {others} more; {} has them all", waited.list_failures);
    }
    line
}

fn add_result(output: &mut Output, result: &ChildResult) {
    let mut facts = format!("{}, attempt {}, epoch {}", result.state, result.attempt, result.epoch);
    if let Some(candidate) = &result.candidate {
        facts += &format!(", candidate {candidate}");
    }
    output.line(format!("{} [{facts}]: {}", result.id, result.result.as_deref().unwrap_or_default()));
    if let Some(flags) = receipt::flags(&result.flags) {
        output.line(format!("  flags: {flags}"));
    }
    if let Some(evidence) = &result.evidence {
        output.line(format!("  evidence: {evidence}"));
    }
    if let Some(artifact) = &result.artifact {
        output.line(format!("  artifact: {artifact}{}", if result.truncated { " (its start)" } else { "" }));
    }
    // The bar keeps a worker's text from passing for famfile's own lines.
    for line in result.content.iter().flat_map(|content| content.lines()) {
        output.line(format!("  | {line}"));
    }
}
