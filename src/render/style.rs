//! Measures, cuts and colours text for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::text::printable;
use crate::markdown::read::status::State;
use crate::view::child::ChildView;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ALERT: Style = AnsiColor::Yellow.on_default();

/// Each state has a shape of its own, so that it reads without colour. All are one column wide.
pub fn glyph(state: State) -> &'static str {
    match state {
        State::Allocated => "○",
        State::Running => "●",
        State::Submitted => "◆",
        State::Indeterminate => "?",
        State::Accepted => "✓",
        State::Failed => "✗",
        State::Partial => "◐",
        State::Cancelled => "⊘",
        State::Unknown => "!",
    }
}

/// The glyph of a child's state, except that a flag takes the place of a tick.
pub fn mark(child: &ChildView) -> &'static str {
    if has_flag_for_tick(child) { "⚑" } else { glyph(child.row.state) }
}

/// The colour of a child's [`mark`].
pub fn mark_colour(child: &ChildView) -> Style {
    if has_flag_for_tick(child) { ALERT } else { colour(child.row.state) }
}

pub fn has_flag_for_tick(child: &ChildView) -> bool {
    child.row.state == State::Accepted && !child.flags().is_empty()
}

pub fn colour(state: State) -> Style {
    match state {
        State::Allocated | State::Cancelled => DIM,
        State::Running => AnsiColor::Cyan.on_default(),
        State::Submitted => AnsiColor::Magenta.on_default(),
        State::Indeterminate | State::Partial => ALERT,
        State::Accepted => GOOD,
        State::Failed | State::Unknown => BAD,
    }
}

/// `text` with spaces after it, up to `width` columns.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The width of a column that holds `cells`. One overlong cell does not widen it for all.
pub fn column_width<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> usize {
    widest(cells.into_iter().map(|cell| cell.as_ref().width()))
}

/// The largest of `widths`, leaving out any that is too wide for a column.
pub fn widest(widths: impl Iterator<Item = usize>) -> usize {
    const WIDEST: usize = 48;
    widths.filter(|&width| width <= WIDEST).max().unwrap_or(0)
}

/// The start of `text` that fits in `width` columns.
fn head(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflows = |(_, cluster): &(usize, &str)| {
        used += cluster.width();
        used > width
    };
    &text[..text.grapheme_indices(true).find(overflows).map_or(text.len(), |(at, _)| at)]
}

/// `text` in `width` columns, with an ellipsis in its middle if need be. Hosts' ids can differ at either end.
pub fn elide(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let side = width.saturating_sub(1) / 2;
    let tails = text.grapheme_indices(true).rev().map(|(at, _)| &text[at..]);
    let tail = tails.take_while(|tail| tail.width() <= side).last().unwrap_or_default();
    format!("{}…{tail}", head(text, width.saturating_sub(1 + tail.width())))
}

/// `text` in lines of at most `width` columns, broken at spaces where there are any.
pub fn wrap(text: &str, width: Option<usize>) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = text;
    let Some(width) = width else { return vec![text] };
    loop {
        let fits = head(rest, width);
        if fits.is_empty() || fits.len() == rest.len() {
            break;
        }
        let end = if rest[fits.len()..].starts_with(' ') {
            fits.len()
        } else {
            fits.rfind(' ').filter(|&space| space > 0).unwrap_or(fits.len())
        };
        lines.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    lines.push(rest);
    lines
}

/// A line in styled parts. Text from the file loses its control characters on the way in.
#[derive(Debug, Clone, Default)]
pub struct Styled {
    text: String,
    /// Each part's style, and where in `text` it starts. No part is empty.
    parts: Vec<(Style, usize)>,
}

impl Styled {
    /// Appends `text` in `style`, without its control characters.
    #[must_use]
    pub fn and(mut self, style: Style, text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            self.push(style, text);
        } else {
            self.push(style, &printable(text).replace(['\t', '\n'], " "));
        }
        self
    }

    fn push(&mut self, style: Style, text: &str) {
        /// Room for most lines, so that they need not grow part by part.
        const USUAL: usize = 120;
        if text.is_empty() {
            return;
        }
        if self.text.is_empty() {
            self.text.reserve(USUAL);
        }
        self.parts.push((style, self.text.len()));
        self.text.push_str(text);
    }

    /// Appends all of `other`.
    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        for (style, text) in other.parts() {
            self.push(style, text);
        }
        self
    }

    pub fn parts(&self) -> impl Iterator<Item = (Style, &str)> {
        let ends = self.parts.iter().skip(1).map(|(_, start)| *start).chain([self.text.len()]);
        self.parts.iter().zip(ends).map(|(&(style, start), end)| (style, &self.text[start..end]))
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    #[must_use]
    pub fn padded(self, width: usize) -> Self {
        let spare = width.saturating_sub(self.width());
        self.and(PLAIN, " ".repeat(spare))
    }

    /// Trims the line's end, and replaces what does not fit in `width` by an ellipsis.
    #[must_use]
    pub fn cut(mut self, width: Option<usize>) -> Self {
        self.truncate(self.text.trim_end().len());
        let Some(width) = width.filter(|&width| self.width() > width) else { return self };
        self.truncate(head(&self.text, width.saturating_sub(1)).len());
        self.and(DIM, "…")
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.parts.retain(|(_, start)| *start < length);
    }

    /// The line as it is printed, with colour codes and a line ending.
    pub fn line(self) -> String {
        let mut line = String::with_capacity(2 * self.text.len());
        for (style, text) in self.parts() {
            if style.is_plain() {
                line.push_str(text);
            } else {
                // Writing to a string cannot fail.
                let _ = write!(line, "{style}{text}{style:#}");
            }
        }
        line + "\n"
    }
}
