//! The pieces of a report, each as Markdown that ends in a line break.

use std::time::Duration;

use super::text::{block, inline};
use crate::base::text::shorten;
use crate::command::overview::report::{Chapter, Outcome};
use crate::command::row::Row;
use crate::markdown::read::status::{State, Status};
use crate::render::receipt;
use crate::render::style::glyph;

/// A brief or a result is cut at this many characters.
const LONGEST_TEXT: usize = 300;

fn words(text: &str) -> String {
    inline(&shorten(text, LONGEST_TEXT))
}

/// Why a line calls for a person, from the most pressing reason to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Doubt,
    Lost,
    Failed,
    Open,
    NoPlainSuccess,
    Cancelled,
    Flag,
}

/// A list item for each thing in the family that needs a person. `is_alone` where the report has no other family.
pub fn concerns(family: &Chapter, is_alone: bool) -> Vec<(Concern, String)> {
    let place = if is_alone { String::new() } else { format!(" in {}", words(&family.name)) };
    let doubts = family
        .doubts
        .iter()
        .map(|doubt| (Concern::Doubt, format!("- **Cannot tell**{place}: {}\n", inline(&doubt.to_string()))));
    doubts.chain(family.rows.iter().filter_map(|row| concern(row, &place))).collect()
}

fn concern(Outcome { entry, remedy, .. }: &Outcome, place: &str) -> Option<(Concern, String)> {
    let (row, flags) = (&entry.row, receipt::flags(entry.flags()));
    let (concern, label) = match row.state {
        // Its doubt tells of it.
        State::Unknown => return None,
        State::Indeterminate => (Concern::Lost, "Lost"),
        State::Failed => (Concern::Failed, "Failed"),
        State::Partial => (Concern::Failed, "Partial"),
        State::Cancelled => (Concern::Cancelled, "Cancelled"),
        State::Submitted => (Concern::Open, "To review"),
        State::Running if entry.stale => (Concern::Open, "Silent"),
        State::Running => (Concern::Open, "Running"),
        State::Allocated => (Concern::Open, "Not started"),
        State::Accepted if remedy.is_some() => (Concern::NoPlainSuccess, "No plain success"),
        State::Accepted => (Concern::Flag, flags.as_ref().map(|_| "Flagged")?),
    };
    let reason =
        row.remark.iter().chain(row.result.iter().filter(|_| concern != Concern::Flag)).chain(&flags);
    let reason: String = reason.map(|text| format!(" — {}", words(text))).collect();
    let detached = if row.detached { ", detached" } else { "" };
    let next =
        remedy.as_ref().map(|next| format!("\n  - Next: {}", inline(&next.to_string()))).unwrap_or_default();
    Some((
        concern,
        format!(
            "- **{label}{detached}**: {} ({}{place}){reason}{next}\n",
            words(&row.brief),
            words(row.id.as_str())
        ),
    ))
}

/// A family's heading, its totals, and the head of its table.
pub fn head(family: &Chapter) -> String {
    let name = family
        .title
        .as_ref()
        .map_or_else(|| words(&family.name), |title| format!("{} ({})", words(title), words(&family.name)));
    let tokens = family.tokens.map(|tokens| format!(" · {}", receipt::tokens(tokens))).unwrap_or_default();
    let seconds = family.rows.iter().filter_map(|row| row.entry.elapsed_seconds).reduce(u64::saturating_add);
    let time = seconds
        .filter(|&seconds| seconds > 0)
        .map(|seconds| format!(" · {} of work", time(seconds)))
        .unwrap_or_default();
    format!(
        "\n## {name}\n\n{}{time}{tokens}\n\n| Child | Brief | State | Time | Tokens | Files changed | Result |\n|---|---|---|--:|--:|---|---|\n",
        family.totals
    )
}

fn time(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {}s", seconds / 60, seconds % 60).replace(" 0s", ""),
        _ => humantime::format_duration(Duration::from_secs(seconds - seconds % 60)).to_string(),
    }
}

pub fn table_row(Outcome { entry, .. }: &Outcome) -> String {
    let Row { id, depth, brief, state, status, usage, result, .. } = &entry.row;
    let standing = format!("{}\u{a0}{}", glyph(*state), words(&entry.row.standing()));
    let cells = [
        format!("{}{}", "↳\u{a0}".repeat(depth.saturating_sub(1).min(4)), words(id.as_str())),
        words(brief),
        if *status == Status::Closed { standing } else { format!("**{standing}**") },
        entry.elapsed_seconds.map(time).unwrap_or_default(),
        usage.tokens.map(receipt::rounded).unwrap_or_default(),
        entry.receipt.as_ref().and_then(receipt::changed).as_deref().map(inline).unwrap_or_default(),
        result.as_deref().map(words).unwrap_or_default(),
    ];
    format!("| {} |\n", cells.join(" | "))
}

pub fn answer(Outcome { entry, answer, .. }: &Outcome) -> Option<String> {
    Some(format!("\n### The answer of {}\n\n{}", words(entry.row.id.as_str()), block(answer.as_ref()?)))
}
