//! What passes between a host's adapter and the `hook` command: the event, translated, and famfile's reply to it.
//!
//! These types are the same for every host. They hold only what the event itself says, and nothing from a family.

use std::path::PathBuf;

use serde::Serialize;

use crate::family::op::observe::{ChildInfo, ChildSelector, Fact};
use crate::markdown::read::status::State;

/// One hook event, in terms that are the same for every host.
#[derive(Debug, Default, Serialize)]
pub struct HookEvent {
    /// The id of the conversation, which names its family. It may be empty where the user has named the family.
    pub conversation: String,
    /// A folder in the project. Without one, the working directory is meant.
    pub folder: Option<PathBuf>,
    /// The host's process, if the host says it. It tells two terminals apart when both run `/clear` at once.
    pub process: Option<String>,
    /// What has happened to the root conversation, if anything.
    pub session_event: SessionEvent,
    /// What has happened to children. The facts are applied in order, all or none.
    pub facts: Vec<Fact>,
    /// The facts to apply instead if the event's session turns out to be a child's, which the payload alone does not
    /// tell.
    pub facts_if_child: Vec<Fact>,
    /// The sessions of children, where they have other ids than the children.
    pub child_sessions: Vec<String>,
    /// Lines for the transcripts that famfile keeps of children whose host has none on disk, each with its child's id.
    pub log: Vec<(String, serde_json::Value)>,
    pub context: ContextNeed,
    /// Whether the adapter wants to look up the open children in its host's files.
    pub looks_up: bool,
    /// The transcripts that the event names, which may tell of children.
    pub transcripts: Vec<PathBuf>,
    /// A child that the model has just started, so that it can be told if another has the same brief.
    pub spawned: Option<String>,
}

/// A step in the life of the root conversation.
#[derive(Debug, Default, Serialize)]
pub enum SessionEvent {
    /// The event is only about children.
    #[default]
    Other,
    Start {
        /// Whether it takes the place of a conversation that was cleared.
        follows_clear: bool,
        /// A shell script that the host runs before each of the agent's commands.
        env_file: Option<PathBuf>,
    },
    /// The user has said this.
    Prompt(String),
    /// This child is about to be started. If that is refused, the event's facts are dropped.
    Spawning(Box<ChildInfo>),
    /// The model's context is being compacted, and the start context is lost with it.
    Compaction,
    Stop {
        /// False if a hook has held this stop back already.
        may_block: bool,
        /// All that the host still runs, if it says. Those will wake the agent, and any other child is lost.
        running: Option<Vec<ChildSelector>>,
    },
    End(SessionEnding),
}

/// How a conversation has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum SessionEnding {
    /// Running children become lost. It may be reported twice, and later news of a child still counts.
    Final,
    /// Its children run on, and report to the conversation that takes its place.
    Cleared,
}

/// Whether the reply should carry the start context: the family's path, its thread and its open children.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum ContextNeed {
    #[default]
    No,
    /// Only the first time after an [`SessionEvent::Compaction`].
    AfterCompaction,
    Yes,
}

impl HookEvent {
    /// An event of `conversation`, in `folder`, that says nothing yet.
    pub fn of(conversation: &str, folder: Option<PathBuf>) -> Self {
        Self { conversation: conversation.to_owned(), folder, ..Self::default() }
    }
}

/// An open child of the conversation, as far as famfile knows it.
#[derive(Debug)]
pub struct OpenChild {
    /// Its id in the host.
    pub id: String,
    pub state: State,
    pub has_brief: bool,
    pub has_parent: bool,
    pub aliases: Vec<String>,
}

/// famfile's reply to an event. The adapter puts each part where its host looks for it, or drops it.
#[derive(Debug, Default, Serialize)]
pub struct HookReply {
    /// For the user. The model does not see it, so it costs no tokens.
    pub message: Option<String>,
    /// For the model.
    pub context: Option<String>,
    /// Why the agent must not stop yet.
    pub block: Option<String>,
    /// Why the child must not be started.
    pub refusal: Option<String>,
}
