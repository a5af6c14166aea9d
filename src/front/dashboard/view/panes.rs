//! The dashboard's text, as styled lines of a given width. `draw` decides where they go on the screen.

use anstyle::Style;

use crate::base::text::shorten;
use crate::command::show::ShowReport;
use crate::render::board::{flags, last_seen, time};
use crate::render::family::{doubts, family_facts, verdict_and_totals};
use crate::render::style::{
    ALERT, BAD, BOLD, DIM, GOOD, PLAIN, Styled, colour, elide, mark, mark_colour, pad,
};
use crate::render::words::{event_line, short_age, usage_line};
use crate::render::{Render, Terminal, receipt, tree};
use crate::view::attention::Attention;
use crate::view::child::{ChildView, by_urgency};
use crate::view::family::FamilyView;
use crate::view::gate::SHOWN_WARNINGS;

/// The tree lines to the left of each of `rows`, which come in tree order.
pub fn branches(rows: &[&ChildView]) -> Vec<String> {
    const LEVELS: usize = 3;
    tree::branched(rows.iter().copied(), LEVELS).into_iter().map(|row| row.branch).collect()
}

/// `left`, cut to leave room for `right` at the end of the line.
pub fn spread(left: Styled, right: Styled, width: usize) -> Styled {
    let room = width.saturating_sub(right.width() + 1);
    left.cut(Some(room)).padded(room + 1).then(right).cut(Some(width))
}

/// A family's line in the list.
pub fn family_line(family: &FamilyView, width: usize) -> Styled {
    let mut facts = Styled::default();
    if family.is_in_doubt() {
        facts = facts.and(BAD.bold(), "! cannot tell");
    } else if family.verdict.is_finished() {
        facts = facts.and(GOOD, "finished");
    } else if let Some(host) = &family.host {
        facts = facts.and(DIM, shorten(host, 10));
    }
    let age = family.age.map(short_age);
    let facts = facts.and(DIM, format!(" {:>3}", age.unwrap_or_default()));
    spread(Styled::default().and(BOLD, family.name()), facts, width)
}

/// A child's line in the list. What it needs stands in place of its state.
pub fn row_line(child: &ChildView, branch: &str, width: usize) -> Styled {
    let row = &child.row;
    let state = match child.attention.need() {
        Some(need) if child.attention == Attention::Review => {
            Styled::default().and(colour(row.state).bold(), need)
        }
        Some(need) => Styled::default().and(ALERT.bold(), need),
        None if child.attention == Attention::Flagged => {
            Styled::default().and(ALERT.bold(), format!("⚑ {}", child.flags()[0].name().replace('-', " ")))
        }
        None => {
            let percent = row.percent.map(|percent| format!("{percent}%"));
            Styled::default().and(colour(row.state), percent.as_deref().unwrap_or(row.state.word()))
        }
    };
    let name = Styled::default()
        .and(DIM, branch)
        .and(mark_colour(child), format!("{} ", mark(child)))
        .and(if row.is_open() { BOLD } else { PLAIN }, elide(row.id.as_str(), (width / 5).max(7)))
        .and(if row.is_open() { PLAIN } else { DIM }, format!(" {}", shorten(&row.brief, width)));
    spread(name, state.and(DIM, format!(" {:>3}", time(child))), width)
}

/// The lines of a pane, as they are put together.
struct Pane {
    terminal: Terminal,
    lines: Vec<Styled>,
}

impl Pane {
    fn new(width: usize) -> Self {
        Self { terminal: Terminal { width: Some(width), is_interactive: true }, lines: Vec::new() }
    }

    fn line(&mut self, line: Styled) {
        self.lines.push(line.cut(self.terminal.width));
    }

    /// `text`, with `indent` before each line that continues another.
    fn text(&mut self, style: Style, indent: &str, text: &str) {
        let narrower = Terminal {
            width: self.terminal.width.map(|width| width.saturating_sub(indent.len())),
            ..self.terminal
        };
        for line in text.lines() {
            let mut lines = narrower.wrapped_lines(Styled::default(), "", style, &line.replace('\t', "    "));
            for line in lines.iter_mut().skip(1) {
                *line = Styled::default().and(PLAIN, indent).then(std::mem::take(line));
            }
            self.lines.extend(lines);
        }
    }

    /// Adds `value` under a short `name`, wrapped to the pane's width.
    fn fact(&mut self, name: &str, value: &str) {
        const NAME_WIDTH: usize = 7;
        let name = Styled::default().and(DIM, pad(name, NAME_WIDTH));
        self.lines.extend(self.terminal.wrapped_lines(name, &" ".repeat(NAME_WIDTH), PLAIN, value));
    }

    fn heading(&mut self, words: &str) {
        self.line(Styled::default());
        self.line(Styled::default().and(BOLD, words));
    }
}

/// All that is known of a family as a whole.
pub fn family_pane(family: &FamilyView, width: usize) -> Vec<Styled> {
    let mut pane = Pane::new(width);
    pane.text(BOLD, "", &family.name());
    pane.line(verdict_and_totals(family));
    pane.text(DIM, "", &family_facts(family).join(" · "));
    if family.is_in_doubt() {
        pane.heading("Doubts");
        for doubt in doubts(family).take(SHOWN_WARNINGS) {
            pane.text(BAD, "  ", &doubt);
        }
    } else if family.is_empty() {
        pane.text(DIM, "", "no children yet");
    }
    for child in by_urgency(&family.children).into_iter().filter(|child| child.attention.needs_action()) {
        pane.line(Styled::default());
        pane.line(title(child));
        pane.text(PLAIN, "", &child.next.as_ref().map(ToString::to_string).unwrap_or_default());
    }
    pane.heading("File");
    pane.text(DIM, "", &family.path.display().to_string());
    pane.lines
}

/// A child's mark, id and state, as the heading of its pane.
fn title(child: &ChildView) -> Styled {
    let row = &child.row;
    let mut title = Styled::default()
        .and(mark_colour(child), format!("{} ", mark(child)))
        .and(BOLD, row.id.as_str())
        .and(colour(row.state), format!(" {}", row.state));
    if let Some(percent) = row.percent {
        title = title.and(PLAIN, format!(" {percent}%"));
    }
    for (word, is_urgent) in flags(child) {
        title = title.and(DIM, ", ").and(if is_urgent { ALERT } else { DIM }, word);
    }
    title
}

/// The upper part of a child's pane, which changes as time passes.
pub fn child_pane(child: &ChildView, width: usize) -> Vec<Styled> {
    let row = &child.row;
    let mut pane = Pane::new(width);
    pane.line(title(child));
    pane.text(PLAIN, "", &row.brief);
    for flag in child.flags() {
        pane.text(ALERT, "  ", &format!("⚑ {}", receipt::flag(flag)));
    }
    if let Some(next) = &child.next {
        pane.heading("Next");
        pane.text(PLAIN, "", &next.to_string());
    }
    pane.line(Styled::default());
    let list = |items: &[String]| Some(items.join(", ")).filter(|list| !list.is_empty());
    let facts = [
        ("remark", row.remark.clone()),
        ("time", child.duration.map(short_age)),
        ("seen", last_seen(child)),
        ("cost", usage_line(&row.usage)),
        (
            "files",
            child
                .receipt
                .as_ref()
                .filter(|summary| !summary.files.is_empty())
                .map(|summary| receipt::files(&summary.files)),
        ),
        ("type", row.kind.clone()),
        ("role", row.role.clone()),
        ("worker", row.worker.clone()),
        ("after", list(&row.after)),
        ("owns", list(&row.owns)),
    ];
    for (name, value) in facts {
        if let Some(value) = value {
            pane.fact(name, &value);
        }
    }
    pane.lines.pop_if(|line| line.width() == 0);
    pane.lines
}

/// The lower part of a child's pane: its whole answer and its history.
pub fn record_pane(shown: &ShowReport, width: usize) -> Vec<Styled> {
    let mut pane = Pane::new(width);
    let has_answer = shown.whole_result.as_ref().is_some_and(|whole| whole.answer.is_some());
    if has_answer || shown.child.row.result.is_some() {
        let has_ended = shown.child.row.status.is_closed() || shown.candidate.is_some();
        pane.heading(if has_answer || has_ended { "Answer" } else { "Latest note" });
        pane.text(PLAIN, "", &shown.render(Terminal::default()).output);
    }
    let events: Vec<_> = shown.history.events().collect();
    if !events.is_empty() {
        pane.heading("History");
        for event in &events {
            pane.text(PLAIN, "  ", &event_line(event));
        }
    }
    pane.lines
}

/// Any other text, such as an error, in lines that fit.
pub fn paragraph(style: Style, text: &str, width: usize) -> Vec<Styled> {
    let mut pane = Pane::new(width);
    pane.text(style, "", text);
    pane.lines
}
