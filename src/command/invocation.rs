//! What makes a request a command: its help, its entry in the list, and what it leaves to be printed.
//!
//! An entry holds only constants and function pointers, so a command that is not run costs nothing at start-up.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgMatches, Args, FromArgMatches};

use super::input::{TextSource, duration};
use super::{Console, Exit, Report, Request, Workspace, WorkspaceSettings};
use crate::base::error::{Error, Result};
use crate::family::op::Op;
use crate::family::warning::Warning;
use crate::render::{Output, Render};

/// The arguments of a command. Their doc comments are its help.
pub trait Command: Args {
    const USAGE: CommandUsage;

    /// Most commands are a [`Request`] too, and only call `cli.respond(self)`.
    fn respond(self, cli: &Invocation<'_>) -> Result<Response>;
}

/// What a command's help says beyond its arguments.
pub struct CommandUsage {
    /// A command line without the program's name. Its first word is the command.
    pub example: &'static str,
    /// The shared options that it honours. It accepts the others too, but its help leaves them out.
    pub honours: &'static [&'static str],
}

impl CommandUsage {
    /// For a command that only reads one family.
    pub const fn reading(example: &'static str) -> Self {
        Self { example, honours: &["file", "thread", "json"] }
    }

    /// For a command that writes to one family.
    pub const fn writing(example: &'static str) -> Self {
        Self { example, honours: &["file", "thread", "json", "dry_run", "lock_timeout", "max_lines"] }
    }
}

/// A command in the list of all commands.
pub struct CommandEntry {
    pub usage: CommandUsage,
    pub arguments: fn(clap::Command) -> clap::Command,
    pub respond: fn(&mut ArgMatches, &Invocation<'_>) -> Result<Response>,
    /// Only a command that changes rows has one, and only such a command may stand in a batch.
    pub op: Option<ReadOp>,
}

type ReadOp = fn(&mut ArgMatches, TextSource) -> Result<Op>;

/// The entry of a [`Command`].
pub const fn command<C: Command>() -> CommandEntry {
    CommandEntry {
        usage: C::USAGE,
        arguments: C::augment_args,
        respond: |matches, cli| parse::<C>(matches)?.respond(cli),
        op: None,
    }
}

impl CommandEntry {
    /// The command's name, which is the first word of its example.
    pub fn name(&self) -> &'static str {
        self.usage.example.split(' ').next().unwrap_or_default()
    }

    /// The parser of its own arguments, without the shared options.
    pub fn parser(&self) -> clap::Command {
        (self.arguments)(clap::Command::new(self.name()))
    }
}

/// The arguments of type `A` in `matches`.
pub fn parse<A: FromArgMatches>(matches: &mut ArgMatches) -> Result<A> {
    A::from_arg_matches_mut(matches).map_err(|error| usage_error(&error))
}

/// What is wrong with a command line, in one line and without the usage.
pub fn usage_error(error: &clap::Error) -> Error {
    let message = error.to_string();
    let cause = message.split("\n\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
    Error::usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct SharedOptions {
    /// The family file [else FAMFILE_PATH, else the nearest subagents.md]
    #[arg(long, global = true, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// Use this thread's family, under .famfile/ [else FAMFILE_THREAD]
    #[arg(long, global = true, value_name = "ID")]
    pub thread: Option<String>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Print what a write would change, as a diff, and write nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// How long to wait for another writer [default: 10s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration)]
    pub lock_timeout: Option<Duration>,
    /// Fold past this many lines; 0 for never [default: 80]
    #[arg(long, global = true, value_name = "N")]
    pub max_lines: Option<usize>,
}

impl SharedOptions {
    pub fn settings(&self) -> WorkspaceSettings {
        WorkspaceSettings {
            file: self.file.clone(),
            thread: self.thread.clone(),
            dry_run: self.dry_run,
            lock_timeout: self.lock_timeout,
            max_lines: self.max_lines,
            ..WorkspaceSettings::default()
        }
    }

    /// The shared option that `word` names, as in `--json` or `--file=PATH`.
    pub fn named(word: &str) -> Option<clap::Arg> {
        let name = word.strip_prefix("--")?.split('=').next();
        let options = Self::augment_args(clap::Command::new(""));
        options.get_arguments().find(|option| option.get_long() == name).cloned()
    }
}

/// One run of the program: the workspace, and the form in which its reports are wanted.
pub struct Invocation<'a> {
    pub workspace: Workspace,
    pub wants_json: bool,
    pub console: &'a dyn Console,
}

impl Invocation<'_> {
    /// Runs `request`, and gives its report as text or as JSON.
    pub fn respond<R: Request<Report: Report + Render>>(&self, request: R) -> Result<Response> {
        self.respond_with(request, |report| report.render(self.console.terminal()))
    }

    /// As [`Self::respond`], for a report that has several forms for people.
    pub fn respond_with<R: Request<Report: Report>>(
        &self,
        request: R,
        render: impl FnOnce(&R::Report) -> Output,
    ) -> Result<Response> {
        let report = self.workspace.run(request)?;
        let output = if self.wants_json { Output::json(&report) } else { render(&report) };
        Ok(Response::of(output, &report))
    }
}

/// All that a command leaves behind it on the standard streams and in its exit code.
#[derive(Default)]
pub struct Response {
    pub output: Output,
    pub warnings: Vec<Warning>,
    /// The files among many that could not be dealt with. Any of them makes the exit code 2.
    pub errors: Vec<Error>,
    pub exit: Exit,
    /// Whether a file was changed, which stands even if nothing can be printed.
    pub has_written: bool,
}

impl Response {
    /// The response that prints `output`, with the warnings, errors and exit code of `report`.
    pub fn of(output: Output, report: &impl Report) -> Self {
        Self {
            output,
            warnings: report.warnings().to_vec(),
            errors: report.errors().to_vec(),
            exit: report.exit(),
            has_written: report.has_written(),
        }
    }
}

impl From<Output> for Response {
    fn from(output: Output) -> Self {
        Self { output, ..Self::default() }
    }
}
