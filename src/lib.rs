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
//! - A file of 64 MiB, a tree 256 deep, 4 KiB for one [`Text`], 128 characters for a new [`Id`].
//! - An editor takes no lock. A write notices an editor's save up to the moment before its own rename, but not within it.

mod edit;
mod error;
mod family;
mod fmt;
mod fold;
mod fs;
#[allow(missing_docs)]
mod host;
#[allow(missing_docs)]
mod install;
mod json_file;
#[allow(missing_docs)]
mod layout;
mod limits;
#[allow(missing_docs)]
mod lint;
#[allow(missing_docs)]
mod merge;
mod op;
mod sheet;
#[allow(missing_docs)]
mod source;
mod store;
mod syntax;
mod text;
#[allow(missing_docs)]
mod trace;
#[allow(missing_docs)]
mod view;

pub use error::{Error, ErrorKind};
pub use family::verdict::{Answer, Verdict};
pub use family::{Child, Family};
pub use lint::finding::{Finding, Severity};
pub use op::Op;
pub use op::arguments::{
    Acceptance, Assignment, Closing, Correction, Fence, Outcome, Progress, Reconciliation, Rerun, Scope,
    Setup, Submission,
};
pub use sheet::doubt::Doubt;
pub use sheet::id::Id;
pub use sheet::stamp::Stamp;
pub use sheet::status::{State, Status};
pub use store::Store;
pub use store::update::Update;
pub use text::Text;

/// What the `famfile` binary needs beyond the API. It is not part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::fmt::format;
    pub use crate::fs::{read_past, read_text};
    pub use crate::host::{Call, Host, Reply};
    pub use crate::install::report::installed;
    pub use crate::install::{Installation, Reach, Request as InstallRequest, Target};
    pub use crate::layout::reflow::Style;
    pub use crate::limits::{FILE_BYTES, PAYLOAD_BYTES, TEXT_BYTES};
    pub use crate::lint::Options as LintOptions;
    pub use crate::lint::docs::{explain, page as rules_page};
    pub use crate::lint::files::Run as LintRun;
    pub use crate::lint::fix::fix;
    pub use crate::lint::rule::Rule;
    pub use crate::lint::rules::{ALL as RULES, named as rule_named};
    pub use crate::merge::driver::merge_files;
    pub use crate::merge::{Archives, Three, merge};
    pub use crate::op::transition::diagram;
    pub use crate::source::Source;
    pub use crate::store::locate::Project;
    pub use crate::store::wait::{Watch, wait};
    pub use crate::text::printable;
    pub use crate::trace::Trace;
    pub use crate::view::*;
}
