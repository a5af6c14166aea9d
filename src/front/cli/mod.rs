//! The command line: arguments in, and text or JSON and an exit code out.
//!
//! Only the parser of the command that is asked for is built, since that is much of a command's time.

pub mod answer;
mod help;
mod integrate;
mod look;
mod output;
mod overview;
mod serve;
mod tidy;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Args, Subcommand};

use self::answer::Front;
use crate::base::error::Result;
use crate::command::host::hook;
use crate::command::invocation::{
    CommandEntry, Invocation, Response, SharedOptions, command, parse, usage_error,
};
use crate::command::{Console, Exit, GROUPS, Group, Progress, Workspace};
use crate::render::Terminal;

/// The commands that need a front, and so cannot be in [`GROUPS`].
const SERVING: Group =
    ("Serve", &[command::<serve::Mcp>(), command::<serve::Lsp>(), command::<serve::Completions>()]);

fn groups() -> impl Iterator<Item = Group> {
    GROUPS.iter().copied().chain([SERVING])
}

fn commands() -> impl Iterator<Item = &'static CommandEntry> {
    groups().flat_map(|(_, entries)| entries)
}

/// The commands whose arguments are still grouped in this folder, and not in a file of their own.
#[derive(Subcommand)]
#[command(defer = true)]
enum Grouped {
    #[command(flatten)]
    Look(look::Look),
    #[command(flatten)]
    Overview(overview::Overview),
    #[command(flatten)]
    Tidy(tidy::Tidy),
    #[command(flatten)]
    Integrate(integrate::Integrate),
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
    let (name, mut matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return misused(&words, &error),
    };
    let wants_json = matches.get_flag("json");
    let code = match run(&name, &mut matches) {
        Ok(response) => output::answer(&response),
        Err(error) => output::failure(&error, wants_json),
    };
    // Hosts take a hook's exit code 2 to mean "block".
    if name == "hook" { ExitCode::SUCCESS } else { code }
}

/// The command that `words` name and its arguments, if that command's own parser takes them.
fn parse_one_command(words: &[OsString]) -> Option<(String, ArgMatches)> {
    let at = command_position(words)?;
    let command = commands().find(|command| words[at] == command.name())?;
    let parser = SharedOptions::augment_args(command.parser()).no_binary_name(true);
    let matches = parser.try_get_matches_from(words[..at].iter().chain(&words[at + 1..])).ok()?;
    Some((command.name().to_owned(), matches))
}

fn parse_any_command() -> std::result::Result<(String, ArgMatches), clap::Error> {
    let matches = help::parser().try_get_matches()?;
    let name = matches.subcommand_name().unwrap_or_default().to_owned();
    match matches.subcommand_matches(&name) {
        Some(own) if commands().any(|command| command.name() == name) => Ok((name, own.clone())),
        _ => Ok((name, matches)),
    }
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

fn run(name: &str, matches: &mut ArgMatches) -> Result<Response> {
    let shared: SharedOptions = parse(matches)?;
    let workspace = Workspace::current(shared.settings())?;
    if let Some(command) = commands().find(|command| command.name() == name) {
        return (command.respond)(
            matches,
            &Invocation { workspace, wants_json: shared.json, console: &Streams },
        );
    }
    let front = Front { workspace, as_json: shared.json };
    match parse(matches)? {
        Grouped::Look(command) => look::run(command, &front),
        Grouped::Overview(command) => overview::run(command, &front),
        Grouped::Tidy(command) => tidy::run(command, &front),
        Grouped::Integrate(command) => integrate::run(command, &front),
    }
}

/// The program's standard streams.
struct Streams;

impl Console for Streams {
    fn terminal(&self) -> Terminal {
        answer::terminal()
    }

    fn progress(&self, noun: &'static str) -> Progress {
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
