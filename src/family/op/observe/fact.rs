//! The facts that a host can report about its children, as plain data.
//!
//! Children are named here by the host's own ids and aliases. Facts are serialised into a queue when they cannot be
//! saved at once, so their JSON must stay readable by later releases.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::family::note::Usage;
use crate::markdown::read::timestamp::Timestamp;

/// A fact, and the conversation that reported it. It can be queued, and applied later by any writer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observation {
    /// Without one, the fact changes the table and nothing is kept beside it.
    pub conversation: Option<String>,
    /// The name of the conversation's host.
    #[serde(default)]
    pub host: Option<String>,
    pub fact: Fact,
    /// When it happened, if `import` found it in a transcript. Such a fact is never queued.
    #[serde(skip)]
    pub imported_at: Option<Timestamp>,
}

impl Observation {
    /// A fact that is reported as it happens.
    pub fn new(conversation: Option<String>, fact: Fact) -> Self {
        Self { conversation, host: None, fact, imported_at: None }
    }

    /// Whether it can add a row, and so makes a family where there is none.
    pub fn creates(&self) -> bool {
        matches!(self.fact, Fact::Exists(_) | Fact::Returned(_) | Fact::Mentioned(_))
    }
}

/// One thing that a host says.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// The child exists. What is given fills in what its row lacks, and never replaces a correction.
    Exists(ChildInfo),
    /// As `Exists`, for something that may not be a child. It fills in an existing row and never adds one.
    Described(ChildInfo),
    /// One of several calls that share the first alias has returned, and the host does not say which. One row swaps
    /// that alias for this id, so that a repeat of the report does not end a second child.
    Returned(ChildInfo),
    /// A child that the host names by its first alias alone. It gets a row, unless an existing row could be its own.
    Mentioned(ChildInfo),
    /// What an earlier import wrote of the child was wrong, and this replaces its brief.
    Corrected(ChildInfo),
    /// The row with this id is no child, or a second row of one. It is taken out.
    Withdrawn(String),
    /// Something has happened to the selected children. It is ignored for one that has no row.
    Did(ChildActivity),
    /// Of the conversation's children, only these and those below them still run.
    OnlyRunning(Vec<ChildSelector>),
    /// Nobody watches the conversation's children any more.
    SessionEnded {
        /// Whether the family is this conversation's alone, so that rows which no host reported are its own too.
        owns_family: bool,
    },
    /// A title for a family that still has the one that it was made with.
    Titled(String),
}

/// What is known of a child apart from its state.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChildInfo {
    pub id: String,
    /// The type of agent, for the placeholder brief that a row has until the real one is known.
    pub kind: Option<String>,
    /// If it starts with `[ID]`, the child takes that planned row.
    pub brief: Option<String>,
    pub parent: Option<ChildSelector>,
    /// Other names by which the host's later events may speak of it. Several children can share one.
    pub aliases: Vec<String>,
    /// The planned row to take, where the host has a field for a task's name.
    pub task_name: Option<String>,
    /// The alias of an open row that is this same child, where the host has two ids for one.
    pub same_as: Option<String>,
    /// The latest file of its transcript, and those before it.
    pub transcript: Option<String>,
    pub earlier_transcripts: Vec<String>,
    /// Whether it runs in the background, and so goes on when its parent is stopped.
    pub outlives_parent: bool,
}

/// Which children are meant. All but `Id` mean only those that the same conversation reported.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChildSelector {
    Id(String),
    /// The first child with this alias that is running, else the first that is open, else the last.
    Alias(String),
    /// The one open child with this alias or this brief. Among several there is no telling, and none is meant.
    Only(String),
    /// Each child of this parent, or of the root, whose result is submitted, and which has the alias if one is given.
    Submitted {
        parent: Option<String>,
        alias: Option<String>,
    },
    /// Each descendant that has not ended and does not outlive its parent.
    Below(String),
    /// Each running child that outlives its parent, for a host that wakes the agent for those and does not list them.
    Background,
}

/// Something that happened, the children that it happened to, and the details that came with it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChildActivity {
    pub who: ChildSelector,
    #[serde(rename = "news")]
    pub activity: Activity,
    #[serde(default)]
    pub usage: Usage,
    pub transcript: Option<String>,
    /// The host's id of the turn or the tool call that this belongs to, which tells one attempt from another.
    pub turn: Option<String>,
    /// Whether it is a notice that could be an earlier attempt's and have come late.
    #[serde(default)]
    pub may_be_late: bool,
    /// Set if it comes from the account of the conversation.
    #[serde(default)]
    pub position: Option<TurnPosition>,
}

/// Which of a child's turns an activity is about, when it comes from reading transcripts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct TurnPosition {
    /// The turn's place among the child's turns, from 0.
    pub turn: usize,
    /// The attempt at which the row must be. If another writer has moved the row on meanwhile, the activity is
    /// dropped.
    pub attempt: Option<u32>,
    /// Whether it replaces what an earlier import wrote, whatever state that left the row in.
    pub is_correction: bool,
}

/// What a child has done. A text here is its whole answer, from which the row's one-line result is taken.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// If it had ended, this is its next attempt.
    Started,
    /// The host lists it as running. A list can lag, so this only ends a loss of contact.
    Alive,
    Progressed(Option<u8>, Option<String>),
    /// It has ended, but its parent has not seen the result.
    Ended(Option<String>),
    /// It has told its parent that it waits for background work of its own, so its last words were no result.
    Waiting(Option<String>),
    /// It has sent its report, which whatever it says afterwards does not replace.
    Reported(String),
    /// Its parent has the result.
    Delivered(Option<String>),
    Failed(String),
    Partial(String),
    Cancelled(String),
    /// It has no ending, and has given no sign of life for long.
    Lost(String),
    /// Its state is as it was, and only its usage or its transcript is new.
    Unchanged,
}

impl ChildInfo {
    pub fn of(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    pub fn add_alias(&mut self, alias: String) {
        if !self.aliases.contains(&alias) {
            self.aliases.push(alias);
        }
    }

    /// Takes from `other` whatever this lacks, and its aliases.
    pub fn fill_from(&mut self, other: &Self) {
        self.kind = self.kind.take().or_else(|| other.kind.clone());
        self.brief = self.brief.take().or_else(|| other.brief.clone());
        self.parent = self.parent.take().or_else(|| other.parent.clone());
        self.task_name = self.task_name.take().or_else(|| other.task_name.clone());
        self.outlives_parent |= other.outlives_parent;
        other.aliases.iter().cloned().for_each(|alias| self.add_alias(alias));
    }

    /// Says that its transcript lies in `files`, in that order.
    pub fn set_transcripts(&mut self, files: &[PathBuf]) {
        self.earlier_transcripts = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        self.transcript = self.earlier_transcripts.pop();
    }

    /// The files of its transcript, in order.
    pub fn transcripts(&self) -> impl Iterator<Item = &String> {
        self.earlier_transcripts.iter().chain(&self.transcript)
    }
}

impl Activity {
    /// The answer or the reason that came with it.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Progressed(_, text) | Self::Ended(text) | Self::Waiting(text) | Self::Delivered(text) => {
                text.as_mut()
            }
            Self::Reported(text)
            | Self::Failed(text)
            | Self::Partial(text)
            | Self::Cancelled(text)
            | Self::Lost(text) => Some(text),
            Self::Started | Self::Alive | Self::Unchanged => None,
        }
    }
}

impl ChildSelector {
    pub fn id(id: &str) -> Self {
        Self::Id(id.to_owned())
    }
}

impl ChildActivity {
    pub fn new(who: ChildSelector, activity: Activity) -> Self {
        Self {
            who,
            activity,
            usage: Usage::default(),
            transcript: None,
            turn: None,
            may_be_late: false,
            position: None,
        }
    }

    /// An activity of the child with this `id`.
    pub fn of(id: &str, activity: Activity) -> Self {
        Self::new(ChildSelector::id(id), activity)
    }

    /// Marks it as a report that may be late, and so about an earlier attempt.
    #[must_use]
    pub fn late(self) -> Self {
        Self { may_be_late: true, ..self }
    }
}

impl From<ChildActivity> for Fact {
    fn from(change: ChildActivity) -> Self {
        Self::Did(change)
    }
}

impl Fact {
    pub fn into_activity(self) -> Option<ChildActivity> {
        if let Self::Did(activity) = self { Some(activity) } else { None }
    }
    /// Whether it can change no other row than its subject's.
    pub fn is_of_one_child(&self) -> bool {
        match self {
            Self::Exists(child) => child.same_as.is_none(),
            Self::Described(_) | Self::Corrected(_) | Self::Withdrawn(_) => true,
            Self::Did(activity) => matches!(activity.who, ChildSelector::Id(_)),
            _ => false,
        }
    }

    /// The id of the one child, or of the one parent, that the fact is about.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Exists(child)
            | Self::Described(child)
            | Self::Corrected(child)
            | Self::Returned(child)
            | Self::Mentioned(child) => Some(&child.id),
            Self::Withdrawn(id)
            | Self::Did(ChildActivity {
                who:
                    ChildSelector::Id(id)
                    | ChildSelector::Below(id)
                    | ChildSelector::Submitted { parent: Some(id), .. },
                ..
            }) => Some(id),
            _ => None,
        }
    }
}
