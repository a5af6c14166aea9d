//! Measures and pads text for a terminal.

use unicode_width::UnicodeWidthStr;

/// `text` with spaces after it, up to `width` columns.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The width of a column that holds `cells`. One overlong cell does not widen it for all.
pub fn column_width<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> usize {
    const WIDEST: usize = 48;
    cells.into_iter().map(|cell| cell.as_ref().width()).filter(|&width| width <= WIDEST).max().unwrap_or(0)
}
