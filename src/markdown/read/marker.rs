//! The state marker at the start of a result cell, such as `(submitted, attempt 2, detached)`.
//!
//! The status column has only three words, and the marker refines them. If the two disagree the status wins, so a
//! person can close a row by editing its status alone.

use super::status::{State, Status};
use crate::markdown::syntax::strip_word;

/// The word for each state that has a marker. Accepted and failed rows have none.
const WORDS: [(State, &str); 8] = [
    (State::Running, "pending"),
    (State::Allocated, "planned"),
    (State::Allocated, "allocated"),
    (State::Submitted, "submitted"),
    (State::Indeterminate, "lost"),
    (State::Indeterminate, "indeterminate"),
    (State::Partial, "partial"),
    (State::Cancelled, "cancelled"),
];

/// A marker as it is written, which may disagree with the status beside it.
#[derive(Debug, Default)]
pub struct Marker {
    pub state: Option<State>,
    percent: Option<u8>,
    attempt: Option<u32>,
    detached: bool,
}

impl Marker {
    /// The marker that `cell` starts with, and the rest. Parentheses that hold anything else are text.
    pub fn split(cell: &str) -> Option<(Self, &str)> {
        if cell == "(pending)" {
            return Some((Self { state: Some(State::Running), ..Self::default() }, ""));
        }
        let (items, rest) = cell.strip_prefix('(')?.split_once(')')?;
        let mut marker = Self::default();
        for item in items.split(',').map(str::trim) {
            if let Some((state, _)) = WORDS.iter().find(|(_, word)| item.eq_ignore_ascii_case(word)) {
                if marker.state.replace(*state).is_some() {
                    return None;
                }
            } else if item.eq_ignore_ascii_case("detached") {
                marker.detached = true;
            } else if let Some(number) = strip_word(item, "attempt") {
                marker.attempt = Some(number.trim_start().parse().ok().filter(|&attempt| attempt > 0)?);
            } else {
                if marker.state != Some(State::Running) {
                    return None;
                }
                let percent = item.strip_suffix('%')?;
                marker.percent = Some(percent.trim_end().parse().ok().filter(|&percent| percent <= 100)?);
            }
        }
        Some((marker, rest.trim_start()))
    }

    /// Whether `cell` starts with the marker of an open state.
    pub fn opens(cell: &str) -> bool {
        Self::split(cell)
            .and_then(|(marker, _)| marker.state)
            .is_some_and(|state| state.status() == Status::Open)
    }
}

/// What a row's status and marker say together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Standing {
    pub state: State,
    pub attempt: u32,
    pub percent: Option<u8>,
    pub detached: bool,
}

impl Standing {
    /// The standing of a row in `state` at its first attempt.
    pub fn first(state: State) -> Self {
        Self { state, attempt: 1, percent: None, detached: false }
    }

    /// Combines `by_status`, the state that a status cell gives, with the marker in the `result` cell. Returns the
    /// standing and the result without its marker.
    pub fn read(by_status: State, result: &str) -> (Self, &str) {
        let (marker, rest) = Marker::split(result).unwrap_or((Marker::default(), result));
        let state = marker
            .state
            .filter(|state| by_status.is_plain() && state.status() == by_status.status())
            .unwrap_or(by_status);
        let written = Self {
            state,
            attempt: marker.attempt.unwrap_or(1),
            percent: marker.percent,
            detached: marker.detached,
        };
        (written.moved_to(state), rest)
    }

    /// The same attempt in another state. Only a running row has a percentage, and only an open one is detached.
    pub fn moved_to(self, state: State) -> Self {
        Self {
            state,
            percent: if state == State::Running { self.percent } else { None },
            detached: self.detached && state.status() == Status::Open,
            ..self
        }
    }

    /// The result cell for this standing: its marker, and then `markdown`. Text that would itself read as a marker is
    /// escaped.
    pub fn cell(self, markdown: &str) -> String {
        let mut items = Vec::new();
        if let Some((_, word)) = WORDS.iter().find(|(state, _)| *state == self.state) {
            items.push((*word).to_owned());
        }
        if let Some(percent) = self.percent {
            items.push(format!("{percent}%"));
        }
        if self.attempt > 1 {
            items.push(format!("attempt {}", self.attempt));
        }
        if self.detached {
            items.push("detached".to_owned());
        }
        if !items.is_empty() {
            format!("({}) {markdown}", items.join(", ")).trim_end().to_owned()
        } else if Marker::split(markdown).is_some() {
            format!("\\{markdown}")
        } else {
            markdown.to_owned()
        }
    }
}
