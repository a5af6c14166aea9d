//! The commands that keep the file in order.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};

use super::answer::{Answer, Front};
use crate::base::error::Error;
use crate::base::limits::FILE_BYTES;
use crate::command::format;
use crate::command::format::Style;
use crate::command::input;
use crate::command::lint;
use crate::command::lint::{Explain, Fixes};
use crate::front::grammar::options::{Usage, duration, named};
use crate::render::Output;
use crate::render::lint::{Format, lint as render_lint};
use crate::store::fs::read_text;

pub const USAGES: &[Usage] = &[
    Usage::writing("lint --fix ."),
    Usage { example: "fmt --align", honours: &["file", "thread", "json", "dry_run", "lock_timeout"] },
];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Tidy {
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
    #[arg(long, default_value = "pretty", value_parser = named(vec![("pretty", Some(Format::Pretty)), ("concise", Some(Format::Concise)), ("github", Some(Format::Github)), ("json", None)]))]
    pub format: FormatOrJson,
    /// Output open children older than this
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

/// `None` is JSON. The alias keeps clap from taking the flag for an optional one.
type FormatOrJson = Option<Format>;

pub fn run(command: Tidy, front: &Front) -> Result<Answer, Error> {
    match command {
        Tidy::Lint(arguments) => lint(arguments, front),
        Tidy::Fmt { paths, align, compact, check } => {
            let style = match (align, compact) {
                (true, _) => Some(Style::Padded),
                (_, true) => Some(Style::Compact),
                _ => None,
            };
            front.answer(format::Format { paths, style, check })
        }
    }
}

fn lint(arguments: Lint, front: &Front) -> Result<Answer, Error> {
    if let Some(name) = arguments.explain {
        return front.answer(Explain(name));
    }
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    let summary = |path: &PathBuf| if is_stdin(path) { input::whole_stdin() } else { read_text(path) };
    let options = lint::Options {
        stale_after: arguments.stale_after,
        expected: arguments.expect.as_deref().map(input::ids),
        summary: arguments.summary.as_ref().map(summary).transpose()?,
        is_final: arguments.is_final,
        with_checklist: arguments.checklist,
        ..lint::Options::default()
    };
    let (piped, paths): (Vec<PathBuf>, Vec<PathBuf>) = arguments.paths.into_iter().partition(is_stdin);
    let request = lint::Lint {
        paths,
        text: if piped.is_empty() { None } else { Some(input::stdin(FILE_BYTES)?) },
        options,
        allowed: arguments.allow,
        summary_path: arguments.summary.unwrap_or_default(),
        fixes: match (arguments.diff, arguments.fix) {
            (true, _) => Fixes::Preview,
            (_, true) => Fixes::Save,
            _ => Fixes::None,
        },
        strict: arguments.strict,
    };
    front.answer_as(request, |report| match arguments.format {
        Some(format) => render_lint(report, format, arguments.checklist),
        None => Output::json(report),
    })
}
