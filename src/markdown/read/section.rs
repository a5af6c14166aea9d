//! Sections of a file, and what their headings mean.
//!
//! A heading decides the parent of the rows below it, so `Children of ID` is recognised in every spelling that people
//! and formatters give it.

use super::id::Id;
use crate::markdown::source::Span;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::{key, strip_word};

/// What a heading says that its section holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    /// `Children`
    Children,
    /// `Children of ID`
    ChildrenOf(Id),
    /// `Completed (summary)`
    Summary,
    Other,
}

/// The text from one heading up to the next, whatever their levels.
#[derive(Debug)]
pub struct Section {
    /// None for what stands above the first heading.
    pub heading: Option<Heading>,
    pub topic: Topic,
    /// The parent of the `Children of` section that this one is a subsection of, as `### Wave 2` can be.
    pub inherited_parent: Option<Id>,
    /// Where the next heading starts.
    pub end: usize,
    pub has_table: bool,
    /// Visible text that is not a table.
    pub has_prose: bool,
    /// Whether it has something of a person's besides prose: a comment, a ruler, a remark in the heading or an
    /// unfilled column. Such a section is kept when its last row goes.
    pub has_aside: bool,
}

impl Section {
    pub fn new(text: &str, heading: Option<Heading>) -> Self {
        let words = heading.map_or("", |heading| heading.words.of(text));
        let (topic, has_aside) = match children_of(words) {
            Some((parent, remark)) => (Topic::ChildrenOf(parent), !remark.is_empty()),
            None => match key(words).trim_end_matches(':') {
                "children" => (Topic::Children, false),
                "completed(summary)" => (Topic::Summary, false),
                _ => (Topic::Other, false),
            },
        };
        Self {
            heading,
            topic,
            inherited_parent: None,
            end: text.len(),
            has_table: false,
            has_prose: false,
            has_aside,
        }
    }

    /// The parent of its rows.
    pub fn parent(&self) -> Option<&Id> {
        self.named_parent().or(self.inherited_parent.as_ref())
    }

    /// The parent that its own heading names.
    pub fn named_parent(&self) -> Option<&Id> {
        match &self.topic {
            Topic::ChildrenOf(parent) => Some(parent),
            _ => None,
        }
    }

    /// Whether its heading announces rows.
    pub fn is_for_children(&self) -> bool {
        matches!(self.topic, Topic::Children | Topic::ChildrenOf(_))
    }
}

/// Whether a heading's words, or a line that leads into a list, speak of children or agents.
pub fn is_about_children(words: &str) -> bool {
    const NOUNS: [&str; 9] = [
        "child",
        "children",
        "grandchild",
        "grandchildren",
        "agent",
        "subagent",
        "worker",
        "wave",
        "delegated",
    ];
    let is_noun =
        |word: &str| NOUNS.iter().any(|noun| matches!(strip_word(word, noun), Some("" | "s" | "S")));
    words.contains("代理") || words.split(|c: char| !c.is_alphanumeric()).any(is_noun)
}

/// If a heading's `words` are `Children of ID`, returns the id and any remark after it.
pub fn children_of(words: &str) -> Option<(Id, &str)> {
    let words = words.strip_prefix("**").and_then(|bold| bold.strip_suffix("**")).unwrap_or(words);
    let after_children = strip_word(words, "children")?.strip_prefix(char::is_whitespace)?;
    let rest = strip_word(after_children.trim_start(), "of")?.strip_prefix(char::is_whitespace)?.trim_start();
    // An id in bold or backticks ends where they close. A bare one ends where a remark starts.
    let wrapped =
        ["**", "`"].iter().find_map(|mark| Some(rest.strip_prefix(mark)?.find(mark)? + 2 * mark.len()));
    let end = wrapped.unwrap_or_else(|| {
        let remark =
            [" (", "\u{a0}(", ": ", "（", "：", " <!--"].iter().filter_map(|sign| rest.find(sign)).min();
        remark.unwrap_or(rest.strip_suffix(':').unwrap_or(rest).len())
    });
    let id = rest[..end].trim_end();
    // In `**perf:**` the colon is inside the emphasis, and no part of the id.
    let id = if wrapped.is_some() && id.ends_with(":**") { id[2..].trim_end_matches([':', '*']) } else { id };
    Some((Id::from_cell(id)?, rest[end..].trim_matches(|c: char| c == ':' || c.is_whitespace())))
}

/// Whether a file is a family's live file or its archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Family,
    Archive,
}

impl FileKind {
    /// How the title of such a file begins.
    pub fn title(self) -> &'static str {
        match self {
            Self::Family => "Sub-agent family",
            Self::Archive => "Sub-agent archive",
        }
    }
}

/// The heading `Sub-agent family — NAME` or `Sub-agent archive — NAME`.
#[derive(Debug, Clone, Copy)]
pub struct FileTitle {
    pub heading: Heading,
    pub kind: FileKind,
    /// What follows the dash.
    pub name: Span,
}

impl FileTitle {
    pub fn read(text: &str, heading: Heading) -> Option<Self> {
        let words = heading.words.of(text);
        let (kind, rest) = [FileKind::Family, FileKind::Archive].into_iter().find_map(|kind| {
            Some((
                kind,
                strip_word(words, kind.title())
                    .or_else(|| strip_word(words, &kind.title().replace('-', "")))?,
            ))
        })?;
        let rest = rest.trim_start();
        let name = rest
            .strip_prefix("--")
            .or_else(|| rest.strip_prefix(['—', '–', '-', ':']))
            .unwrap_or(rest)
            .trim_start();
        Some(Self { heading, kind, name: Span::new(heading.words.end() - name.len(), heading.words.end()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_names_its_parent_before_any_remark() {
        let read = |words| children_of(words).map(|(id, remark)| format!("{id}|{remark}"));
        for (words, meant) in [
            ("Children of a:b", "a:b|"),
            ("children OF `a b`: slow", "a b|slow"),
            ("Children of a (two)", "a|(two)"),
        ] {
            assert_eq!(read(words).as_deref(), Some(meant));
        }
        assert_eq!(["Children", "Children offline", "Children of —"].map(read), [None, None, None]);
    }
}
