//! The command line's grammar.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use famfile::internal::list;
use famfile::{Id, State, Status};

#[derive(Parser)]
#[command(name = "famfile", bin_name = "famfile", version, about, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Global {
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

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(flatten)]
    Track(Track),
    #[command(flatten)]
    Look(Look),
    #[command(flatten)]
    Tidy(Tidy),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Track {
    /// Create the family file, or set its title
    Init {
        /// The family's name [default: the thread's or the folder's]
        title: Option<String>,
    },
    /// Record a child that has been started
    Spawn(NewChild),
    /// Record a child's result
    Close {
        /// The child
        id: Id,
        /// Its result in a line; - reads standard input
        result: String,
        /// It missed its pass condition
        #[arg(long)]
        failed: bool,
        /// It did part of the work
        #[arg(long, conflicts_with = "failed")]
        partial: bool,
        /// Replace the outcome of a child that is closed already
        #[arg(long)]
        amend: bool,
    },
    /// Correct a row, but not its status
    #[command(group(ArgGroup::new("change").required(true).multiple(true)))]
    Update {
        /// The child
        id: Id,
        /// A new brief
        #[arg(long, group = "change", value_name = "TEXT", allow_hyphen_values = true)]
        brief: Option<String>,
        /// A new result; the state stays
        #[arg(long, group = "change", value_name = "TEXT", allow_hyphen_values = true)]
        result: Option<String>,
        /// Move it under this child
        #[arg(long, group = "change", value_name = "ID")]
        parent: Option<Id>,
        /// Move it to the top level
        #[arg(long, group = "change", conflicts_with = "parent")]
        top_level: bool,
        /// Set a cell in another column than the five
        #[arg(long, group = "change", value_name = "COLUMN=TEXT", value_parser = assignment)]
        set: Vec<(String, String)>,
    },
    /// Are all children closed? Exit 0 yes, 1 no, 2 cannot tell
    Check {
        /// Ask only about this child's descendants
        id: Option<Id>,
        /// Also exit 1 for failed and detached children
        #[arg(long)]
        strict: bool,
        /// Ids that must have a row
        #[arg(long, value_name = "ID,…", value_delimiter = ',')]
        expect: Vec<String>,
        /// Take a missing file to mean that no child was started
        #[arg(long)]
        allow_missing: bool,
    },
}

#[derive(Args)]
pub struct NewChild {
    /// An id that no other child has
    pub id: Id,
    /// What it is to do, in a line; - reads standard input
    pub brief: String,
    /// The child that started it
    #[arg(long, value_name = "ID")]
    pub parent: Option<Id>,
    /// What kind of worker it is
    #[arg(long)]
    pub role: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Look {
    /// The totals, and each open child
    Status {
        /// Flag open children older than this [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        stale_after: Option<Duration>,
    },
    /// Rows, each parent before its children
    List {
        /// Only rows with one of these statuses
        #[arg(long, value_delimiter = ',', value_parser = named(list::statuses()))]
        status: Vec<Status>,
        /// Only rows in one of these states
        #[arg(long, value_delimiter = ',', value_parser = named(list::states()))]
        state: Vec<State>,
        /// Only this child's descendants
        #[arg(long, value_name = "ID")]
        under: Option<Id>,
        /// Only this many levels
        #[arg(long, value_name = "N")]
        depth: Option<usize>,
        /// Only rows whose id, brief or result matches
        #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
        grep: Option<String>,
        /// Folded rows too
        #[arg(long)]
        all: bool,
    },
    /// One child in full
    Show {
        /// The child
        id: Id,
        /// Print only its result
        #[arg(long)]
        result: bool,
    },
    /// The family as a picture
    Tree,
    /// What belongs in a context-compaction summary, in 1,500 bytes
    Digest,
    /// The path of the family file in use
    Path,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Tidy {
    /// Move closed rows to the archive and summarise them
    Fold,
}

/// A duration such as `90s` or `1h30m`. A bare number is seconds.
fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(column, text)| (column.to_owned(), text.to_owned()))
        .ok_or("write it as COLUMN=TEXT")
}

/// A parser of the names in `values`.
fn named<T: Copy + Send + Sync + 'static>(
    values: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|(name, _)| *name)).try_map(move |typed| {
        values.iter().find(|(name, _)| *name == typed).map(|(_, value)| *value).ok_or("not a possible value")
    })
}
