//! The commands that connect famfile to other programs.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::Subcommand;

use super::answer::{Answer, Front};
use crate::base::error::Error;
use crate::command::host::doctor::Doctor;
use crate::command::host::hook::{Hook, Hooked};
use crate::command::host::import::Import;
use crate::command::host::install::{Install, Options, Target};
use crate::command::since::Since;
use crate::command::trace::Trace;
use crate::front::grammar::options::{Usage, named};
use crate::host;
use crate::host::setup::Reach;
use crate::host::{HOSTS, Host};
use crate::render::{Output, Render, Terminal};

pub const USAGES: &[Usage] = &[
    Usage {
        example: "import claude --since 7d",
        honours: &["file", "thread", "json", "dry_run", "lock_timeout", "max_lines"],
    },
    Usage { example: "install claude --block", honours: &["json", "dry_run"] },
    Usage { example: "doctor", honours: &["json"] },
    Usage {
        example: "hook claude < payload.json",
        honours: &["file", "thread", "dry_run", "lock_timeout", "max_lines"],
    },
    Usage {
        example: "trace tree --run-id R-1",
        honours: &["file", "thread", "dry_run", "lock_timeout", "max_lines"],
    },
];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Integrate {
    /// Record the children of past conversations, from the hosts' transcripts
    Import {
        /// The hosts to read [default: all]
        #[arg(value_name = "HOST", value_parser = named(hosts()))]
        hosts: Vec<Host>,
        /// Only conversations that have changed since then, such as 3d or 2026-09-02 (UTC)
        #[arg(long, value_name = "DURATION|DATE")]
        since: Option<Since>,
        /// Every project that still exists
        #[arg(long, conflicts_with = "file")]
        everywhere: bool,
    },
    /// Set up a host's hooks and skill, or git's merge driver
    Install {
        /// What to set up [default: each host that is found]
        #[arg(value_parser = named(targets()))]
        target: Option<Target>,
        /// In the settings that the team shares
        #[arg(long)]
        project: bool,
        /// In your own settings, for every project
        #[arg(long, conflicts_with = "project")]
        user: bool,
        /// Hold the agent back once if it stops with a child open, and refuse a planned child that cannot start
        #[arg(long)]
        block: bool,
        /// Undo an earlier --block
        #[arg(long, conflicts_with = "block")]
        no_block: bool,
        /// Also register the MCP server in the project
        #[arg(long)]
        mcp: bool,
        /// Take famfile's own entries out again
        #[arg(long)]
        remove: bool,
    },
    /// Say why hooks record nothing, and how to mend it
    Doctor,
    /// Record a host's event from standard input; it always exits 0
    Hook {
        /// The host that is calling
        #[arg(value_parser = named(hosts()))]
        host: Host,
        /// The event, for a host whose payloads do not name it
        #[arg(long, value_name = "NAME")]
        event: Option<String>,
        /// Hold the agent back once if it stops with a child open, and refuse a planned child that cannot start
        #[arg(long)]
        block: bool,
    },
    /// Stand in for the subagent-trace script
    Trace {
        /// emit, list, tree or match, and the script's own flags
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
}

fn hosts() -> Vec<(&'static str, Host)> {
    HOSTS.iter().map(|&host| (host.name(), host)).collect()
}

/// Counts the conversations on a terminal, once a run has proved to be long.
fn show_progress(began: Instant, done: usize, all: usize) {
    if began.elapsed() > Duration::from_millis(300) && std::io::stderr().is_terminal() {
        let line = format!("{done} of {all} conversations");
        let line = if done == all { " ".repeat(line.len()) } else { line };
        let _ = write!(std::io::stderr(), "\r{line}\r");
    }
}

fn targets() -> Vec<(&'static str, Target)> {
    HOSTS.iter().map(|&host| (host.name(), Target::Host(host))).chain([("git", Target::Git)]).collect()
}

pub fn run(command: Integrate, front: &Front) -> Result<Answer, Error> {
    let workspace = &front.workspace;
    match command {
        Integrate::Install { target, project, user, block, no_block, mcp, remove } => {
            let block = (block || no_block).then_some(block);
            let reach = match (user, project) {
                (true, _) => Reach::User,
                (_, true) => Reach::Project,
                _ => Reach::Local,
            };
            front.answer(Install { target, options: Options { reach, block, mcp, remove } })
        }
        Integrate::Import { hosts, since, everywhere } => {
            let began = Instant::now();
            front.answer(Import {
                hosts,
                since,
                everywhere,
                progress: &|done, all| show_progress(began, done, all),
            })
        }
        Integrate::Doctor => front.answer(Doctor),
        Integrate::Hook { host, event, block } => {
            let event = event.as_deref();
            let report = host::payload::receive(std::io::stdin().lock())
                .and_then(|payload| workspace.run(Hook { host, event, block, payload: &payload }));
            // A host reads its own form of JSON, with or without --json.
            Ok(report
                .unwrap_or_else(|error| failed(Some(host), event, error.to_string()))
                .render(Terminal::default())
                .into())
        }
        Integrate::Trace { words } => {
            // The script's replies are JSON already, with or without --json.
            let report = workspace.run(Trace { words })?;
            Ok(Answer::of(report.render(Terminal::default()), &report))
        }
    }
}

fn failed(host: Option<Host>, event: Option<&str>, failure: String) -> Hooked {
    Hooked { failure: Some(failure), ..Hooked::new(host, event, false) }
}

/// The answer to a hook that was called wrongly. Hosts take exit code 2 to mean "block", so it is no usage error.
pub fn misused_hook(words: &[String], cause: &str) -> Output {
    let host = words.iter().find_map(|word| host::named(word));
    failed(host, None, format!("{cause}; run `famfile install` again")).render(Terminal::default())
}
