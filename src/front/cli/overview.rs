//! The commands that look across families.

use std::io;
use std::time::{Duration, Instant};

use clap::Subcommand;

use super::answer::{Answer, Front};
use crate::base::error::{Error, ErrorKind};
use crate::command::overview::follow::Follow;
use crate::command::overview::live::WatchFamilies;
use crate::command::overview::prune::Prune;
use crate::command::overview::ps::Ps;
use crate::command::since::Since;
use crate::front::dashboard;
use crate::front::grammar::options::{Usage, duration};
use crate::render::overview::ps::line;
use crate::render::{Output, Render, Terminal};
use crate::store::index::Search;
use crate::store::watch::rest_after;

pub const USAGES: &[Usage] = &[
    Usage::reading("ps --all --since 7d --grep refund"),
    Usage {
        example: "prune --older-than 30d --dry-run",
        honours: &["thread", "json", "dry_run", "lock_timeout"],
    },
];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Overview {
    /// What is open in every conversation, and what needs you
    Ps {
        /// Finished families and closed children too, with their time and tokens
        #[arg(long)]
        all: bool,
        /// Only families that have changed since then, such as 3d or 2026-09-02 (UTC)
        #[arg(long, value_name = "DURATION|DATE")]
        since: Option<Since>,
        /// Only families in which the title, a brief or a result matches
        #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
        grep: Option<String>,
        /// Only the children, closed ones too, whose edit tools changed a file that matches
        #[arg(long, value_name = "GLOB")]
        touched: Option<String>,
        /// Also every other project in which a hook has recorded
        #[arg(long, conflicts_with_all = ["file", "thread"])]
        everywhere: bool,
        /// Flag children that have given no sign of life for this long [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        stale_after: Option<Duration>,
        /// One short line, for a status bar
        #[arg(long)]
        line: bool,
        /// Print a line for each change from now on
        #[arg(long, conflicts_with_all = ["line", "since", "grep", "touched", "stale_after"])]
        follow: bool,
        /// The live dashboard; in a pipe, print again after each change
        #[arg(long, conflicts_with = "follow")]
        watch: bool,
    },
    /// Remove threads' families that are old and finished
    Prune {
        /// How long a family must have been unchanged, such as 30d
        #[arg(long, value_name = "DURATION", value_parser = age)]
        older_than: Duration,
        /// Also those with open children, claims or notes; never one in doubt
        #[arg(long)]
        force: bool,
    },
}

/// Elsewhere a bare number is seconds. Here, someone who meant days would lose every finished family.
fn age(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text)
}

pub fn run(command: Overview, front: &Front) -> Result<Answer, Error> {
    match command {
        Overview::Ps { follow: true, everywhere, .. } => follow(front, everywhere),
        Overview::Ps { all, since, grep, touched, everywhere, stale_after, line: as_line, watch, .. } => {
            let search = if as_line || watch { Search::Recent } else { Search::Now };
            let request = Ps { all, since, pattern: grep, touched, everywhere, search, stale_after };
            let report = || {
                if as_line { front.answer_as(request.clone(), line) } else { front.answer(request.clone()) }
            };
            if !watch {
                return report();
            }
            let live =
                front.workspace.run(WatchFamilies { request: request.clone(), only_current: false })?;
            dashboard::watch(live, !as_line && !front.as_json, || Ok(report()?.output))?;
            Ok(Answer::default())
        }
        Overview::Prune { older_than, force } => front.answer(Prune { older_than, force }),
    }
}

/// Prints each change as it is noticed, until the reader goes away.
fn follow(front: &Front, everywhere: bool) -> Result<Answer, Error> {
    let mut follower = front.workspace.run(Follow { everywhere })?;
    loop {
        let began = Instant::now();
        let changes = follower.changes()?;
        for change in &changes {
            let line = if front.as_json { Output::json(change) } else { change.render(Terminal::default()) };
            match super::output::print(&line) {
                Ok(()) => {}
                Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => return Ok(Answer::default()),
                Err(cause) => {
                    return Err(Error::new(ErrorKind::Io, format!("cannot print the change: {cause}")));
                }
            }
        }
        std::thread::sleep(rest_after(if changes.is_empty() { began.elapsed() } else { Duration::ZERO }));
    }
}
