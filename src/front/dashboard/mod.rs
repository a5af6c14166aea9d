//! The live view of `ps --watch` and `tree --watch`. It only reads.

mod screen;
pub mod view;

use std::io;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use super::job_log;
use crate::base::error::{Error, ErrorKind};
use crate::base::text::printable;
use crate::command::live::LiveOverview;
use crate::render::Output;
use crate::store::watch::rest_after;

/// Shows `live` on the screen. Where that is not wanted, or there is no terminal, it prints `report` after each change.
pub fn watch(
    live: LiveOverview,
    wants_screen: bool,
    report: impl Fn() -> Result<Output, Error>,
) -> Result<(), Error> {
    let outcome = if wants_screen && io::stdout().is_terminal() {
        screen::show(live)
    } else {
        print_changes(live, report)
    };
    match outcome {
        // A reader that has gone away is an ordinary end.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Io, format!("cannot use the terminal: {cause}")))
        }
        _ => Ok(()),
    }
}

fn print_changes(mut live: LiveOverview, report: impl Fn() -> Result<Output, Error>) -> io::Result<()> {
    let mut last = String::new();
    loop {
        let text = report()
            .map_or_else(|error| format!("{}\n", printable(&error.to_string())), |report| report.output);
        if text != last {
            write!(anstream::stdout(), "{}", job_log::for_stdout(&text))?;
            last = text;
        }
        let mut cost = Duration::ZERO;
        loop {
            std::thread::sleep(rest_after(cost));
            let began = Instant::now();
            if live.refresh(&[]) {
                break;
            }
            cost = began.elapsed();
        }
    }
}
