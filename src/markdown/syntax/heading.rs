//! Recognises headings in both of Markdown's styles: after `#`, and underlined with `===` or `---`.
//!
//! It is more lenient than CommonMark, since the indented form of a family has indented headings.

use super::line::Line;
use crate::markdown::source::Span;

/// Where a heading is in the text.
#[derive(Debug, Clone, Copy)]
pub struct Heading {
    pub line: Line,
    /// The `===` or `---` line, if the heading has one.
    pub underline: Option<Line>,
    pub level: usize,
    /// Its text, without the hashes.
    pub words: Span,
}

impl Heading {
    /// A `#` heading, at any indentation.
    pub fn hashed(text: &str, line: Line) -> Option<Self> {
        let content = line.span.trimmed(text);
        let rest = content.of(text).trim_start_matches('#');
        let level = content.of(text).len() - rest.len();
        // `##Children` is a mistyped heading; `#12` is a ticket.
        let is_heading = rest.is_empty()
            || rest.starts_with(char::is_whitespace)
            || (level > 1 && rest.starts_with(char::is_alphabetic));
        if !(1..=6).contains(&level) || !is_heading {
            return None;
        }
        let unclosed = rest.trim_end_matches('#');
        let words = if unclosed.ends_with(char::is_whitespace) { unclosed } else { rest };
        let start = content.start() + level;
        Some(Self {
            line,
            underline: None,
            level,
            words: Span::new(start, start + words.len()).trimmed(text),
        })
    }

    /// A heading that `next` underlines.
    pub fn underlined(text: &str, line: Line, next: Line) -> Option<Self> {
        let rule = Some(next.trimmed(text)).filter(|rule| rule.len() >= 3)?;
        let level = ['=', '-'].iter().position(|&symbol| rule.chars().all(|c| c == symbol))? + 1;
        Some(Self { line, underline: Some(next), level, words: line.span.trimmed(text) })
    }

    pub fn last_line(&self) -> Line {
        self.underline.unwrap_or(self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_make_a_heading_unless_they_start_a_ticket_or_a_tag() {
        let read = |text: &'static str| {
            Heading::hashed(text, Line::first(text)?).map(|heading| (heading.level, heading.words.of(text)))
        };
        assert_eq!(read("  ## Children ##"), Some((2, "Children")));
        assert_eq!(read("##Children"), Some((2, "Children")));
        assert_eq!(read("# C#"), Some((1, "C#")));
        assert_eq!(["#12", "#tag", "####### deep"].map(read), [None; 3]);
    }

    #[test]
    fn an_underline_of_three_or_more_gives_the_level() {
        let level = |text: &str| {
            let line = Line::first(text)?;
            Heading::underlined(text, line, line.following(text)?).map(|heading| heading.level)
        };
        assert_eq!(["a\n===", "a\n---", "a\n--", "a\n-=-"].map(level), [Some(1), Some(2), None, None]);
    }
}
