//! The commands that only read.

use std::time::Duration;

use clap::{Subcommand, ValueEnum};

use super::answer::{Answer, Front};
use crate::base::error::Error;
use crate::command::check::Check;
use crate::command::digest::Summarise;
use crate::command::input::ids;
use crate::command::list::List;
use crate::command::overview::check_all::CheckAll;
use crate::command::overview::live::WatchFamilies;
use crate::command::overview::ps::Ps;
use crate::command::overview::report::Recount;
use crate::command::overview::seek::ShowAnywhere;
use crate::command::page::Page;
use crate::command::show::{Show, Wanted};
use crate::command::since::Since;
use crate::command::status;
use crate::command::tree::{Audience, Tree};
use crate::command::wait::Wait;
use crate::front::dashboard;
use crate::front::grammar::options::{Usage, duration};
use crate::markdown::read::id::Id;
use crate::render::Output;
use crate::render::mermaid::mermaid;

pub const USAGES: &[Usage] = &[
    Usage::reading("check --expect perf,docs"),
    Usage::reading("report --all --since 1d"),
    Usage::reading("status --stale-after 30m"),
    Usage::reading("show perf --result"),
    Usage::reading("tree --format html > family.html"),
    Usage::reading("digest"),
    Usage::reading("wait --every --timeout 10m"),
];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Look {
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
        /// Judge every family in the project; the worst decides
        #[arg(long, conflicts_with_all = ["id", "expect"])]
        all: bool,
        /// With --all, only families that have changed since then, such as 3d or 2026-09-02 (UTC)
        #[arg(long, value_name = "DURATION|DATE", requires = "all")]
        since: Option<Since>,
    },
    /// Markdown for a job summary or a pull request: what went wrong, then each child
    Report {
        /// Every family in the project
        #[arg(long)]
        all: bool,
        /// With --all, only families that have changed since then, such as 3d or 2026-09-02 (UTC)
        #[arg(long, value_name = "DURATION|DATE", requires = "all")]
        since: Option<Since>,
        /// Also each whole answer, and titles that were made of your prompts
        #[arg(long)]
        full: bool,
    },
    /// The totals, and each open child
    Status {
        /// Flag open children that have given no sign of life for this long [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        stale_after: Option<Duration>,
        /// A line for each thread's family instead
        #[arg(long)]
        families: bool,
    },
    /// One child in full
    Show {
        /// The child, in any thread; the first four characters of its id may do
        id: Id,
        /// Print only its result
        #[arg(long)]
        result: bool,
        /// Print what a successor needs: its prompt, why it ended, and what it changed, ran and said last
        #[arg(long, conflicts_with = "result")]
        handover: bool,
    },
    /// The family as a picture
    Tree {
        /// Text for a terminal, Mermaid for a pull request, or one HTML page
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
        /// In a page or a diagram, also a title made of your prompt, and in a page the whole answers
        #[arg(long)]
        full: bool,
        /// Open the live dashboard on this family
        #[arg(long, conflicts_with = "format")]
        watch: bool,
        /// Folded rows too; the HTML page always has them
        #[arg(long)]
        all: bool,
        /// Flag open children that have given no sign of life for this long [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        stale_after: Option<Duration>,
    },
    /// What belongs in a context-compaction summary, in 1,500 bytes
    Digest,
    /// Wait until a child is submitted, lost or closed; exit 1 on a time-out or a stuck plan
    Wait {
        /// The children [default: the attached open ones]
        #[arg(value_name = "ID")]
        ids: Vec<Id>,
        /// Wait for each of them
        #[arg(long)]
        every: bool,
        /// How long to wait
        #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
        timeout: Duration,
        /// Give what a review needs, and return once nothing runs
        #[arg(long)]
        results: bool,
        /// Report what has ended since the wait that gave this cursor
        #[arg(long, value_name = "CURSOR")]
        since: Option<String>,
        /// Also return, with exit 1, once a watched child has given no sign of life for this long
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        stale_after: Option<Duration>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Mermaid,
    Html,
}

pub fn run(command: Look, front: &Front) -> Result<Answer, Error> {
    match command {
        Look::Check { all: true, strict, allow_missing, since, .. } => {
            front.answer(CheckAll { strict, allow_missing, since })
        }
        Look::Report { all, since, full } => front.answer(Recount { all, since, is_full: full }),
        Look::Check { id, strict, expect, allow_missing, .. } => {
            front.answer(Check { under: id, expected: ids(&expect), strict, allow_missing })
        }
        Look::Status { families: true, .. } => front.answer(status::Threads),
        Look::Status { stale_after, .. } => front.answer(status::Status { stale_after }),
        Look::Show { id, result, handover } => {
            let takes_prefix = !result && !front.as_json;
            front.answer(ShowAnywhere {
                show: Show { id, wanted: Wanted::of(result, handover) },
                takes_prefix,
            })
        }
        Look::Tree { all, .. } if front.as_json => front.answer(List { all, ..List::default() }),
        Look::Tree { format, full, watch, all, stale_after } => {
            let tree = Tree { with_folded: all, audience: Audience::User, stale_after };
            match format {
                _ if watch => {
                    let request = Ps { all, stale_after, ..Ps::default() };
                    let live = front.workspace.run(WatchFamilies { request, only_current: true })?;
                    dashboard::watch(live, true, || {
                        Ok(Output::text(front.answer(tree)?.output.output + "\n"))
                    })?;
                    Ok(Answer::default())
                }
                Format::Text => front.answer(tree),
                Format::Mermaid => {
                    front.answer_as(Tree { audience: Audience::Others { is_full: full }, ..tree }, mermaid)
                }
                Format::Html => front.answer(Page { is_full: full, stale_after }),
            }
        }
        Look::Digest => front.answer(Summarise),
        Look::Wait { ids, every, timeout, results, since, stale_after } => {
            let since = since.map(|cursor| cursor.parse()).transpose()?;
            front.answer(Wait { ids, every, timeout, results, since, stale_after, ..Wait::default() })
        }
    }
}
