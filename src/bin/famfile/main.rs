//! The `famfile` command: arguments, printing and exit codes. Every rule lives in the library.

mod args;
mod input;
mod integrate;
mod lifecycle;
mod look;
mod output;
mod tidy;
mod track;

use std::process::ExitCode;

use clap::Parser;
use famfile::{Error, ErrorKind};

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    let Cli { command, global } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return misused(&error),
    };
    let result = match command {
        Command::Track(command) => track::run(command, &global),
        Command::Look(command) => look::run(command, &global),
        Command::Integrate(command) => integrate::run(command, &global),
        Command::Lifecycle(command) => lifecycle::run(command, &global),
        Command::Tidy(command) => tidy::run(command, &global),
    };
    match result {
        Ok(report) => output::report(&report),
        Err(error) => output::failure(&error, global.json),
    }
}

/// Help, the version, or a usage error in the form that the caller reads.
fn misused(error: &clap::Error) -> ExitCode {
    let wants_json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if !error.use_stderr() || !wants_json {
        error.exit();
    }
    let message = error.to_string();
    let cause = message.split("\n\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
    output::failure(
        &Error::new(ErrorKind::Usage, cause.split_whitespace().collect::<Vec<_>>().join(" ")),
        true,
    )
}
