//! The command line: arguments in, and text or JSON and an exit code out.
//!
//! Only the parser of the command that is asked for is built, since that is much of a command's time.

mod help;
mod output;
mod serve;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Args};

use super::dashboard;
use crate::base::error::Result;
use crate::command::host::hook;
use crate::command::invocation::{
    CommandEntry, Invocation, Response, SharedOptions, command, parse, usage_error,
};
use crate::command::live::LiveOverview;
use crate::command::{Console, Exit, GROUPS, Group, ProgressCallback, Workspace};
use crate::render::{Output, Terminal};

/// The commands that need a front, and so cannot be in [`GROUPS`].
const SERVING: Group = (
    "Serve",
    &[command::<serve::McpArgs>(), command::<serve::LspArgs>(), command::<serve::CompletionsArgs>()],
);

fn groups() -> impl Iterator<Item = Group> {
    GROUPS.iter().copied().chain([SERVING])
}

fn commands() -> impl Iterator<Item = &'static CommandEntry> {
    groups().flat_map(|(_, entries)| entries)
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words.is_empty() {
        // There is nowhere left to report a failure of standard error.
        let _ = anstream::stderr().write_all(help::introduction().as_bytes());
        return ExitCode::from(Exit::CannotTell as u8);
    }
    let parsed = match parse_one_command(&words) {
        Some(parsed) => Ok(parsed),
        None => parse_any_command(),
    };
    let (command, mut matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return misused(&words, &error),
    };
    let wants_json = matches.get_flag("json");
    let code = match run(command, &mut matches) {
        Ok(response) => output::answer(&response),
        Err(error) => output::failure(&error, wants_json),
    };
    // Hosts take a hook's exit code 2 to mean "block".
    if command.name() == "hook" { ExitCode::SUCCESS } else { code }
}

/// The command that `words` name and its arguments, if that command's own parser takes them.
fn parse_one_command(words: &[OsString]) -> Option<(&'static CommandEntry, ArgMatches)> {
    let at = command_position(words)?;
    let command = commands().find(|command| words[at] == command.name())?;
    let parser = SharedOptions::augment_args(command.parser()).no_binary_name(true);
    let matches = parser.try_get_matches_from(words[..at].iter().chain(&words[at + 1..])).ok()?;
    Some((command, matches))
}

/// Parses the command line with the parser of all commands, which also gives the help and words any error.
fn parse_any_command() -> Result<(&'static CommandEntry, ArgMatches), clap::Error> {
    let subcommand = help::parser().try_get_matches()?.remove_subcommand();
    let found = subcommand
        .and_then(|(name, matches)| Some((commands().find(|command| command.name() == name)?, matches)));
    found.ok_or_else(|| clap::Error::new(clap::error::ErrorKind::MissingSubcommand))
}

/// The place of the first word that is neither a shared option nor the value of one.
fn command_position(words: &[OsString]) -> Option<usize> {
    let mut at = 0;
    loop {
        let word = words.get(at)?.to_string_lossy();
        let Some(option) = SharedOptions::named(&word) else { return Some(at) };
        at += if option.get_action().takes_values() && !word.contains('=') { 2 } else { 1 };
    }
}

fn run(command: &CommandEntry, matches: &mut ArgMatches) -> Result<Response> {
    let shared: SharedOptions = parse(matches)?;
    let workspace = Workspace::current(shared.settings())?;
    (command.respond)(matches, &Invocation { workspace, wants_json: shared.json, console: &Streams })
}

/// The program's standard streams.
struct Streams;

impl Console for Streams {
    fn terminal(&self) -> Terminal {
        // In a pipe there is no width, unless `COLUMNS` gives one.
        let of_terminal =
            terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
        let width = of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        Terminal { width: width.filter(|&width| width > 0), is_interactive: std::io::stdout().is_terminal() }
    }

    fn print(&self, output: &Output) -> std::io::Result<()> {
        output::print(output)
    }

    fn watch(
        &self,
        live: LiveOverview,
        wants_screen: bool,
        report: &dyn Fn() -> Result<Output>,
    ) -> Result<()> {
        dashboard::watch(live, wants_screen, report)
    }

    fn progress(&self, noun: &'static str) -> ProgressCallback {
        let began = Instant::now();
        Box::new(move |done, all| {
            if began.elapsed() > Duration::from_millis(300) && std::io::stderr().is_terminal() {
                let line = format!("{done} of {all} {noun}");
                let line = if done == all { " ".repeat(line.len()) } else { line };
                let _ = write!(std::io::stderr(), "\r{line}\r");
            }
        })
    }
}

/// Help, the version, or a usage error in the form that the caller reads.
fn misused(words: &[OsString], error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        error.exit()
    }
    let mut commands = words[command_position(words).unwrap_or(words.len())..].iter();
    let is_hook =
        commands.find(|word| !word.to_string_lossy().starts_with('-')).is_some_and(|word| word == "hook");
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let words: Vec<String> = words.take_while(|word| word != "--").collect();
    if is_hook {
        output::answer(&hook::misused(&words, &usage_error(error)));
        ExitCode::SUCCESS
    } else if words.iter().any(|word| word == "--json") {
        output::failure(&usage_error(error), true)
    } else {
        error.exit()
    }
}
