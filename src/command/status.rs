//! `status`: the totals and the open children, or a line for each thread's family.
//!
//! Agents read this often, so its size follows the number of open rows and not the family's.

use std::time::Duration;

use clap::Args;
use serde::{Serialize, Serializer};

use super::input::duration;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::overview::scope;
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::family::claims::{Claims, Overlap};
use crate::family::warning::Warning;
use crate::render::board::{BoardRow, next_step};
use crate::render::family::{heading, no_children, verdict, verdict_and_totals};
use crate::render::style::{ALERT, BAD, BOLD, DIM, PLAIN, Styled, column_width, pad};
use crate::render::words::short_age;
use crate::render::{Output, Render, Terminal};
use crate::store::index::Location;
use crate::view::attention::Attention;
use crate::view::child::{ChildView, Detail, by_urgency};
use crate::view::family::{FamilyView, grouped};
use crate::view::gate::{Owed, SHOWN_WARNINGS};
use crate::view::outdated::{Outdated, outdated};

/// The totals, and each open child
#[derive(Debug, Default, Args)]
pub struct StatusArgs {
    /// A running child is stale after this long with no sign of life [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub stale_after: Option<Duration>,
    /// A line for each thread's family instead
    #[arg(long)]
    pub families: bool,
}

impl Command for StatusArgs {
    const USAGE: CommandUsage = CommandUsage::reading("status --stale-after 30m");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        if self.families { cli.respond(ListThreads) } else { cli.respond(self) }
    }
}

#[derive(Debug, Serialize)]
pub struct StatusReport {
    /// Its children are the open ones, and the failed ones that planned rows wait for.
    #[serde(flatten, serialize_with = "serialize_grouped")]
    pub family: FamilyView,
    pub owed: Owed,
    pub outdated: Vec<Outdated>,
    /// One for each of the first claims that overlap an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

fn serialize_grouped<S: Serializer>(family: &FamilyView, serializer: S) -> Result<S::Ok, S::Error> {
    grouped(family).serialize(serializer)
}

impl Request for StatusArgs {
    type Report = StatusReport;

    fn run(self, workspace: &Workspace) -> Result<StatusReport> {
        let snapshot = workspace.snapshot()?.with_stale_after(self.stale_after);
        let rows = snapshot.family.all_rows().filter(|&child| child.is_open() || snapshot.is_awaited(child));
        let overlaps = Claims::of(&snapshot.family).overlaps().into_iter().take(SHOWN_WARNINGS);
        let warning = |Overlap { child, path, earlier }: Overlap<'_>| {
            Warning::OverlappingClaims([
                (child.id().clone(), path),
                (earlier.holder.id().clone(), earlier.path),
            ])
        };
        Ok(StatusReport {
            family: FamilyView::of(&snapshot, ChildView::of_each(&snapshot, rows, Detail::Receipt)),
            owed: Owed::of(&snapshot.family, &snapshot.call_style),
            outdated: outdated(&snapshot.family, &snapshot.real),
            warnings: overlaps.map(warning).collect(),
        })
    }
}

impl Report for StatusReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Render for StatusReport {
    fn render(&self, terminal: Terminal) -> Output {
        let family = &self.family;
        // An agent, which reads through a pipe, needs the path more than the title.
        let name = if terminal.width.is_some() { family.name() } else { family.path.display().to_string() };
        let mut text = heading(terminal, &name, verdict_and_totals(family), family.warnings.iter());
        let board_row = |child| BoardRow {
            child,
            has_short_id: false,
            branch: String::new(),
            stem: "  ".to_owned(),
            footnotes: Vec::from_iter(next_step(child)),
        };
        let mut children = by_urgency(&family.children);
        let left_out = leave_out_later_plans(&mut children);
        let rows: Vec<BoardRow<'_>> = children.into_iter().map(board_row).collect();
        text += &terminal.board(&rows);
        if left_out > 0 {
            let words = format!(
                "…and {left_out} more planned: {}",
                family.call_style.call("list", "--state planned")
            );
            text += &terminal.wrapped(Styled::default(), "  ", DIM, &words);
        }
        if self.owed.count > 0 {
            text += &terminal.wrapped(Styled::default(), "  ", BAD, &self.owed.to_string());
        }
        for row in self.outdated.iter().take(SHOWN_WARNINGS) {
            let mark = Styled::default().and(ALERT.bold(), "outdated ");
            text += &terminal.wrapped(mark, "  ", ALERT, &format!("{}: {}", row.id, row.reason));
        }
        if family.is_empty() {
            text += &terminal.wrapped(Styled::default(), "", DIM, &no_children(&family.call_style));
        }
        Output::text(text)
    }
}

/// Keeps only the first of the planned rows that just wait for their turn, if `children` has many, and counts the others.
fn leave_out_later_plans(children: &mut Vec<&ChildView>) -> usize {
    const MANY: usize = 25;
    const SHOWN: usize = 10;
    let waits_its_turn = |child: &ChildView| matches!(child.attention, Attention::Ready | Attention::Waiting);
    let planned = children.iter().filter(|child| waits_its_turn(child)).count();
    if planned <= MANY {
        return 0;
    }
    let mut seen = 0;
    children.retain(|child| {
        seen += usize::from(waits_its_turn(child));
        seen <= SHOWN || !waits_its_turn(child)
    });
    planned - SHOWN
}

/// `status --families`. A family that cannot be read says so, and the rest are still listed.
#[derive(Debug)]
pub struct ListThreads;

#[derive(Debug, Serialize)]
pub struct ThreadList {
    pub families: Vec<FamilyView>,
}

impl Request for ListThreads {
    type Report = ThreadList;

    fn run(self, workspace: &Workspace) -> Result<ThreadList> {
        let view = |location: &Location| match scope::read(workspace, location, None)? {
            Ok(snapshot) => Some(FamilyView::of(&snapshot, Vec::new())),
            Err(error) => Some(FamilyView::unreadable(location, &error, workspace.now())),
        };
        Ok(ThreadList { families: workspace.project.threads().iter().filter_map(view).collect() })
    }
}

impl Report for ThreadList {}

impl Render for ThreadList {
    fn render(&self, terminal: Terminal) -> Output {
        if self.families.is_empty() {
            return Output::text(
                "no thread has a family; hooks and `famfile spawn --thread ID` start them\n".to_owned(),
            );
        }
        let width = column_width(self.families.iter().map(FamilyView::label));
        let line = |family: &FamilyView| {
            let label = Styled::default().and(BOLD, pad(&family.label(), width)).and(PLAIN, "  ");
            label.then(thread_line(family)).cut(terminal.width).line()
        };
        Output::text(self.families.iter().map(line).collect())
    }
}

/// What follows a thread's name: its verdict, its age, its totals and its title.
fn thread_line(family: &FamilyView) -> Styled {
    if let Some(error) = &family.error {
        return Styled::default().and(BAD, format!("cannot tell: {}", error.message));
    }
    let age = family.age.map(|age| format!(" · {} ago", short_age(age))).unwrap_or_default();
    let title = family.title.as_ref().filter(|title| **title != family.label());
    let title = title.map(|title| format!(" · {title}")).unwrap_or_default();
    verdict(family).and(DIM, format!("{age} · {}{title}", family.totals.beside(family.verdict)))
}
