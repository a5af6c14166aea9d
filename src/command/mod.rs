//! The commands, one to a file or folder.
//!
//! A command's clap struct holds its arguments and is usually its [`Request`] too. Running it in a [`Workspace`] gives
//! a [`Report`], which is plain data: its serialisation is the JSON, and its `Render` is the text. Nothing here prints,
//! so every front can run the same request. A command exists once it is listed in [`GROUPS`].

mod accept;
pub mod batch;
mod cancel;
pub mod change;
pub mod check;
mod close;
mod columns;
mod detach;
pub mod diff;
pub mod digest;
mod dismiss;
pub mod editor;
mod fold;
mod format;
pub mod host;
mod init;
pub mod input;
pub mod invocation;
pub mod lint;
pub mod list;
pub mod live;
mod lost;
pub mod markdown;
pub mod merge;
pub mod overview;
pub mod path;
mod plan;
mod progress;
mod prune;
mod ps;
mod reconcile;
mod release;
mod report;
mod retry;
mod revise;
pub mod show;
pub mod since;
mod spawn;
mod start;
pub mod status;
mod submit;
pub mod trace;
pub mod tree;
mod update;
mod usage;
pub mod wait;
pub mod workspace;
pub mod written;

use serde::Serialize;

use self::change::change;
use self::invocation::{CommandEntry, command};
use self::live::LiveOverview;
use crate::base::error::{Error, Result};
use crate::family::verdict::{Answer, Gate};
use crate::family::warning::Warning;
use crate::render::{Output, Terminal};

pub use self::workspace::{Workspace, WorkspaceSettings};

/// A heading of the help, with its commands.
pub type Group = (&'static str, &'static [CommandEntry]);

/// The list of commands, in the order of the help.
pub const GROUPS: &[Group] = &[
    ("Start here", EVERYDAY),
    (
        "Look",
        &[
            command::<show::ShowArgs>(),
            command::<list::ListArgs>(),
            command::<tree::TreeArgs>(),
            command::<usage::UsageArgs>(),
            command::<report::ReportArgs>(),
            command::<digest::DigestArgs>(),
            command::<wait::WaitArgs>(),
            command::<path::PathArgs>(),
        ],
    ),
    (
        "Plan, review and correct",
        &[
            change::<init::InitArgs>(),
            change::<update::UpdateArgs>(),
            change::<plan::PlanArgs>(),
            change::<start::StartArgs>(),
            change::<progress::ProgressArgs>(),
            change::<submit::SubmitArgs>(),
            change::<accept::AcceptArgs>(),
            change::<revise::ReviseArgs>(),
            change::<cancel::CancelArgs>(),
            change::<detach::DetachArgs>(),
            change::<lost::LostArgs>(),
            change::<reconcile::ReconcileArgs>(),
            change::<retry::RetryArgs>(),
            change::<release::ReleaseArgs>(),
            dismiss::ENTRY,
        ],
    ),
    (
        "Tidy",
        &[
            command::<lint::LintArgs>(),
            command::<format::FormatArgs>(),
            command::<fold::FoldArgs>(),
            command::<merge::MergeArgs>(),
            command::<prune::PruneArgs>(),
        ],
    ),
    (
        "Integrate",
        &[
            command::<host::doctor::DoctorArgs>(),
            command::<host::hook::HookArgs>(),
            command::<trace::TraceArgs>(),
        ],
    ),
];

/// The commands that most people need.
pub const EVERYDAY: &[CommandEntry] = &[
    command::<host::import::ImportArgs>(),
    command::<host::install::InstallArgs>(),
    command::<ps::PsArgs>(),
    change::<spawn::SpawnArgs>(),
    change::<close::CloseArgs>(),
    command::<batch::BatchArgs>(),
    command::<check::CheckArgs>(),
    command::<status::StatusArgs>(),
];

/// Every command, in the order of the help.
fn commands() -> impl Iterator<Item = &'static CommandEntry> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

/// What a command may ask of the terminal, since it prints nothing itself.
pub trait Console {
    /// What is known of the place where text is printed, such as its width.
    fn terminal(&self) -> Terminal;

    /// Prints `output` at once, for a command that goes on running.
    fn print(&self, output: &Output) -> std::io::Result<()>;

    /// Shows the dashboard of `live` until the user leaves it. Without `wants_screen`, or in a pipe, it prints `report`
    /// after each change instead.
    fn watch(
        &self,
        live: LiveOverview,
        wants_screen: bool,
        report: &dyn Fn() -> Result<Output>,
    ) -> Result<()>;

    /// A counter of `noun`, which shows on a terminal once a run has proved to be long.
    fn progress(&self, noun: &'static str) -> ProgressCallback;
}

/// A function that is called with the number of things that are done, and the number of all.
pub type ProgressCallback = Box<dyn Fn(usize, usize) + Sync>;

/// What a front asks for.
pub trait Request {
    /// Most requests give a [`Report`]. One that watches gives what its front then asks for changes.
    type Report;

    /// Fronts call [`Workspace::run`] instead, which also puts an error into their call style.
    fn run(self, workspace: &Workspace) -> Result<Self::Report>;
}

/// What a request came to, as data. Its serialisation is the command's JSON.
pub trait Report: Serialize {
    fn exit(&self) -> Exit {
        Exit::Done
    }

    /// What the caller should know besides the answer.
    fn warnings(&self) -> &[Warning] {
        &[]
    }

    /// The files among many that could not be dealt with. Any of them makes the exit code 2.
    fn errors(&self) -> &[Error] {
        &[]
    }

    /// Whether a file was changed, so that a failure to print must not pass for a failure to write.
    fn has_written(&self) -> bool {
        false
    }
}

/// How a command ended, which is its exit code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done,
    No,
    CannotTell,
}

impl Exit {
    /// The exit code for the gate's answer. With `is_strict`, a closed family that `--strict` refuses exits 1.
    pub fn of_gate(gate: Gate, is_strict: bool) -> Self {
        match gate.answer() {
            Answer::Unknown => Self::CannotTell,
            _ if gate.passes(is_strict) => Self::Done,
            _ => Self::No,
        }
    }
}
