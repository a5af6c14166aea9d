//! Draws a family as a tree in text.

use super::board::{BoardRow, next_step};
use super::family::{heading, no_children, verdict_and_totals};
use super::style::{DIM, Styled};
use super::{Output, Terminal};
use crate::view::attention::Attention;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;

pub fn tree(family: &FamilyView, terminal: Terminal) -> Output {
    // Past this many levels, the lines to the left would leave no room for the rows.
    let levels = terminal.width.map_or(usize::MAX, |width| (width / 15).max(2));
    let mut text = heading(terminal, &family.name(), verdict_and_totals(family), family.warnings.iter());
    text += &terminal.board(&branched(family.children.iter(), levels));
    if family.children.is_empty() {
        let line = if family.is_empty() {
            &no_children(&family.call_style)
        } else {
            "every row is folded; --all draws them"
        };
        text += &terminal.wrapped(Styled::default(), "", DIM, line);
    }
    Output::text(text)
}

/// A board row for each of `rows`, which come in tree order, with its tree lines. A deep row gets only its last
/// `levels` of lines.
pub fn branched<'a>(
    rows: impl DoubleEndedIterator<Item = &'a ChildView>,
    levels: usize,
) -> Vec<BoardRow<'a>> {
    let line = |continues: bool| if continues { "│  " } else { "   " };
    // The rows are read from the bottom up. For each depth, this says whether a later sibling needs a line down to it.
    let mut continues: Vec<bool> = Vec::new();
    let mut children = Vec::new();
    for child in rows.rev() {
        let has_children = continues.get(child.row.depth).copied().unwrap_or(false);
        continues.resize(child.row.depth, false);
        let Some((has_sibling, ancestors)) = continues.split_last_mut() else { continue };
        let hidden_levels = ancestors.len().saturating_sub(levels);
        let mut left = String::new();
        for (level, &continues) in ancestors.iter().enumerate().skip(hidden_levels) {
            left += if hidden_levels > 0 && level == hidden_levels { "⋯  " } else { line(continues) };
        }
        let branch = [left.as_str(), if *has_sibling { "├─ " } else { "└─ " }].concat();
        let stem = [left.as_str(), line(*has_sibling), if has_children { "│ " } else { "  " }].concat();
        // A picture gives advice only where it would otherwise show a wait that cannot end.
        let is_dead_end = child.is_awaited || child.attention == Attention::Stuck;
        let footnotes = if is_dead_end { Vec::from_iter(next_step(child)) } else { Vec::new() };
        children.push(BoardRow { child, has_short_id: false, branch, stem, footnotes });
        *has_sibling = true;
    }
    children.reverse();
    children
}
