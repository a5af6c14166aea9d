//! `show`: one child in full, with its history.
//!
//! A child that has left both files is shown from the history, with a warning that says so.

mod handover;
mod search;

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use self::handover::Handover;
use self::search::ShowAnywhere;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::base::text::{count, some_of};
use crate::family::artifact::{Artifact, candidate};
use crate::family::claims::Claims;
use crate::family::event::Event;
use crate::family::op::next::waits_for;
use crate::family::op::observe::answer::substance;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::write::head;
use crate::render::style::{column_width, pad};
use crate::render::words::{event_line, long_duration, short_age, usage_line};
use crate::render::{Output, Render, Terminal, receipt};
use crate::store::artifacts::Artifacts;
use crate::store::index::Location;
use crate::store::log::Log;
use crate::store::sidecar::Sidecar;
use crate::store::{Store, recall};
use crate::view::child::{ChildView, Detail};
use crate::view::receipts::{FullReceipt, Receipts};
use crate::view::snapshot::Snapshot;
use crate::wording::next::unresolved;

/// One child in full
#[derive(Debug, Clone, Args)]
pub struct ShowArgs {
    /// The child, in any thread; the first four characters of its id may do
    pub id: Id,
    /// Print only its result
    #[arg(long)]
    pub result: bool,
    /// Print what a successor needs: its prompt, why it ended, and what it changed, ran and said last
    #[arg(long, conflicts_with = "result")]
    pub handover: bool,
}

impl Command for ShowArgs {
    const USAGE: CommandUsage = CommandUsage::reading("show perf --result");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        // A program that asks for a result or for JSON must never be given another child's.
        let takes_prefix = !self.result && !cli.wants_json;
        cli.respond(ShowAnywhere { show: self, takes_prefix })
    }
}

#[derive(Debug, Serialize)]
pub struct ShowReport {
    /// Its receipt has been moved to `receipt`, which has more of it.
    #[serde(flatten)]
    pub child: ChildView,
    /// Whether the row has left both files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_in_history: bool,
    pub blocked_by: Vec<Id>,
    pub unresolved: Vec<String>,
    pub epoch: u32,
    /// What `accept --candidate` takes for the submission that the row holds.
    pub candidate: Option<String>,
    pub history: Log,
    pub receipt: Option<FullReceipt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover: Option<Handover>,
    /// Present only if the result was asked for.
    #[serde(flatten)]
    pub whole_result: Option<WholeResult>,
    #[serde(skip)]
    pub children: Vec<Id>,
    /// The `spawned_at` cell as it is written, which need not be a time.
    #[serde(skip)]
    pub spawned: Option<String>,
    /// The file that the row is in.
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    pub(super) warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct WholeResult {
    pub artifact_contents: Option<String>,
    /// All that the child said at the end of this attempt, if a hook has kept it.
    pub answer: Option<String>,
}

impl Request for ShowArgs {
    type Report = ShowReport;

    fn run(self, workspace: &Workspace) -> Result<ShowReport> {
        self.in_family(workspace, &workspace.family(Purpose::Use)?)
    }
}

impl ShowArgs {
    /// Shows the child in the family of `store`.
    pub fn in_family(self, workspace: &Workspace, store: &Store) -> Result<ShowReport> {
        let (snapshot, parent_in_history) = match workspace.snapshot_of(store) {
            Ok(snapshot) if snapshot.family.get(&self.id).is_some() => (snapshot, None),
            other => match from_history(workspace, store, &self.id) {
                Some((snapshot, parent)) => (snapshot, Some(parent)),
                None => (other?, None),
            },
        };
        let family = &snapshot.family;
        let child = family.require(&self.id).map_err(|error| error.in_file(snapshot.path()))?;
        let claims = Claims::of(family);
        let mut view = ChildView::of(&snapshot, child, Detail::Receipt);
        let mut warnings = snapshot.warnings();
        let sidecar = Sidecar::of(&snapshot.real);
        let whole_result = self.result.then(|| WholeResult {
            artifact_contents: artifact_contents(&snapshot, child, &mut warnings),
            answer: sidecar.answer(child),
        });
        let children = child.descendants().filter(|row| row.parent() == Some(child));
        let receipts = Receipts::in_folder(sidecar.clone());
        let (receipt, details) = receipts.with_details(child).unzip();
        let details = details.unwrap_or_default();
        let mut shown = ShowReport {
            receipt: view
                .receipt
                .take()
                .zip(receipt)
                .map(|(summary, receipt)| FullReceipt::of(summary, &receipt, &details)),
            handover: self.handover.then(|| Handover::of(child, &sidecar, details, &receipts)),
            child: view,
            only_in_history: false,
            blocked_by: waits_for(child, &claims).iter().map(|blocker| blocker.id().clone()).collect(),
            unresolved: unresolved(child),
            epoch: family.document.epoch(),
            candidate: (child.state() == State::Submitted)
                .then(|| candidate(child, &Artifacts::beside(&snapshot.real))),
            history: Log::of(&snapshot.real, family, &self.id),
            whole_result,
            children: children.map(|row| row.id().clone()).collect(),
            spawned: child.optional(&Column::Spawned).map(String::from),
            file: if child.is_archived() {
                family.archive.name.clone().into()
            } else {
                snapshot.path().to_owned()
            },
            warnings,
        };
        if let Some(parent) = parent_in_history {
            shown.only_in_history = true;
            shown.child.row.parent = parent;
            shown.child.row.line = 0;
            shown.warnings = vec![Warning::OnlyInHistory(self.id.clone())];
            // Only a row that is open can be put back.
            if !child.is_open() {
                shown.child.next = None;
            }
        } else if self.result
            && let Some(row_history) = child.result_in_history()
        {
            shown.warnings.push(Warning::ResultFromHistory(self.id.clone()));
            shown.child.row.result = Some(row_history.text.clone());
        }
        Ok(shown)
    }
}

/// A family of the one row `id` as the history or else the state folder last had it, and that row's parent.
fn from_history(workspace: &Workspace, store: &Store, id: &Id) -> Option<(Snapshot, Option<Id>)> {
    let mut loaded = store.load().ok()?;
    recall::for_rows(&loaded.real, &mut loaded.family, [id.clone()].into());
    recall::from_state_folder(&Sidecar::of(&loaded.real), &mut loaded.family, [id.clone()]);
    let row_history =
        loaded.family.witnesses.past.rows.get(id).filter(|row| row.latest.state != State::Unknown)?;
    let mut record = row_history.record(id);
    let parent = record.parent.take();
    let timelines = loaded.family.witnesses.timelines;
    loaded.family = Family::parse(head::new_family(&store.name(), workspace.now())).ok()?;
    loaded.family.witnesses.timelines = timelines;
    loaded.family.stage(None, record).ok()?;
    Some((workspace.snapshot_at(Location::of(store.clone()), loaded), parent))
}

/// The text of the row's artifact. It warns if that cannot be read, or has changed since it was submitted.
fn artifact_contents(snapshot: &Snapshot, child: Child<'_>, warnings: &mut Vec<Warning>) -> Option<String> {
    let artifact = Artifact::of(child)?;
    let files = Artifacts::beside(&snapshot.real);
    match files.contents(&artifact.path) {
        Ok(contents) => {
            if let Some(problem) = artifact.mismatch(&files) {
                warnings.push(Warning::Artifact { of: None, problem });
            }
            Some(contents)
        }
        Err(why) => {
            warnings.push(Warning::Artifact { of: None, problem: format!("{} {why}", artifact.path) });
            None
        }
    }
}

impl Report for ShowReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

const SHOWN_EVENTS: usize = 100;

impl Render for ShowReport {
    fn render(&self, _: Terminal) -> Output {
        if let Some(whole_result) = &self.whole_result {
            return result(self, whole_result);
        }
        if let Some(handover) = &self.handover {
            return handover::render(self, handover);
        }
        let mut facts = facts(self);
        let (earlier, events) = self.history.latest(SHOWN_EVENTS);
        let note =
            (earlier > 0).then(|| format!("({} before these; --json has them all)", count(earlier, "event")));
        for (at, line) in note.into_iter().chain(events.map(|event| event_line(&event))).enumerate() {
            facts.push((if at == 0 { "history" } else { "" }, line));
        }
        let width = column_width(facts.iter().map(|(name, _)| name));
        let mut output = Output::default();
        output.line(format!("{}: {}", self.child.row.id, self.child.row.brief));
        for (name, value) in facts {
            output.line(format!("  {}  {value}", pad(name, width)));
        }
        output
    }
}

/// The text of `show --result`: the row's result, then the whole answer and the artifact, with nothing said twice.
fn result(shown: &ShowReport, whole_result: &WholeResult) -> Output {
    let WholeResult { artifact_contents, answer } = whole_result;
    let mut output = Output::default();
    // The row's line is left out where it was taken from the answer. A correction to it is not.
    let is_in_answer = |result: &str| substance(answer.as_deref()).as_deref() == Some(result);
    match &shown.child.row.result {
        Some(result) if is_in_answer(result) => {}
        Some(result) => output.line(result),
        None => output.line(format!("{} is {} and has no result", shown.child.row.id, shown.child.row.state)),
    }
    if let Some(answer) = answer {
        let gap = if output.output.is_empty() { "" } else { "\n" };
        output.line(format!("{gap}{}", answer.trim_end()));
    }
    let transcript_of = |event: Event| event.detail("transcript").map(str::to_owned);
    if let Some(path) = shown.history.events().rev().find_map(transcript_of) {
        output.line(format!("transcript: {path}"));
    }
    if artifact_contents != answer
        && let Some(contents) = artifact_contents
    {
        output.line(format!("\n{}", contents.trim_end()));
    }
    output
}

/// The name and the value of each thing that is known of the row.
fn facts(shown: &ShowReport) -> Vec<(&str, String)> {
    let row = &shown.child.row;
    let age = shown.child.age.map(|age| format!(" ({} ago)", short_age(age))).unwrap_or_default();
    let list = |items: &[String]| Some(items.join(", ")).filter(|list| !list.is_empty());
    let known = [
        ("state", Some(format!("{} ({})", shown.child.standing(), row.status))),
        ("result", row.result.clone()),
        ("parent", row.parent.as_ref().map(ToString::to_string)),
        ("children", Some(some_of(&shown.children)).filter(|list| !list.is_empty())),
        ("spawned", shown.spawned.as_ref().map(|cell| format!("{cell}{age}"))),
        ("time", shown.child.duration.map(long_duration)),
        ("type", row.kind.clone()),
        ("role", row.role.clone()),
        ("worker", row.worker.clone()),
        ("after", list(&row.after)),
        ("owns", list(&row.owns)),
        ("artifact", row.artifact.clone()),
        ("reviewer", row.assigned_reviewer.clone()),
        ("outdated by", list(&row.outdated_by)),
        ("usage", usage_line(&row.usage)),
        ("candidate", shown.candidate.clone()),
    ];
    let mut facts: Vec<_> = known.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    facts.extend(
        row.extra.iter().map(|(name, text)| (name.as_str(), text.as_str().unwrap_or_default().to_owned())),
    );
    facts.extend(shown.receipt.as_ref().map(receipt::facts).unwrap_or_default());
    let place = format!("{}:{}", shown.file.display(), row.line);
    facts.push((
        "line",
        if shown.only_in_history { "none; only the history has this child".to_owned() } else { place },
    ));
    facts.extend(shown.unresolved.iter().map(|what| ("unresolved", what.clone())));
    if let Some(next) = &shown.child.next {
        facts.push(("next", next.to_string()));
    }
    facts
}
