//! The parts that `tree` and `status` share: the heading with its doubts, and rows in columns that fit the terminal.

use std::time::Duration;

use super::style::{ALERT, BAD, BOLD, DIM, GOOD, PLAIN, Styled, colour, elide, glyph, widest, wrap};
use super::{Terminal, receipt, short_age};
use crate::base::advice::Voice;
use crate::base::text::shorten;
use crate::command::snapshot::{Entry, Heading};
use crate::family::verdict::{Answer, Gate};
use crate::markdown::read::status::State;

pub fn no_children(voice: &Voice) -> String {
    format!("no children yet; {} records one", voice.call("spawn", "ID BRIEF"))
}

pub fn answer(gate: Gate) -> Styled {
    let style = match gate.answer() {
        Answer::Closed => GOOD,
        Answer::Open => ALERT,
        Answer::Unknown => BAD,
    };
    Styled::default().and(style.bold(), gate.to_string())
}

/// The words that stand beside a row's state, each with whether it calls for attention.
pub fn flags(entry: &Entry) -> Vec<(String, bool)> {
    let mut flags = Vec::new();
    if entry.row.attempt > 1 {
        flags.push((format!("attempt {}", entry.row.attempt), false));
    }
    if entry.row.detached {
        flags.push(("detached".to_owned(), false));
    }
    if entry.is_blocked {
        flags.push(("blocked".to_owned(), true));
    }
    if entry.stale {
        flags.push(("stale".to_owned(), true));
    }
    flags
}

/// One child on the board.
pub struct BoardRow<'a> {
    pub entry: &'a Entry,
    /// What stands to the left of it.
    pub branch: String,
    /// What stands to the left of any further line of its own.
    pub stem: String,
    /// The lines to stand below it.
    pub footnotes: Vec<(anstyle::Style, String)>,
}

/// What to do about a row, as a footnote. It is faint unless the row needs a person.
pub fn next_step(entry: &Entry) -> Option<(anstyle::Style, String)> {
    let style = if entry.needs.is_some() || entry.is_awaited { PLAIN } else { DIM };
    entry.next.as_ref().map(|next| (style, format!("next: {next}")))
}

/// How long a row has been planned or under way. For a stale row it is how long it has been silent.
pub fn time(entry: &Entry) -> String {
    let seconds = if entry.stale {
        entry.silent_seconds
    } else {
        entry.elapsed_seconds.or(entry.age_seconds.filter(|_| entry.row.is_open()))
    };
    seconds.map(|seconds| short_age(Duration::from_secs(seconds))).unwrap_or_default()
}

/// The tokens that a row's host has reported, rounded, with the space that sets them apart from its time.
fn tokens(entry: &Entry) -> String {
    entry.row.usage.tokens.map(|tokens| format!("  {}", receipt::tokens(tokens))).unwrap_or_default()
}

impl Terminal {
    /// `text` over as many lines as it needs, after `first` and then after `others`.
    pub(super) fn wrapped(self, first: Styled, others: &str, style: anstyle::Style, text: &str) -> String {
        self.wrapped_lines(first, others, style, text).into_iter().map(Styled::line).collect()
    }

    pub(super) fn wrapped_lines(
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

    /// The name, the verdict and the totals, and under them every warning.
    pub(super) fn heading(self, name: &str, heading: &Heading) -> String {
        let name = Styled::default().and(BOLD, name);
        let state =
            answer(heading.verdict).and(DIM, format!(" · {}", heading.totals.beside(heading.verdict)));
        let fits = self.width.is_none_or(|width| name.width() + state.width() + 2 <= width);
        let lines = if fits { vec![name.and(PLAIN, ": ").then(state)] } else { vec![name, state] };
        let mut text: String = lines.into_iter().map(|line| line.cut(self.width).line()).collect();
        for warning in &heading.warnings {
            text += &self.wrapped(Styled::default().and(BAD.bold(), "! "), "  ", BAD, &warning.to_string());
        }
        text
    }

    /// The rows in columns. Where that leaves too little room for the words, they get a line of their own.
    pub(super) fn board(self, rows: &[BoardRow<'_>]) -> String {
        const LEAST_FOR_ID: usize = 11;
        const LEAST_FOR_WORDS: usize = 24;
        let states: Vec<Styled> = rows.iter().map(|row| self.state(row.entry)).collect();
        let state_width = widest(states.iter().map(Styled::width));
        let room_for_names = self.width.map(|width| width.saturating_sub(state_width + 7).min(width * 2 / 5));
        let name = |BoardRow { entry: Entry { row, .. }, branch, .. }: &BoardRow<'_>| {
            let branch = Styled::default().and(DIM, branch);
            let room = room_for_names
                .map_or(usize::MAX, |room| room.saturating_sub(branch.width() + 2).max(LEAST_FOR_ID));
            let style = if row.is_open() { BOLD } else { PLAIN };
            branch
                .and(colour(row.state), glyph(row.state))
                .and(PLAIN, " ")
                .and(style, elide(row.id.as_str(), room))
        };
        let names: Vec<Styled> = rows.iter().map(name).collect();
        let name_width = widest(names.iter().map(Styled::width));
        let tokens_width = widest(rows.iter().map(|row| tokens(row.entry).len()));
        let is_cramped = self
            .width
            .is_some_and(|width| width < name_width + state_width + tokens_width + 9 + LEAST_FOR_WORDS);
        let mut text = String::new();
        for ((row, name), state) in rows.iter().zip(names).zip(states) {
            let columns = name
                .padded(name_width)
                .and(PLAIN, "  ")
                .then(state.padded(state_width))
                .and(DIM, format!(" {:>4}{:>tokens_width$}", time(row.entry), tokens(row.entry)));
            let below = || Styled::default().and(DIM, &row.stem);
            if is_cramped {
                text += &columns.cut(self.width).line();
                text += &below().then(self.words(row.entry)).cut(self.width).line();
            } else {
                text += &columns.and(PLAIN, "  ").then(self.words(row.entry)).cut(self.width).line();
            }
            if let Some(flags) = receipt::flags(row.entry.flags()) {
                text += &self.wrapped(below().and(ALERT.bold(), "⚑ "), &row.stem, ALERT, &flags);
            }
            for (style, footnote) in &row.footnotes {
                text += &self.wrapped(below(), &row.stem, *style, footnote);
            }
        }
        text
    }

    fn state(self, entry: &Entry) -> Styled {
        const BAR: usize = 8;
        let style = colour(entry.row.state);
        let mut state = Styled::default()
            .and(if entry.needs.is_some() { style.bold() } else { style }, entry.row.state.name());
        if let Some(percent) = entry.row.percent {
            // A program that reads the output pays for each character, and has the number.
            if self.width.is_some() {
                let filled = usize::from(percent) * BAR / 100;
                state = state
                    .and(colour(State::Running), format!(" {}", "█".repeat(filled)))
                    .and(DIM, "░".repeat(BAR - filled));
            }
            state = state.and(PLAIN, format!(" {percent}%"));
        }
        for (word, is_urgent) in flags(entry) {
            state = state.and(DIM, ", ").and(if is_urgent { ALERT } else { DIM }, word);
        }
        state
    }

    fn words(self, entry: &Entry) -> Styled {
        let most = self.width.unwrap_or(80);
        let result = entry
            .row
            .result
            .as_ref()
            .map(|result| format!(" → {}", shorten(result, most)))
            .unwrap_or_default();
        let remark = entry.row.remark.as_ref().map(|remark| format!("[{}] ", shorten(remark, most)));
        Styled::default()
            .and(ALERT, remark.unwrap_or_default())
            .and(PLAIN, shorten(&entry.row.brief, most))
            .and(DIM, result)
    }
}
