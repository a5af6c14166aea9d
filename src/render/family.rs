//! A family as a whole in words: its verdict, its totals, its doubts and where it is.

use std::fmt::Display;

use super::style::{ALERT, BAD, BOLD, DIM, GOOD, PLAIN, Styled, colour};
use super::words::short_age;
use super::{Terminal, receipt};
use crate::base::advice::CallStyle;
use crate::family::verdict::Answer;
use crate::markdown::read::status::State;
use crate::view::family::FamilyView;
use crate::view::tally::OpenCounts;

pub fn no_children(call_style: &CallStyle) -> String {
    format!("no children yet; {} records one", call_style.call("spawn", "ID BRIEF"))
}

/// The family's verdict, coloured by its answer.
pub fn verdict(family: &FamilyView) -> Styled {
    let style = match family.verdict.answer() {
        Answer::Closed => GOOD,
        Answer::Open => ALERT,
        Answer::Unknown => BAD,
    };
    let words = if family.error.is_some() { "cannot tell".to_owned() } else { family.verdict.to_string() };
    Styled::default().and(style.bold(), words)
}

pub fn verdict_and_totals(family: &FamilyView) -> Styled {
    if family.error.is_some() {
        return verdict(family);
    }
    verdict(family).and(DIM, format!(" · {}", family.totals.beside(family.verdict)))
}

/// `name` and `state` on one line if they fit, and else on two. Below them, each of `warnings` is marked as such.
pub fn heading(
    terminal: Terminal,
    name: &str,
    state: Styled,
    warnings: impl Iterator<Item = impl Display>,
) -> String {
    let name = Styled::default().and(BOLD, name);
    let mut text = if terminal.width.is_none_or(|width| name.width() + state.width() + 2 <= width) {
        name.and(PLAIN, ": ").then(state).line()
    } else {
        name.cut(terminal.width).line() + &state.cut(terminal.width).line()
    };
    for warning in warnings {
        text += &terminal.wrapped(Styled::default().and(BAD.bold(), "! "), "  ", BAD, &warning.to_string());
    }
    text
}

/// The counts that are not zero, with what needs a person first, since a status bar cuts the end.
pub fn tally_line(tally: OpenCounts, is_filtered: bool) -> Styled {
    let counts = [
        (tally.in_doubt, "cannot tell", BAD.bold()),
        (tally.lost, "lost", ALERT.bold()),
        (tally.review, "to review", colour(State::Submitted).bold()),
        (tally.stuck, "stuck", ALERT),
        (tally.stale, "stale", ALERT),
        (tally.running, "running", colour(State::Running)),
        (tally.planned, "planned", DIM),
    ];
    let mut line = Styled::default();
    for (number, words, style) in counts.into_iter().filter(|(number, ..)| *number > 0) {
        if line.width() > 0 {
            line = line.and(DIM, " · ");
        }
        line = line.and(style, format!("{number} {words}"));
    }
    if line.width() > 0 {
        return line;
    }
    line.and(DIM, if is_filtered { "no open family matches" } else { "nothing open" })
}

/// A family's host, age, thread and project, as far as it has them.
pub fn family_facts(family: &FamilyView) -> Vec<String> {
    let facts = [
        receipt::total_tokens(std::slice::from_ref(family)),
        family.host.clone(),
        family.age.map(|age| format!("{} ago", short_age(age))),
        family.thread.clone().filter(|thread| *thread != family.name()),
        family.project.clone(),
    ];
    facts.into_iter().flatten().collect()
}

/// A family's doubts in words, or else why it cannot be read.
pub fn doubts(family: &FamilyView) -> impl Iterator<Item = String> {
    let error = family.error.iter().map(|error| error.message.clone());
    error.chain(family.doubts.iter().map(ToString::to_string))
}
