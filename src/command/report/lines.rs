//! The pieces of a report, each as Markdown that ends in a line break.

use std::time::Duration;

use crate::base::text::shorten;
use crate::markdown::read::status::{State, Status};
use crate::render::board::type_and_model;
use crate::render::markdown::{block, inline};
use crate::render::receipt;
use crate::render::shared_advice::SharedAdvice;
use crate::render::style::mark;
use crate::render::words::long_duration;
use crate::view::attention::Attention;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;
use crate::view::row::RowView;

/// A brief or a result is cut at this many characters.
const LONGEST_TEXT: usize = 300;

fn words(text: &str) -> String {
    inline(&shorten(text, LONGEST_TEXT))
}

/// What tells `family` from the others without its title.
fn untitled_name(family: &FamilyView) -> String {
    if family.title.is_none() && family.thread.is_some() { family.public_name() } else { family.label() }
}

/// A list item for each thing in the family that needs a person. `is_alone` where the report has no other family.
///
/// Each comes with its urgency. A doubt has `None`, which sorts before any child.
pub fn concerns<'a>(
    family: &'a FamilyView,
    is_alone: bool,
    shared: &SharedAdvice<'a>,
) -> Vec<(Option<Attention>, String)> {
    let place = if is_alone { String::new() } else { format!(" in {}", words(&untitled_name(family))) };
    let mut items = Vec::new();
    for doubt in &family.doubts {
        items.push((None, format!("- **Cannot tell**{place}: {}\n", inline(&doubt.to_string()))));
    }
    for child in &family.children {
        items.extend(concern(child, &place, !shared.covers(child)).map(|item| (Some(child.attention), item)));
    }
    items
}

/// The list item for `child`, if it needs one. `place` names its family, or is empty.
fn concern(child: &ChildView, place: &str, with_step: bool) -> Option<String> {
    let row = &child.row;
    let label = match child.attention {
        // An unknown status has a doubt, which is listed.
        Attention::Nothing | Attention::UnknownStatus => return None,
        Attention::Lost => "Lost",
        Attention::Failed if row.state == State::Partial => "Partial",
        Attention::Failed => "Failed",
        Attention::Review => "To review",
        Attention::Stale => "Stale",
        Attention::Running => "Running",
        Attention::Stuck => "Stuck",
        Attention::Ready | Attention::Waiting => "Planned",
        Attention::Unproven => "No plain success",
        Attention::Cancelled => "Cancelled",
        Attention::Flagged => "Flagged",
    };
    let result = if child.attention == Attention::Flagged { None } else { row.result.as_ref() };
    let flags = receipt::flags(child.flags());
    let reasons = row.remark.iter().chain(result).chain(&flags);
    let reason: String = reasons.map(|text| format!(" — {}", words(text))).collect();
    let detached = if row.detached { ", detached" } else { "" };
    let next = match &child.next {
        Some(next) if with_step => format!("\n  - Next: {}", inline(&next.to_string())),
        _ => String::new(),
    };
    Some(format!(
        "- **{label}{detached}**: {} ({}{place}){reason}{next}\n",
        words(&row.brief),
        words(&child.short_id)
    ))
}

/// A list item for each next step that many children share.
pub fn shared_steps(shared: &SharedAdvice<'_>) -> impl Iterator<Item = String> {
    shared.steps().into_iter().map(|(children, step)| format!("- Next, for {children}: {}\n", inline(&step)))
}

/// A family's heading, its totals, and the head of its table.
pub fn head(family: &FamilyView) -> String {
    let name = family.title.as_ref().map_or_else(
        || words(&untitled_name(family)),
        |title| format!("{} ({})", words(title), words(&family.label())),
    );
    let tokens = receipt::total_tokens(std::slice::from_ref(family));
    let tokens = tokens.map(|tokens| format!(" · {tokens}")).unwrap_or_default();
    let work: Duration = family
        .children
        .iter()
        .filter_map(|child| child.duration)
        .fold(Duration::ZERO, Duration::saturating_add);
    let time =
        if work.as_secs() > 0 { format!(" · {} of work", long_duration(work)) } else { String::new() };
    format!(
        "\n## {name}\n\n{}{time}{tokens}\n\n| Child | Brief | State | Time | Tokens | Files edited | Result |\n|---|---|---|--:|--:|---|---|\n",
        family.totals
    )
}

pub fn table_row(child: &ChildView) -> String {
    let RowView { depth, brief, status, usage, result, .. } = &child.row;
    let standing = format!("{}\u{a0}{}", mark(child), words(&child.standing()));
    let name = match type_and_model(child) {
        agent if agent.is_empty() => child.short_id.clone(),
        agent => format!("{} ({agent})", child.short_id),
    };
    let cells = [
        format!("{}{}", "↳\u{a0}".repeat(depth.saturating_sub(1).min(4)), words(&name)),
        words(brief),
        if *status == Status::Closed { standing } else { format!("**{standing}**") },
        child.duration.map(long_duration).unwrap_or_default(),
        usage.tokens.map(receipt::rounded).unwrap_or_default(),
        child.receipt.as_ref().and_then(receipt::changed).as_deref().map(inline).unwrap_or_default(),
        result.as_deref().map(words).unwrap_or_default(),
    ];
    format!("| {} |\n", cells.join(" | "))
}

pub fn answer(child: &ChildView) -> Option<String> {
    Some(format!("\n### The answer of {}\n\n{}", words(child.row.id.as_str()), block(child.answer.as_ref()?)))
}
