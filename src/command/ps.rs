//! `ps`: every family that has an open child or a doubt, the newest first.

use std::cmp::Reverse;
use std::io;
use std::time::{Duration, Instant};

use clap::Args;
use serde::{Serialize, Serializer};

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::live::WatchFamilies;
use super::overview::filter::{FamilyFilter, Filtered, Selection};
use super::overview::follow::Follow;
use super::overview::scope;
use super::{Report, Request, Workspace};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel::in_parallel;
use crate::base::text::count;
use crate::family::Child;
use crate::family::warning::Warning;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::render::board::{BoardRow, last_seen, next_step};
use crate::render::family::{doubts, family_facts, heading, tally_line, verdict_and_totals};
use crate::render::shared_advice::SharedAdvice;
use crate::render::style::{BAD, DIM, PLAIN, Styled};
use crate::render::{Output, Render, Terminal, receipt};
use crate::store::index::Freshness;
use crate::store::watch::rest_after;
use crate::view::child::{ChildView, by_urgency};
use crate::view::family::{FamilyView, grouped};
use crate::view::snapshot::Snapshot;
use crate::view::tally::OpenCounts;

/// What is open in every conversation, and what needs you
#[derive(Debug, Clone, Default, Args)]
pub struct PsArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// One short line, for a status bar
    #[arg(long)]
    pub line: bool,
    /// Print a line for each change from now on
    #[arg(long, conflicts_with_all = ["line", "since", "grep", "touched", "stale_after"])]
    pub follow: bool,
    /// The live dashboard; in a pipe, print again after each change
    #[arg(long, conflicts_with = "follow")]
    pub watch: bool,
}

impl Command for PsArgs {
    const USAGE: CommandUsage = CommandUsage::reading("ps --all --since 7d --grep refund");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        if self.follow {
            return follow(cli, self.selection.everywhere);
        }
        let respond = || {
            if self.line {
                cli.respond_with(self.clone(), |report| Output::text(report.tally_line().line()))
            } else {
                cli.respond(self.clone())
            }
        };
        if !self.watch {
            return respond();
        }
        let live =
            cli.workspace.run(WatchFamilies { selection: self.selection.clone(), only_current: false })?;
        cli.console.watch(live, !self.line && !cli.wants_json, &|| Ok(respond()?.output))?;
        Ok(Response::default())
    }
}

/// Prints each change as it is noticed, until the reader goes away.
fn follow(cli: &Invocation<'_>, everywhere: bool) -> Result<Response> {
    let mut follower = cli.workspace.run(Follow { everywhere })?;
    loop {
        let began = Instant::now();
        let changes = follower.changes()?;
        for change in &changes {
            let line = if cli.wants_json { Output::json(change) } else { change.render(Terminal::default()) };
            match cli.console.print(&line) {
                Ok(()) => {}
                Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => return Ok(Response::default()),
                Err(cause) => {
                    return Err(Error::new(ErrorKind::Io, format!("cannot print the change: {cause}")));
                }
            }
        }
        std::thread::sleep(rest_after(if changes.is_empty() { began.elapsed() } else { Duration::ZERO }));
    }
}

#[derive(Debug, Default, Serialize)]
pub struct PsReport {
    #[serde(serialize_with = "serialize_grouped")]
    pub families: Vec<FamilyView>,
    pub tally: OpenCounts,
    /// How many finished families `--all` would add.
    pub finished: usize,
    /// How many children have failed in the past day, in finished families too.
    pub recently_failed: usize,
    #[serde(skip)]
    selection: Selection,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

fn serialize_grouped<S: Serializer>(families: &[FamilyView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(families.iter().map(grouped))
}

/// What one location adds to a [`PsReport`].
#[derive(Default)]
struct Contribution {
    family: Option<Box<FamilyView>>,
    /// Whether it has a family that matches, and is left out for being finished.
    is_finished: bool,
    recently_failed: usize,
}

impl Request for PsArgs {
    type Report = PsReport;

    fn run(self, workspace: &Workspace) -> Result<PsReport> {
        let locations = if scope::is_narrowed(workspace) {
            vec![scope::existing(workspace)?]
        } else {
            let search = if self.line || self.watch { Freshness::Recent } else { Freshness::Now };
            scope::index(workspace, self.selection.everywhere, search)
        };
        let filter = FamilyFilter::new(self.selection.clone())?;
        let contributions = in_parallel(&locations, |location| {
            let mut contribution = Contribution::default();
            match filter.apply(workspace, location) {
                Filtered::Out => {}
                Filtered::Finished(snapshot) => {
                    contribution.is_finished = true;
                    contribution.recently_failed = recent_failures(&snapshot);
                }
                Filtered::Wanted(snapshot) => {
                    contribution.family = Some(Box::new(filter.view(&snapshot)));
                    contribution.recently_failed = recent_failures(&snapshot);
                }
                Filtered::Unreadable(error) => {
                    contribution.family =
                        Some(Box::new(FamilyView::unreadable(location, &error, workspace.now())));
                }
            }
            contribution
        });

        let mut overview = PsReport { selection: self.selection, ..PsReport::default() };
        for Contribution { family, is_finished, recently_failed } in contributions {
            overview.finished += usize::from(is_finished);
            overview.recently_failed += recently_failed;
            let Some(family) = family else { continue };
            match &family.error {
                Some(error) if overview.selection.grep.is_some() => {
                    overview.warnings.push(Warning::NotSearched(error.message.clone()));
                }
                _ => overview.families.push(*family),
            }
        }
        overview.families.sort_by_cached_key(|family| Reverse(family.updated));
        overview.tally = OpenCounts::of(&overview.families);
        Ok(overview)
    }
}

/// How many children have failed in the past day, wholly or in part. Where the history has no time, the family's stands in.
fn recent_failures(snapshot: &Snapshot) -> usize {
    let is_recent =
        |time: Option<Timestamp>| time.is_some_and(|time| time.age(snapshot.now) <= Duration::from_hours(24));
    if !is_recent(snapshot.updated) {
        return 0;
    }
    let failed =
        snapshot.family.all_rows().filter(|child| matches!(child.state(), State::Failed | State::Partial));
    let failed_at = |child: &Child<'_>| child.timeline().and_then(|timeline| timeline.failed_at);
    failed.filter(|child| is_recent(failed_at(child).or(snapshot.updated))).count()
}

impl Report for PsReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl PsReport {
    fn tally_line(&self) -> Styled {
        tally_line(self.tally, self.selection.is_filtered())
    }

    /// The families to list. On a terminal, a plain `--all` lists only the newest, about a screenful.
    fn families_for(&self, terminal: Terminal) -> &[FamilyView] {
        const MOST_ROWS: usize = 25;
        if !terminal.is_interactive || !self.selection.all || self.selection.is_filtered() {
            return &self.families;
        }
        let mut rows = 0;
        let fitting = self.families.iter().take_while(|family| {
            // A family's heading and the gap below it take about as much room as a child.
            rows += 1 + family.children.len();
            rows <= MOST_ROWS
        });
        let shown = fitting.count().max(1).min(self.families.len());
        &self.families[..shown]
    }
}

impl Render for PsReport {
    fn render(&self, terminal: Terminal) -> Output {
        let is_by_file = self.selection.touched.is_some();
        let families = self.families_for(terminal);
        let children = families.iter().flat_map(|family| &family.children);
        let shared = SharedAdvice::among(children.filter(|child| has_next_step(child)));
        let mut text =
            in_parallel(families, |family| block(family, terminal, is_by_file, &shared) + "\n").concat();
        if families.len() < self.families.len() {
            let older = count(self.families.len() - families.len(), "older conversation");
            let words = format!("and {older}; a pipe gets all, as in `famfile ps --all | less`");
            text += &terminal.wrapped(Styled::default(), "  ", DIM, &words);
        }
        text += &shared.lines(terminal);
        let mut footer = self.tally_line();
        if is_by_file {
            let children: usize = self.families.iter().map(|family| family.children.len()).sum();
            let found = match children {
                0 => "no child edited such a file, or named one in a shell command".to_owned(),
                1 => "1 child matches".to_owned(),
                _ => format!("{children} children match"),
            };
            footer = Styled::default().and(DIM, found);
        } else if self.finished > 0 {
            let noun = if self.finished == 1 { "family" } else { "families" };
            footer = footer.and(DIM, format!(" · --all adds {} finished {noun}", self.finished));
        } else if self.families.is_empty() && !self.selection.is_filtered() {
            footer = footer.and(DIM, " · no family yet; `famfile import` adds past conversations");
        }
        if self.recently_failed == 0 || is_by_file {
            return Output::text(text + &footer.cut(terminal.width).line());
        }
        let way = if self.selection.all { "" } else { ": `famfile report --all --since 1d`" };
        let failures = Styled::default()
            .and(BAD, format!("{} failed in the past day", self.recently_failed))
            .and(DIM, way);
        if terminal.width.is_none_or(|width| footer.width() + failures.width() + 3 <= width) {
            text += &footer.and(DIM, " · ").then(failures).line();
        } else {
            text += &footer.cut(terminal.width).line();
            text += &failures.cut(terminal.width).line();
        }
        Output::text(text)
    }
}

/// A family's heading, its first doubts and its children. The files that each changed are named only `with_files`.
fn block<'a>(
    family: &'a FamilyView,
    terminal: Terminal,
    with_files: bool,
    shared: &SharedAdvice<'a>,
) -> String {
    const MOST_DOUBTS: usize = 3;
    let facts: String = family_facts(family).iter().map(|fact| format!(" · {fact}")).collect();
    let mut warnings: Vec<String> = doubts(family).take(MOST_DOUBTS).collect();
    if family.doubts.len() > MOST_DOUBTS {
        warnings.push(format!("and {}", count(family.doubts.len() - MOST_DOUBTS, "more doubt")));
    }
    let rows: Vec<BoardRow<'_>> =
        by_urgency(&family.children).into_iter().map(|child| board_row(child, with_files, shared)).collect();
    heading(terminal, &family.name(), verdict_and_totals(family).and(DIM, facts), warnings.iter())
        + &terminal.board(&rows)
}

fn has_next_step(child: &ChildView) -> bool {
    child.row.is_open() || child.is_awaited
}

fn board_row<'a>(child: &'a ChildView, with_files: bool, shared: &SharedAdvice<'a>) -> BoardRow<'a> {
    let mut footnotes = Vec::new();
    if let Some(command) = &child.named_in_command {
        footnotes.push((DIM, format!("maybe: a shell command names it: {command}")));
    } else if with_files && let Some(summary) = &child.receipt {
        footnotes.push((DIM, format!("edited {}", receipt::files(&summary.files))));
    }
    if let Some(line) = &child.matched {
        let brief = &child.row.brief;
        let result = child.row.result.as_deref().unwrap_or_default();
        // A short brief and a short result are in sight already.
        let is_in_sight = (line == brief || line == result) && brief.len() + result.len() <= 50;
        if !is_in_sight {
            footnotes.push((PLAIN, format!("match: {line}")));
        }
    }
    if let Some(last_seen) = last_seen(child) {
        footnotes.push((DIM, format!("last sign of life {last_seen}")));
    }
    if has_next_step(child) && !shared.covers(child) {
        footnotes.extend(next_step(child));
    }
    BoardRow { child, has_short_id: true, branch: "  ".to_owned(), stem: "    ".to_owned(), footnotes }
}
