//! Reads the part of `## Completed (summary)` that famfile generates: the line of totals and the list below it.
//!
//! This only recognises shapes. An item may have been written or edited by a person, which `family::fold::summary`
//! finds out by comparing it with the archive.

use std::fmt;
use std::ops::Add;

use super::id::Id;
use super::outcome_list::{OutcomeList, item};
use super::status::Status;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::pipes;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::line::Line;

/// How an archive notes the totals of an earlier one that went missing.
pub const CARRIED: &str = "Folded before this archive began: ";

/// How many folded rows are closed, and how many are closed-failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FoldedTotals {
    pub closed: usize,
    pub failed: usize,
}

impl FoldedTotals {
    /// The totals that `content` starts with, and what follows their full stop.
    pub fn split(content: &str) -> Option<(Self, &str)> {
        let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
        let (closed, rest) = content.split_once(" closed")?;
        let (failed, rest) =
            rest.strip_prefix(", ").and_then(|rest| rest.split_once(" closed-failed")).unwrap_or(("0", rest));
        Some((Self { closed: number(closed)?, failed: number(failed)? }, rest.strip_prefix('.')?))
    }

    /// The totals of a single row with `status`.
    pub fn of(status: Status) -> Self {
        Self {
            closed: usize::from(status == Status::Closed),
            failed: usize::from(status == Status::ClosedFailed),
        }
    }

    pub fn sum(self) -> usize {
        self.closed + self.failed
    }
}

impl Add for FoldedTotals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { closed: self.closed + other.closed, failed: self.failed + other.failed }
    }
}

impl fmt::Display for FoldedTotals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} closed, {} closed-failed.", self.closed, self.failed)
    }
}

/// Where the generated summary is in a file, and what it says.
#[derive(Debug)]
pub struct FoldSummary {
    pub line: Line,
    /// The line with the link. It is the next one if a formatter has wrapped the line of totals.
    pub link_line: Line,
    /// The totals and the link, without anything that a person added to their line.
    pub span: Span,
    pub totals: FoldedTotals,
    pub archive_name: String,
    /// The items of the list below the totals that have the form of a generated one. A person may have written some.
    pub bullets: Vec<Bullet>,
    /// The same for the items that name many rows.
    pub lists: Vec<OutcomeList>,
}

/// A list item of the form `- ID (closed): …` or `- ID (closed-failed): …`.
#[derive(Debug)]
pub struct Bullet {
    pub line: Line,
    pub id: Id,
    pub status: Status,
}

impl FoldSummary {
    /// Reads the summary if `line` is its line of totals. That line must link to the archive, which tells it from a
    /// count that a person wrote.
    pub fn read(text: &str, line: Line) -> Option<Self> {
        let content = line.span.trimmed(text);
        let (totals, rest) = FoldedTotals::split(content.of(text))?;
        let rest = rest.trim_start().strip_prefix("Full rows:")?;
        let link_line = if rest.is_empty() { line.following(text)? } else { line };
        let link = if rest.is_empty() { link_line.trimmed(text) } else { rest.trim_start() };
        let (name, target) = link.strip_prefix('[')?.split_once("](")?;
        let (_, after) = target.split_once(')')?;
        let below = std::iter::successors(link_line.following(text), |line| line.following(text));
        let list = below
            .take_while(|line| line.is_blank(text) || line.indent(text) > 0 || item(text, *line).is_some());
        let bullets = list.clone().filter_map(|line| Bullet::read(text, line)).collect();
        let lists = list.filter_map(|line| OutcomeList::read(text, line)).collect();
        Some(Self {
            line,
            link_line,
            span: Span::new(content.start(), link_line.span.trimmed(text).end() - after.len()),
            totals,
            archive_name: unescape(name).into_owned(),
            bullets,
            lists,
        })
    }

    /// Whether a bullet or a list has `id` as the id of a folded row.
    pub fn names(&self, id: &Id) -> bool {
        self.bullets.iter().any(|bullet| bullet.id == *id)
            || self.lists.iter().flat_map(OutcomeList::ids).any(|listed| listed == *id)
    }
}

impl Bullet {
    pub fn read(text: &str, line: Line) -> Option<Self> {
        let item = item(text, line)?;
        let (id, status) = closed_head(item)?;
        // famfile never writes an indented bullet, one with indented text under it, or one with a bare pipe, after which
        // a row may be glued on. Such an item is a person's, and must not be replaced.
        let has_text_under_it =
            line.following(text).is_some_and(|next| !next.is_blank(text) && next.indent(text) > 0);
        if line.indent(text) > 0 || has_text_under_it || pipes(item).next().is_some() {
            return None;
        }
        Some(Self { line, id, status })
    }

    /// What follows its list marker.
    pub fn words<'a>(&self, text: &'a str) -> &'a str {
        item(text, self.line).unwrap_or_default()
    }
}

/// The id and the status of an item that starts as a generated bullet does.
pub fn closed_head(words: &str) -> Option<(Id, Status)> {
    let (id, status) = words.split_once("):")?.0.rsplit_once(" (")?;
    let status = [Status::Closed, Status::ClosedFailed].into_iter().find(|closed| closed.name() == status)?;
    Some((Id::from_cell(id.trim())?, status))
}

/// Whether an item has the shape of a generated bullet, whose brief and result may hold any words.
pub fn is_closed_bullet(words: &str) -> bool {
    let head = words.split_once("):").map_or("", |(head, _)| head);
    head.ends_with(" (closed") || head.ends_with(" (closed-failed")
}
