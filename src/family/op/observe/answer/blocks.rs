//! Splits the start of an answer into its top-level Markdown blocks, each as lines of plain text.
//!
//! Plain text is the source less its marks of emphasis, code and links. Nothing else is changed, so that a path, a glob or
//! a type such as `Vec<T>` reads as the child wrote it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::base::text::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Rule,
    /// Also a paragraph that is one line in bold, which models use as a heading.
    Heading,
    Paragraph,
    /// A list, a table or a block of code: each line is an item of its own.
    Items,
}

#[derive(Debug)]
pub struct AnswerBlock {
    pub kind: BlockKind,
    /// Only a rule has none.
    pub lines: Vec<PlainLine>,
}

#[derive(Debug)]
pub struct PlainLine {
    pub text: String,
    /// Whether any of it was code or in bold.
    pub has_code_or_bold: bool,
}

/// The blocks of `answer`, as far as a result could come from.
pub fn blocks_of(answer: &str) -> Vec<AnswerBlock> {
    const READ_BYTES: usize = 8 << 10;
    let source = &answer[..answer.floor_char_boundary(READ_BYTES)];
    let mut splitter = Splitter { source, ..Splitter::default() };
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        splitter.take(&event, range);
    }
    splitter.blocks
}

/// Builds blocks from the Markdown parser's events.
#[derive(Default)]
struct Splitter<'a> {
    source: &'a str,
    blocks: Vec<AnswerBlock>,
    /// How many blocks are open, one inside the other.
    depth: usize,
    /// The finished lines of the open top-level block.
    lines: Vec<PlainLine>,
    /// The part of the source that the line being read covers, and the marks within it.
    span: Option<Range<usize>>,
    marks: Vec<Range<usize>>,
    has_code_or_bold: bool,
    is_verbatim: bool,
}

impl Splitter<'_> {
    /// Handles one `event` of the parser, which covers `range` of the source.
    fn take(&mut self, event: &Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(Tag::Emphasis) => self.take_emphasis(range, 1),
            Event::Start(Tag::Strong) => self.take_emphasis(range, 2),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => self.take_link(range),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {
                self.extend(range.end..range.end)
            }
            Event::Start(Tag::TableCell) | Event::End(TagEnd::TableCell) => {}
            Event::Start(tag) => {
                self.end_line();
                self.depth += 1;
                self.is_verbatim = matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock);
            }
            Event::End(tag) => self.end_block(*tag, range),
            Event::Rule if self.depth == 0 => {
                self.blocks.push(AnswerBlock { kind: BlockKind::Rule, lines: Vec::new() })
            }
            Event::Rule | Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Code(_) => self.take_code(range),
            _ if self.is_verbatim => {
                for line in self.source[range].lines().filter(|line| !is_lone_tag(line)) {
                    self.add_line(line, true);
                }
            }
            _ => self.extend(range),
        }
    }

    /// Extends the line that is being read to the end of `range`.
    fn extend(&mut self, range: Range<usize>) {
        self.span.get_or_insert(range.clone()).end = range.end;
    }

    /// Notes the marks of `width` characters at both ends of `range`, unless they look like part of a name, as in
    /// `__init__.py` or `src/*.rs and tests/*.rs`.
    fn take_emphasis(&mut self, range: Range<usize>, width: usize) {
        self.extend(range.start..range.start);
        let text = &self.source[range.clone()];
        let follows_a_name =
            self.source[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric() || "/.\\".contains(c));
        let is_a_name = text.starts_with("__") && text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        if !follows_a_name && !is_a_name {
            self.note_marks(range, width);
            self.has_code_or_bold |= width == 2;
        }
    }

    fn take_code(&mut self, range: Range<usize>) {
        self.extend(range.clone());
        let width = self.source[range.clone()].bytes().take_while(|&byte| byte == b'`').count();
        self.note_marks(range, width);
        self.has_code_or_bold = true;
    }

    /// Leaves only the text of a link that is written `[text](address)`.
    fn take_link(&mut self, range: Range<usize>) {
        self.extend(range.start..range.start);
        let link = &self.source[range.clone()];
        if let (Some(opening), Some(closing)) = (link.find('['), link.rfind("](")) {
            self.marks.push(range.start..range.start + opening + 1);
            self.marks.push(range.start + closing..range.end);
        }
    }

    fn note_marks(&mut self, range: Range<usize>, width: usize) {
        self.marks.push(range.start..range.start + width);
        self.marks.push(range.end.saturating_sub(width)..range.end);
    }

    /// Finishes the line that is being read, and removes its marks.
    fn end_line(&mut self) {
        let Some(span) = self.span.take() else { return };
        let is_mark = |at: usize| self.marks.iter().any(|mark| mark.contains(&at));
        let characters = self.source.get(span.clone()).unwrap_or_default().char_indices();
        let text: String = characters.filter(|(at, _)| !is_mark(span.start + at)).map(|(_, c)| c).collect();
        // Emphasis can end on a later line.
        self.marks.retain(|mark| mark.end > span.end);
        let has_code_or_bold = std::mem::take(&mut self.has_code_or_bold);
        self.add_line(&text, has_code_or_bold);
    }

    /// A line with no letter or digit, such as a brace, says nothing.
    fn add_line(&mut self, text: &str, has_code_or_bold: bool) {
        if text.contains(char::is_alphanumeric) {
            self.lines.push(PlainLine { text: one_line(text), has_code_or_bold });
        }
    }

    fn end_block(&mut self, tag: TagEnd, range: Range<usize>) {
        self.end_line();
        self.is_verbatim = false;
        self.depth = self.depth.saturating_sub(1);
        if tag == TagEnd::TableHead && self.depth == 1 {
            self.lines.clear();
        }
        if self.depth > 0 || self.lines.is_empty() {
            return;
        }
        let source = self.source[range].trim();
        let kind = match tag {
            TagEnd::Heading(_) => BlockKind::Heading,
            TagEnd::Paragraph if is_one_bold_line(source) => BlockKind::Heading,
            // This is JSON.
            TagEnd::Paragraph if source.starts_with('{') => BlockKind::Items,
            TagEnd::Paragraph | TagEnd::BlockQuote(_) | TagEnd::HtmlBlock => BlockKind::Paragraph,
            _ => BlockKind::Items,
        };
        self.blocks.push(AnswerBlock { kind, lines: std::mem::take(&mut self.lines) });
    }
}

/// A sentence in bold is no heading, so this is false if it ends in a full stop.
fn is_one_bold_line(paragraph: &str) -> bool {
    let inside = paragraph.trim_end_matches(':').strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    inside.is_some_and(|inside| !inside.contains(['*', '\n']) && !inside.ends_with(['.', '。']))
}

/// Whether `line` is only a tag such as `<results>`, in which some agents wrap their answers.
fn is_lone_tag(line: &str) -> bool {
    let inside = line.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|inside| !inside.contains(['<', '>', ' ']))
}
