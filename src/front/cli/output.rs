//! Prints a command's response, and chooses the exit code.
//!
//! All text passes through `job_log`. A failure to print never hides that a write was saved.

use std::io;
use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::base::error::Error;
use crate::base::json::ErrorReport;
use crate::base::text::printable;
use crate::command::Exit;
use crate::command::invocation::Response;
use crate::front::job_log;
use crate::render::Output;

/// Prints the output on standard output and the notes, errors and warnings on standard error.
pub fn answer(answer: &Response) -> ExitCode {
    let written = print(&answer.output);
    for note in &answer.output.notes {
        say("note", AnsiColor::Cyan, note);
    }
    for error in &answer.errors {
        say("error", AnsiColor::Red, &error.to_string());
    }
    for warning in &answer.warnings {
        say("warning", AnsiColor::Yellow, &warning.to_string());
    }
    match written {
        // Exit code 2 would tell the caller that nothing was written.
        Err(cause) if answer.has_written && answer.errors.is_empty() => {
            if cause.kind() != io::ErrorKind::BrokenPipe {
                say(
                    "warning",
                    AnsiColor::Yellow,
                    &format!("the change is saved, but cannot be printed: {cause}"),
                );
            }
            code(answer.exit)
        }
        // A reader that has seen enough, such as `head`, does not change the answer.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            say("error", AnsiColor::Red, &format!("cannot print the answer: {cause}"));
            code(Exit::CannotTell)
        }
        _ if !answer.errors.is_empty() => code(Exit::CannotTell),
        _ => code(answer.exit),
    }
}

/// Prints `error`, as JSON if `as_json`. A refusal exits 1, and any other error 2.
pub fn failure(error: &Error, as_json: bool) -> ExitCode {
    let exit = if error.kind().is_refusal() { Exit::No } else { Exit::CannotTell };
    if as_json {
        return answer(&Response { exit, ..Output::json(&ErrorReport::from(error)).into() });
    }
    say("error", AnsiColor::Red, &error.to_string());
    code(exit)
}

/// Writes `output` to standard output, with its colours where they are wanted.
pub fn print(output: &Output) -> io::Result<()> {
    let text = output.output.as_str();
    if output.has_annotations {
        return write(io::stdout(), text);
    }
    if !text.contains('\x1b') {
        return write(io::stdout(), &job_log::for_stdout(text));
    }
    match anstream::AutoStream::choice(&io::stdout()) {
        // The stream that strips colours would write each line by itself.
        anstream::ColorChoice::Never => {
            write(io::stdout(), &job_log::for_stdout(&anstream::adapter::strip_str(text).to_string()))
        }
        _ => write(anstream::stdout(), &job_log::for_stdout(text)),
    }
}

fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Prints `message` on standard error after a coloured `label`.
fn say(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // There is nowhere left to report a failure of standard error.
    let _ = write(
        anstream::stderr(),
        &format!("{style}{label}:{style:#} {}\n", job_log::for_stderr(&printable(message))),
    );
}

fn code(exit: Exit) -> ExitCode {
    ExitCode::from(exit as u8)
}
