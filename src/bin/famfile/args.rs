//! The command line's grammar.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use famfile::internal::lint::Format;
use famfile::internal::{Target, list};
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
    #[command(flatten)]
    Integrate(Integrate),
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
    /// Check family files against the convention's checklist
    Lint(Lint),
    /// Rewrite the tables in the flat form that GitHub renders
    Fmt {
        /// Files, or folders to search [default: the file in use]
        paths: Vec<PathBuf>,
        /// Pad the cells, as prettier does
        #[arg(long)]
        align: bool,
        /// Take all padding out
        #[arg(long, conflicts_with = "align")]
        compact: bool,
        /// Write nothing, and exit 1 if a file would change
        #[arg(long)]
        check: bool,
    },
    /// Merge two versions of a family or an archive, as git's driver
    Merge {
        /// The version that both started from
        base: PathBuf,
        /// Our version, which takes the result
        ours: PathBuf,
        /// Their version
        theirs: PathBuf,
        /// The file's path in the repository, by which to find each side's archive
        #[arg(long)]
        path: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Lint {
    /// Files, folders to search, or - for standard input [default: the file in use]
    pub paths: Vec<PathBuf>,
    /// Mend what is certain
    #[arg(long)]
    pub fix: bool,
    /// Print the fixes as a diff, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Exit 1 for warnings too
    #[arg(long)]
    pub strict: bool,
    /// Silence a rule, though never a doubt
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Print a rule's documentation
    #[arg(long, value_name = "RULE")]
    pub explain: Option<String>,
    /// How to print findings
    #[arg(long, default_value = "pretty", value_parser = named(vec![("pretty", Format::Pretty), ("concise", Format::Concise), ("github", Format::Github), ("json", Format::Json)]))]
    pub format: Format,
    /// Report open children older than this
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub stale_after: Option<Duration>,
    /// Ids that must have a row
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    pub expect: Option<Vec<String>>,
    /// A context-compaction summary to check
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// The fan-out is over, so an open child is an error
    #[arg(long = "final")]
    pub is_final: bool,
    /// Print each point of the checklist as passed, failed or not checked
    #[arg(long)]
    pub checklist: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Integrate {
    /// Set up git's merge driver
    Install {
        /// What to set up
        #[arg(value_parser = named(vec![("git", Target::Git)]))]
        target: Target,
        /// Take famfile's own entries out again
        #[arg(long)]
        remove: bool,
    },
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
