//! What children cost, as a table with bars and a list of the largest. Both fit 80 columns, and use more if there are more.

use std::time::Duration;

use clap::ValueEnum;

use super::Terminal;
use super::receipt::{rounded, tokens};
use super::style::{BAD, BOLD, DIM, PLAIN, Styled, colour, mark, mark_colour};
use super::words::{long_duration, short_age};
use crate::family::receipt::Tokens;
use crate::markdown::read::status::State;
use crate::view::usage::{UsageGroup, UsageSummary};

/// The width that is used in a pipe, and the most that is used at all.
const WIDEST: usize = 110;
/// The width of all the columns of figures.
const FIGURES_WIDTH: usize = 52;
/// The width of the last two of them, whose headings take a second line.
const CACHE_COLUMNS_WIDTH: usize = 14;

/// The columns to fill on `terminal`.
pub fn screen_width(terminal: Terminal) -> usize {
    terminal.width.unwrap_or(WIDEST).min(WIDEST)
}

/// The table of `summary` in `width` columns. The groups after the first `most_groups` are added up in one line.
pub fn table(summary: &UsageSummary, most_groups: usize, width: usize) -> String {
    const SHORTEST_BAR: usize = 8;
    const LONGEST_BAR: usize = 24;
    let shown = if summary.groups.len() > most_groups + 1 { most_groups } else { summary.groups.len() };
    let (groups, others) = summary.groups.split_at(shown);
    let rest = UsageGroup::sum(format!("{} more", others.len()), others);
    let heading = summary.by.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();

    let names = groups.iter().chain([&rest, &summary.total]).map(|group| name(group).width());
    let room_for_names = width.saturating_sub(FIGURES_WIDTH + 1 + SHORTEST_BAR).max(8);
    let name_width = names.max().unwrap_or(0).max(heading.len()).min(room_for_names);
    let bar_width = width.saturating_sub(name_width + FIGURES_WIDTH + 1).min(LONGEST_BAR);
    let largest = groups.iter().chain([&rest]).map(|group| group.tokens.total()).max().unwrap_or(0);
    let figures_of =
        |group: &UsageGroup| name(group).cut(Some(name_width)).padded(name_width).then(figures(group));

    let headings = format!(
        "{:>9}{:>7}{:>8}{:>7}{:>7}{:>7}{:>7}",
        "children", "failed", "time", "input", "output", "write", "read"
    );
    let mut lines = vec![
        Styled::default()
            .padded(name_width + FIGURES_WIDTH - CACHE_COLUMNS_WIDTH)
            .and(DIM, format!("{:>7}{:>7}", "cache", "cache")),
        Styled::default().and(DIM, heading).padded(name_width).and(DIM, headings),
    ];
    let rest = (!others.is_empty()).then_some(&rest);
    for group in groups.iter().chain(rest) {
        lines.push(figures_of(group).and(PLAIN, " ").then(bar(group.tokens, largest, bar_width)));
    }
    lines.push(Styled::default().and(BOLD, "total").padded(name_width).then(figures(&summary.total)));
    lines.push(Styled::default().and(DIM, "░ is tokens read from the cache, and █ is all others"));
    if summary.total.tokens_unknown > 0 {
        let UsageGroup { tokens_unknown, children, .. } = summary.total;
        let words =
            format!("the tokens of {tokens_unknown} of {children} are unknown, so each sum is at least this");
        lines.push(Styled::default().and(DIM, words));
    }
    lines.into_iter().map(|line| line.cut(Some(width)).line()).collect()
}

fn name(group: &UsageGroup) -> Styled {
    Styled::default().and(PLAIN, group.title.as_ref().unwrap_or(&group.key))
}

fn figures(group: &UsageGroup) -> Styled {
    let Tokens { input, output, cache_read, cache_write } = group.tokens;
    let time = match Duration::from_millis(group.duration_ms) {
        Duration::ZERO => "-".to_owned(),
        duration if duration.as_secs() == 0 => "0s".to_owned(),
        duration => long_duration(duration),
    };
    let mut line = Styled::default()
        .and(PLAIN, format!("{:>9}", group.children))
        .and(if group.failed > 0 { BAD } else { DIM }, format!("{:>7}", group.failed))
        .and(PLAIN, format!(" {time:>7}"));
    let is_unknown = group.tokens_unknown == group.children;
    for tokens in [input, output, cache_write, cache_read] {
        let figure = if is_unknown { "?".to_owned() } else { rounded(tokens) };
        line = line.and(PLAIN, format!(" {figure:>6}"));
    }
    line
}

/// A bar for `tokens`, on a scale where `largest` tokens fill `width` columns.
fn bar(tokens: Tokens, largest: u64, width: usize) -> Styled {
    let columns = |tokens: u64| (tokens as f64 / largest.max(1) as f64 * width as f64).round() as usize;
    let whole = columns(tokens.total());
    let uncached = columns(tokens.total().saturating_sub(tokens.cache_read));
    Styled::default()
        .and(colour(State::Running), "█".repeat(uncached))
        .and(DIM, "░".repeat(whole.saturating_sub(uncached)))
}

/// The largest children of `summary`, a line each, in `width` columns.
pub fn largest(summary: &UsageSummary, width: usize) -> String {
    const WIDEST_ID: usize = 20;
    const WIDEST_TYPE: usize = 15;
    if summary.largest.is_empty() {
        return String::new();
    }
    let cell = |text: &str, most: usize| Styled::default().and(PLAIN, text).cut(Some(most));
    let ids: Vec<Styled> =
        summary.largest.iter().map(|child| cell(&child.view.short_id, WIDEST_ID)).collect();
    let types: Vec<Styled> = summary
        .largest
        .iter()
        .map(|child| cell(child.kind.as_deref().unwrap_or_default(), WIDEST_TYPE))
        .collect();
    let id_width = ids.iter().map(Styled::width).max().unwrap_or(0);
    let type_width = types.iter().map(Styled::width).max().unwrap_or(0);

    let heading = format!("The largest, of {} in all", tokens(summary.total.tokens.total()));
    let mut text = "\n".to_owned() + &Styled::default().and(BOLD, heading).cut(Some(width)).line();
    for ((child, id), kind) in summary.largest.iter().zip(ids).zip(types) {
        let time = short_age(Duration::from_millis(child.duration_ms));
        let line = Styled::default()
            .and(mark_colour(&child.view), format!("  {} ", mark(&child.view)))
            .then(id.padded(id_width))
            .and(PLAIN, format!(" {:>7}", rounded(child.tokens.total())))
            .and(DIM, format!(" {time:>4}  "))
            .then(kind.padded(type_width))
            .and(PLAIN, format!("  {}", child.brief));
        text += &line.cut(Some(width)).line();
    }
    text
}
