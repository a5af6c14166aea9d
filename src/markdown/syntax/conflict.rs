//! Recognises git's conflict markers.
//!
//! A formatter may have turned a marker into a table cell, a heading or a quote, and it must still be recognised
//! there.

/// Whether `content`, a trimmed line, opens, divides or closes a conflict.
pub fn is_marker(content: &str) -> bool {
    let mut signs = content.chars().filter(|&c| !matches!(c, '|' | '#' | '\\') && !c.is_whitespace());
    let Some(symbol @ ('<' | '=' | '>')) = signs.next() else {
        return content.strip_prefix("||||||| ").is_some_and(|label| !label.contains('|'));
    };
    let length = 1 + signs.take_while(|&c| c == symbol).count();
    // A longer line of `=` is someone's ruler.
    length == 7 || (length > 7 && symbol != '=')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_known_through_a_formatters_disguise_and_rulers_are_not() {
        for marker in
            ["<<<<<<< HEAD", "| ======= |", "> > > > > > > side", r"\<<\<<\<<< ours", "||||||| base"]
        {
            assert!(is_marker(marker), "{marker}");
        }
        for other in ["<<<<<< six", "========", "||||||| | a", "> quote"] {
            assert!(!is_marker(other), "{other}");
        }
    }
}
