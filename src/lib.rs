//! famfile keeps `subagents.md`, the Markdown table in which an AI agent tracks the sub-agents it starts.
//!
//! ```
//! use famfile::{Answer, Assignment, Closing, Op, Outcome, Store};
//!
//! # let folder = tempfile::tempdir()?;
//! let store = Store::at(folder.path().join("subagents.md"));
//! let child = Assignment::new("task-a1".into(), "Port the refund job".parse()?);
//! store.update(|_| Ok(vec![Op::Spawn(child.clone())]))?;
//! assert_eq!(store.read()?.verdict().answer(), Answer::Open);
//!
//! let closing = Closing::new(Outcome::Accepted, "Ported; 14 tests pass".parse()?);
//! let update = store.update(|family| {
//!     Ok(family.rows().map(|child| Op::Close(child.id().clone(), closing.clone())).collect())
//! })?;
//! assert_eq!(update.family.verdict().answer(), Answer::Closed);
//! assert!(update.family.text().contains("| closed | Ported; 14 tests pass |"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Family`] reads a text and answers questions about it, [`Op`] is a change, and [`Store`] saves
//! changes under a lock. The text is the document: a change is a splice, and every other byte stays.
//!
//! # Limits
//!
//! - A file of 64 MiB, a tree 256 deep, a table of 1,000 columns, 4 KiB for one [`Text`], 128 characters for a new [`Id`].
//! - An editor takes no lock. A write notices an editor's save up to the moment before its own rename, but not within it.

// The bare library leaves unused what only the program calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[allow(missing_docs)]
mod base;
#[allow(missing_docs)]
#[cfg(feature = "cli")]
mod command;
mod family;
#[allow(missing_docs)]
#[cfg(feature = "cli")]
mod front;
#[allow(missing_docs)]
#[cfg(feature = "cli")]
mod host;
#[allow(missing_docs)]
mod markdown;
#[allow(missing_docs)]
#[cfg(feature = "cli")]
mod render;
mod store;
#[allow(missing_docs)]
mod tidy;
#[allow(missing_docs)]
#[cfg(feature = "cli")]
mod view;
mod wording;

pub use base::error::{Error, ErrorKind};
pub use base::text::Text;
pub use family::op::Op;
pub use family::op::arguments::{
    Acceptance, Assignment, Closing, Correction, Dismissing, Fence, Outcome, Progress, Reconciliation, Rerun,
    Scope, Setup, Submission,
};
pub use family::verdict::{Answer, Verdict};
pub use family::{Child, Family};
pub use markdown::read::doubt::Doubt;
pub use markdown::read::id::Id;
pub use markdown::read::status::{State, Status};
pub use markdown::read::timestamp::Timestamp;
pub use store::Store;
pub use store::update::Update;
pub use tidy::lint::finding::{Finding, Severity};

/// Runs the `famfile` program. It is public only so that `main.rs` can call it.
#[doc(hidden)]
#[cfg(feature = "cli")]
pub use front::cli::main;

/// What famfile's own tests and fuzzers reach for directly. It is no part of the API.
#[doc(hidden)]
#[cfg(feature = "cli")]
pub mod testing {
    pub use crate::command::live::WatchFamilies;
    pub use crate::command::overview::filter::Selection;
    pub use crate::command::overview::follow::{Follow, Follower};
    pub use crate::command::{Workspace, WorkspaceSettings};
    pub use crate::family::op::observe::{Activity, ChildActivity, Observation};
    pub use crate::family::op::transition::{Actor, STEPS, Step};
    pub use crate::front::dashboard::view::Dashboard;
    pub use crate::store::sidecar::state::use_scratch_state_folder;
    pub use crate::tidy::format::format;
    pub use crate::tidy::lint::LintOptions;
    pub use crate::tidy::lint::docs::page as rules_page;
    pub use crate::tidy::lint::fix::fix;
    pub use crate::tidy::lint::rule::Rule;
    pub use crate::tidy::lint::rules::ALL as RULES;
    #[cfg(fuzzing)]
    pub use crate::{
        command::batch::parse as parse_batch,
        command::editor::Buffer,
        command::host::hook::Hook,
        command::wait::cursor::WaitCursor,
        host::HOSTS,
        host::account::Account,
        host::transcript::{reader::Reader, search::Session},
        markdown::write::reflow::Style,
        render::{Render, Terminal},
        tidy::merge::{Companions, Markers, Three, merge},
    };
}
