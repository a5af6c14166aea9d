//! The commands that only read.

use std::time::Duration;

use clap::Subcommand;
use famfile::internal::list::{self, Filter};
use famfile::internal::{Report, Scene, digest::digest, show::show, status::status, tree::tree};
use famfile::{Error, Id, State, Status};
use serde_json::json;

use crate::args::{Global, duration, named};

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

pub fn run(command: Look, global: &Global) -> Result<Report, Error> {
    let store = global.store()?;
    let scene = || Scene::of(&store);
    Ok(match command {
        Look::Status { stale_after } => {
            let scene = scene()?;
            status(&Scene { stale_after: stale_after.unwrap_or(scene.stale_after), ..scene }, global.json)
        }
        Look::List { status, state, under, depth, grep, all } => list::list(
            &scene()?,
            &Filter { statuses: status, states: state, under, depth, pattern: grep, with_folded: all },
            global.json,
        )?,
        Look::Show { id, result } => show(&scene()?, &id, result, global.json)?,
        Look::Tree if global.json => list::list(&scene()?, &Filter::default(), true)?,
        Look::Tree => tree(&scene()?),
        Look::Digest => digest(&scene()?, global.json),
        Look::Path if global.json => {
            Report::json(&json!({"path": store.path().to_string_lossy(), "exists": store.path().exists()}))
        }
        Look::Path => Report::text(format!("{}\n", store.path().display())),
    })
}
