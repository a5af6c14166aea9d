//! Children as rows in columns that fit the terminal, for `ps`, `status` and `tree`.

use super::style::{ALERT, BOLD, DIM, PLAIN, Styled, colour, elide, mark, mark_colour, widest, wrap};
use super::words::short_age;
use super::{Terminal, receipt};
use crate::base::text::shorten;
use crate::markdown::read::status::State;
use crate::view::attention::Attention;
use crate::view::child::ChildView;

/// The words that stand beside a row's state, each with whether it calls for attention.
pub fn flags(child: &ChildView) -> Vec<(String, bool)> {
    let mut flags = Vec::new();
    if child.row.attempt > 1 {
        flags.push((format!("attempt {}", child.row.attempt), false));
    }
    if child.row.detached {
        flags.push(("detached".to_owned(), false));
    }
    match child.attention {
        Attention::Stuck => flags.push(("stuck".to_owned(), true)),
        Attention::Waiting => flags.push(("waiting".to_owned(), false)),
        _ => {}
    }
    if child.stale {
        flags.push(("stale".to_owned(), true));
    }
    flags
}

/// One child on the board.
pub struct BoardRow<'a> {
    pub child: &'a ChildView,
    /// Whether a long id is shortened in a pipe too, where an agent may want to pass it to a command.
    pub has_short_id: bool,
    /// The tree lines or the indentation before its first line.
    pub branch: String,
    /// The same before each of its later lines.
    pub stem: String,
    /// The lines to stand below it.
    pub footnotes: Vec<(anstyle::Style, String)>,
}

/// What to do about a row, as a footnote. It is faint unless the row needs a person.
pub fn next_step(child: &ChildView) -> Option<(anstyle::Style, String)> {
    let style = if child.attention.needs_action() || child.is_awaited { PLAIN } else { DIM };
    child.next.as_ref().map(|next| (style, format!("next: {next}")))
}

/// The time that stands beside a row, or nothing if it has none.
pub fn time(child: &ChildView) -> String {
    child.listed_time().map(short_age).unwrap_or_default()
}

/// When a child that is under way last gave a sign of life, and what it was doing.
pub fn last_seen(child: &ChildView) -> Option<String> {
    let activity = child.activity.as_ref().map(|activity| format!(" · {activity}")).unwrap_or_default();
    Some(format!("{} ago{activity}", short_age(child.silence?)))
}

/// The tokens that a row's host has reported, rounded, with the space that sets them apart from its time.
fn tokens(child: &ChildView) -> String {
    child.row.usage.tokens.map(|tokens| format!("  {}", receipt::tokens(tokens))).unwrap_or_default()
}

/// A child's type and model, as far as its host gives them. A model's name loses the date that ends it.
pub fn type_and_model(child: &ChildView) -> String {
    const LONGEST: usize = 24;
    fn undated(model: &str) -> &str {
        match model.rsplit_once('-') {
            Some((name, date)) if date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => model,
        }
    }
    let names = [child.row.kind.as_deref(), child.row.usage.model.as_deref().map(undated)];
    let names: Vec<String> = names.into_iter().flatten().map(|name| shorten(name, LONGEST)).collect();
    names.join(" · ")
}

impl Terminal {
    /// `text` in `style`, wrapped to the terminal's width. The first line starts with `first`, and each later one with
    /// `others`.
    pub fn wrapped(self, first: Styled, others: &str, style: anstyle::Style, text: &str) -> String {
        self.wrapped_lines(first, others, style, text).into_iter().map(Styled::line).collect()
    }

    /// As [`Self::wrapped`], but as separate lines.
    pub fn wrapped_lines(
        self,
        first: Styled,
        others: &str,
        style: anstyle::Style,
        text: &str,
    ) -> Vec<Styled> {
        let lines = wrap(text, self.width.map(|width| width.saturating_sub(first.width()).max(8)));
        let leads = [first].into_iter().chain(std::iter::repeat(Styled::default().and(DIM, others)));
        leads.zip(lines).map(|(lead, line)| lead.and(style, line).cut(self.width)).collect()
    }

    /// The rows in columns. Where that leaves too little room for the words, they get a line of their own.
    pub fn board(self, rows: &[BoardRow<'_>]) -> String {
        const LEAST_FOR_ID: usize = 11;
        const LEAST_FOR_WORDS: usize = 24;
        let states: Vec<Styled> = rows.iter().map(|row| self.state(row.child)).collect();
        let state_width = widest(states.iter().map(Styled::width));
        let room_for_names = self.width.map(|width| width.saturating_sub(state_width + 7).min(width * 2 / 5));
        let name = |&BoardRow { child, ref branch, has_short_id, .. }: &BoardRow<'_>| {
            let branch = Styled::default().and(DIM, branch);
            let room = room_for_names
                .map_or(usize::MAX, |room| room.saturating_sub(branch.width() + 2).max(LEAST_FOR_ID));
            let style = if child.row.is_open() { BOLD } else { PLAIN };
            let id =
                if has_short_id || self.width.is_some() { &child.short_id } else { child.row.id.as_str() };
            branch.and(mark_colour(child), mark(child)).and(PLAIN, " ").and(style, elide(id, room))
        };
        let names: Vec<Styled> = rows.iter().map(name).collect();
        let name_width = widest(names.iter().map(Styled::width));
        let tokens_width = widest(rows.iter().map(|row| tokens(row.child).len()));
        let agent = |row: &BoardRow<'_>| match type_and_model(row.child) {
            names if names.is_empty() => Styled::default(),
            names => Styled::default().and(DIM, format!("  {names}")),
        };
        let agent_width = rows.iter().map(|row| agent(row).width()).max().unwrap_or(0);
        let columns_width = name_width + state_width + tokens_width + agent_width + 9;
        let is_cramped = self.width.is_some_and(|width| width < columns_width + LEAST_FOR_WORDS);
        let mut text = String::new();
        for ((row, name), state) in rows.iter().zip(names).zip(states) {
            let columns = name
                .padded(name_width)
                .and(PLAIN, "  ")
                .then(state.padded(state_width))
                .and(DIM, format!(" {:>4}{:>tokens_width$}", time(row.child), tokens(row.child)))
                .then(agent(row).padded(agent_width));
            let below = || Styled::default().and(DIM, &row.stem);
            if is_cramped {
                text += &columns.cut(self.width).line();
                text += &below().then(self.words(row.child)).cut(self.width).line();
            } else {
                text += &columns.and(PLAIN, "  ").then(self.words(row.child)).cut(self.width).line();
            }
            if let Some(flags) = receipt::flags(row.child.flags()) {
                text += &self.wrapped(below().and(ALERT.bold(), "⚑ "), &row.stem, ALERT, &flags);
            }
            for (style, footnote) in &row.footnotes {
                text += &self.wrapped(below(), &row.stem, *style, footnote);
            }
        }
        text
    }

    /// The state column: the state, any progress, and the words beside it.
    fn state(self, child: &ChildView) -> Styled {
        const BAR: usize = 8;
        let style = colour(child.row.state);
        let mut state = Styled::default().and(
            if child.attention.needs_action() { style.bold() } else { style },
            child.row.state.to_string(),
        );
        if let Some(percent) = child.row.percent {
            // A program that reads the output pays for each character, and has the number.
            if self.width.is_some() {
                let filled = usize::from(percent) * BAR / 100;
                state = state
                    .and(colour(State::Running), format!(" {}", "█".repeat(filled)))
                    .and(DIM, "░".repeat(BAR - filled));
            }
            state = state.and(PLAIN, format!(" {percent}%"));
        }
        for (word, is_urgent) in flags(child) {
            state = state.and(DIM, ", ").and(if is_urgent { ALERT } else { DIM }, word);
        }
        state
    }

    /// The last column: the remark, the brief and the result.
    fn words(self, child: &ChildView) -> Styled {
        let most = self.width.unwrap_or(80);
        let result = child
            .row
            .result
            .as_ref()
            .map(|result| format!(" → {}", shorten(result, most)))
            .unwrap_or_default();
        let remark = child.row.remark.as_ref().map(|remark| format!("[{}] ", shorten(remark, most)));
        Styled::default()
            .and(ALERT, remark.unwrap_or_default())
            .and(PLAIN, shorten(&child.row.brief, most))
            .and(DIM, result)
    }
}
