//! `tree --format mermaid`: a flowchart for a pull request or an issue.
//!
//! Text from the file cannot leave its label. A family that is too large for Mermaid loses its least urgent rows, and a
//! note says so.

use std::collections::HashSet;

use super::Output;
use super::family::no_children;
use super::style::mark;
use crate::base::text::{count, printable, shorten};
use crate::markdown::read::status::State;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;

/// Mermaid refuses a diagram of over 500 edges or 50,000 characters. These leave room for the heading and the doubts.
const MOST_ROWS: usize = 480;
const MOST_CHARACTERS: usize = 44_000;

/// `text` inside a quoted label. Whatever Mermaid, its Markdown or HTML could read becomes an entity.
fn label(text: &str) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let follows = |at: usize, word: &str| {
        at >= word.len() && chars[at - word.len()..at].iter().map(char::to_ascii_lowercase).eq(word.chars())
    };
    let is_plain = |at: usize, c: char| match c {
        '-' | '_' => {
            at > 0
                && chars[at - 1].is_alphanumeric()
                && chars.get(at + 1).is_some_and(|next| next.is_alphanumeric())
        }
        ' ' => !follows(at, "direction"),
        '.' => !follows(at, "www"),
        ',' | '/' | '?' | '\'' => true,
        // Mermaid's own placeholders for entities begin with these.
        'ﬂ' | '¶' => false,
        c => c.is_alphanumeric() || !c.is_ascii(),
    };
    chars
        .iter()
        .enumerate()
        .map(|(at, &c)| if is_plain(at, c) { c.to_string() } else { format!("#{};", u32::from(c)) })
        .collect()
}

/// The name of the diagram's style for `state`.
fn class(state: State) -> &'static str {
    match state {
        State::Accepted => "good",
        State::Running => "busy",
        State::Allocated | State::Cancelled => "idle",
        State::Submitted | State::Indeterminate | State::Partial => "alert",
        State::Failed | State::Unknown => "bad",
    }
}

/// An child's place in the picture. Nodes are named by it, since an id could be a keyword.
type NodeNumber = usize;

struct Node<'a> {
    child: &'a ChildView,
    parent: Option<NodeNumber>,
}

/// A node for each of `children`. They come in tree order, so the parent of each is the nearest one above it that is
/// less deep.
fn nodes(children: &[ChildView]) -> Vec<Node<'_>> {
    let mut ancestors: Vec<NodeNumber> = Vec::new();
    let mut nodes = Vec::new();
    for (place, child) in children.iter().enumerate() {
        ancestors.truncate(child.row.depth.saturating_sub(1));
        nodes.push(Node { child, parent: ancestors.last().copied() });
        ancestors.push(place);
    }
    nodes
}

/// The lines of the diagram that draw `node` and the arrow from its parent.
fn statement(place: NodeNumber, node: &Node<'_>) -> String {
    let row = &node.child.row;
    let parent = node.parent.map_or("root".to_owned(), |parent| format!("n{parent}"));
    let id = label(&shorten(row.id.as_str(), 128));
    let brief = label(&shorten(&row.brief, 60));
    let arrow = if node.child.is_marked_detached { "-.->" } else { "-->" };
    format!(
        "  {parent} {arrow} n{place}[\"{} <b>{id}</b><br>{brief}<br><i>{}</i>\"]\n  class n{place} {}\n",
        mark(node.child),
        label(&node.child.standing()),
        class(row.state)
    )
}

/// As many rows as Mermaid will draw, each with its ancestors: those that are not closed first, and then by urgency.
fn fitting(nodes: &[Node<'_>]) -> HashSet<NodeNumber> {
    let mut by_urgency: Vec<NodeNumber> = (0..nodes.len()).collect();
    by_urgency.sort_by_key(|&place| {
        let child = nodes[place].child;
        (child.row.status.is_closed(), child.attention)
    });
    let mut kept = HashSet::new();
    let mut characters = 0;
    for place in by_urgency {
        let lineage = std::iter::successors(Some(place), |&place| nodes[place].parent);
        let new: Vec<NodeNumber> = lineage.take_while(|place| !kept.contains(place)).collect();
        characters +=
            new.iter().map(|&place| statement(place, &nodes[place]).encode_utf16().count()).sum::<usize>();
        if kept.len() + new.len() > MOST_ROWS || characters > MOST_CHARACTERS {
            break;
        }
        kept.extend(new);
    }
    kept
}

pub fn mermaid(family: &FamilyView) -> Output {
    const DOUBTS: usize = 5;
    let nodes = nodes(&family.children);
    let kept = fitting(&nodes);
    let mut out = format!(
        "flowchart LR\n  root[\"<b>{}</b><br>{}<br>{}\"]\n",
        label(&shorten(&family.public_name(), 60)),
        label(&family.verdict.to_string()),
        label(&family.totals.beside(family.verdict))
    );
    let mut notes: Vec<(String, &str)> =
        family.warnings.iter().take(DOUBTS).map(|doubt| (shorten(&doubt.to_string(), 120), "bad")).collect();
    if kept.len() < nodes.len() {
        notes.push((
            format!("{} left out, since Mermaid draws no more", count(nodes.len() - kept.len(), "row")),
            "idle",
        ));
    }
    if family.is_empty() {
        notes.push((no_children(&family.call_style), "idle"));
    }
    for (at, (note, class)) in notes.iter().enumerate() {
        out += &format!("  root -.- note{at}[\"{}\"]\n  class note{at} {class}\n", label(note));
    }
    for (place, node) in nodes.iter().enumerate().filter(|(place, _)| kept.contains(place)) {
        out += &statement(place, node);
    }
    for (class, fill, stroke) in [
        ("good", "dafbe1", "1a7f37"),
        ("busy", "ddf4ff", "0969da"),
        ("alert", "fff8c5", "9a6700"),
        ("bad", "ffebe9", "cf222e"),
        ("idle", "f6f8fa", "818b98"),
    ] {
        out += &format!("  classDef {class} fill:#{fill},stroke:#{stroke},color:#1f2328\n");
    }
    Output::text(out)
}
