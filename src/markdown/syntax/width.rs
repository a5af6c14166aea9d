//! Measures the width of a cell exactly as prettier does.
//!
//! If the two differed, famfile and prettier would each re-pad a table that the other had written.

use unicode_properties::{EmojiStatus, GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub fn width(cell: &str) -> usize {
    if cell.is_ascii() {
        return cell.len();
    }
    let of_cluster = |cluster: &str| {
        let is_emoji = cluster.starts_with(|c: char| {
            c.is_emoji_char() && (cluster.width() == 2 || c.emoji_status() == EmojiStatus::EmojiModifierBase)
        });
        if is_emoji { 2 } else { cluster.chars().map(char_width).sum() }
    };
    cell.graphemes(true).map(of_cluster).sum()
}

/// Unlike a terminal, prettier gives a column to every character that is not a control or a mark on another.
fn char_width(c: char) -> usize {
    match c.general_category() {
        GeneralCategory::Control | GeneralCategory::NonspacingMark | GeneralCategory::EnclosingMark => 0,
        _ => c.width().unwrap_or(1).clamp(1, 2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emoji_is_two_columns_however_many_characters_it_has() {
        assert_eq!(["ab", "字", "👩‍🔬", "e\u{301}"].map(width), [2, 2, 2, 1]);
    }
}
