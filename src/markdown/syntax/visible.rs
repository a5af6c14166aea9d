//! Splits a text into the lines that a reader sees, and the regions that hide rows: front matter, comments and code
//! fences.
//!
//! A region hides its lines only if it is properly closed. An unclosed one is reported, and all that follows is read
//! as visible, so that it cannot hide a child.

use super::line::Line;
use crate::markdown::source::Span;

/// A visible line or a hidden region.
#[derive(Debug, Clone, Copy)]
pub enum Piece {
    Line(Line),
    FrontMatter(Span),
    /// The text between `<!--` and `-->`.
    Comment(Span),
    Fence {
        opener: Line,
        body: Span,
    },
    /// An opener whose end is missing or uncertain. It hides nothing, so the rows after it are still listed.
    Unclosed(Line, &'static str),
}

/// An iterator over the pieces of a text.
pub struct Pieces<'a> {
    text: &'a str,
    next: Option<Line>,
    /// After one unclosed opener the rest is read as visible, which also keeps the scan linear.
    hiding: bool,
}

pub fn pieces(text: &str) -> Pieces<'_> {
    Pieces { text, next: Line::first(text), hiding: true }
}

impl Iterator for Pieces<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let line = self.next?;
        self.next = line.following(self.text);
        let content = line.span.of(self.text).trim_start();
        let hidden = if !self.hiding || content.starts_with('|') {
            None
        } else if content.starts_with("<!--") {
            Some(self.comment(line, line.end() - content.len()))
        } else if line.number == 1 && line.whole {
            self.front_matter(line).or_else(|| self.fence(line, content))
        } else {
            self.fence(line, content)
        };
        Some(hidden.unwrap_or(Piece::Line(line)))
    }
}

impl Pieces<'_> {
    /// The lines after the current one, without consuming them.
    fn ahead(&self) -> impl Iterator<Item = Line> {
        std::iter::successors(self.next, |line| line.following(self.text))
    }

    fn unclosed(&mut self, opener: Line, why: &'static str) -> Piece {
        self.hiding = false;
        Piece::Unclosed(opener, why)
    }

    /// Consumes the front matter that `opener` starts, if it does.
    fn front_matter(&mut self, opener: Line) -> Option<Piece> {
        let mark = Some(opener.trimmed(self.text)).filter(|mark| ["---", "+++"].contains(mark))?;
        let closer = self.ahead().find(|line| [mark, "..."].contains(&line.trimmed(self.text)))?;
        let body = self.ahead().take_while(|line| line.number < closer.number);
        if !is_settings(body.map(|line| line.span.of(self.text))) {
            return None;
        }
        self.next = closer.following(self.text);
        Some(Piece::FrontMatter(Span::new(opener.start(), closer.next)))
    }

    /// Consumes the comment that opens at byte `start`, in the line `opener`. Text after its end is the next line.
    fn comment(&mut self, opener: Line, start: usize) -> Piece {
        // The search starts inside the opener because `<!-->` is a whole comment.
        let Some(end) = self.text[start + 2..].find("-->").map(|at| start + 2 + at) else {
            return self.unclosed(opener, "this comment is never closed");
        };
        let last = std::iter::once(opener).chain(self.ahead()).find(|line| line.next > end).unwrap_or(opener);
        let rest = Line { span: Span::new(end + 3, last.end()), whole: false, ..last };
        self.next = if rest.is_blank(self.text) { last.following(self.text) } else { Some(rest) };
        Piece::Comment(Span::new((start + 4).min(end), end))
    }

    /// Consumes the code fence that `opener` starts, if it does. `content` is that line without its indentation.
    fn fence(&mut self, opener: Line, content: &str) -> Option<Piece> {
        if !opener.whole {
            return None;
        }
        let open = FenceMark::parse(after_list_marker(content))?;
        let ends = |line: Line| {
            let mark = FenceMark::parse(line.trimmed(self.text)).filter(|mark| mark.symbol == open.symbol)?;
            let counts =
                if mark.has_language { mark.length == open.length } else { mark.length >= open.length };
            counts.then_some((line, mark))
        };
        let end = self.ahead().find_map(ends);
        Some(match end {
            None => self.unclosed(opener, "this code fence is never closed"),
            Some((_, mark)) if mark.has_language => {
                self.unclosed(opener, "this code fence is not closed before the next one opens")
            }
            Some((closer, _)) => {
                self.next = closer.following(self.text);
                Piece::Fence { opener, body: Span::new(opener.next, closer.start()) }
            }
        })
    }
}

/// Whether the lines between two rulers are YAML or TOML, and not Markdown below a ruler that happens to stand first.
fn is_settings<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut has_key = false;
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let key = line.split_once([':', '=']).map(|(key, _)| key);
        let is_key =
            key.is_some_and(|key| !key.contains('|') && !key.starts_with(['*', '-', '#', ' ', '\t']));
        let continues_a_value = has_key && line.starts_with([' ', '\t', '-', ']', '}', '"']);
        let is_comment_or_table = line.starts_with(['#', '[']) && !line.starts_with("##");
        if !is_key && !continues_a_value && !is_comment_or_table {
            return false;
        }
        has_key |= is_key;
    }
    true
}

/// A run of backticks or tildes that opens or closes a fence.
struct FenceMark {
    symbol: char,
    length: usize,
    has_language: bool,
}

impl FenceMark {
    fn parse(content: &str) -> Option<Self> {
        let symbol = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = content.trim_start_matches(symbol);
        let length = content.len() - info.len();
        let is_inline = symbol == '`' && info.contains('`');
        (length >= 3 && !is_inline).then(|| Self { symbol, length, has_language: !info.trim().is_empty() })
    }
}

/// The text of a list item, if `content` starts with a marker such as `- ` or `1. `.
pub fn list_item(content: &str) -> Option<&str> {
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < content.len() {
        after_digits.strip_prefix(['.', ')'])
    } else {
        content.strip_prefix(['-', '*', '+', '•'])
    };
    rest.filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start)
}

/// `content` less any list marker.
pub fn after_list_marker(content: &str) -> &str {
    list_item(content).unwrap_or(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> String {
        let name = |piece| match piece {
            Piece::Line(line) => line.trimmed(text),
            Piece::FrontMatter(_) => "FRONT",
            Piece::Comment(_) => "COMMENT",
            Piece::Fence { .. } => "FENCE",
            Piece::Unclosed(..) => "UNCLOSED",
        };
        pieces(text).map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn fences_and_comments_hide_their_lines_only_once_they_are_closed() {
        assert_eq!(outline("a\n````\n```\nb\n````\n<!-- c\nd --> e"), "a FENCE COMMENT e");
        assert_eq!(outline("```\na\n```sh\nb"), "UNCLOSED a ```sh b");
        assert_eq!(outline("<!-- a\nb"), "UNCLOSED b");
    }

    #[test]
    fn a_first_ruler_opens_front_matter_only_above_settings() {
        assert_eq!(outline("---\n# note\ntags:\n- a\ntext: |\n  | b |\n---\nc"), "FRONT c");
        assert_eq!(outline("+++\n[owner]\nname = 'a'\n+++\nc"), "FRONT c");
        assert_eq!(outline("---\na: b\n| c: d |\n---"), "--- a: b | c: d | ---");
        assert_eq!(outline("---\n- b: open\n---"), "--- - b: open ---");
    }
}
