//! The kinds of event that the `subagent-trace` script has, and its words for how a child ends.
//!
//! These names stand in run files that other programs read, so they must not change.

use strum::IntoStaticStr;

use super::failure::{TraceError, TraceResult};
use crate::markdown::read::status::State;

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase", prefix = "subagent_")]
pub enum TraceEventKind {
    Spawned,
    Progress,
    Completed,
    Cancelled,
}

impl TraceEventKind {
    pub const ALL: [Self; 4] = [Self::Spawned, Self::Progress, Self::Completed, Self::Cancelled];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The kind that the value of `--event` names.
    pub fn of_flag(name: Option<&str>) -> TraceResult<Self> {
        let name = name.ok_or_else(|| TraceError::new("missing_event", "--event is required"))?;
        Self::named(name).ok_or_else(|| {
            TraceError::new(
                "unknown_event",
                format!("the events are {}", Self::ALL.map(Self::name).join(", ")),
            )
        })
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The flags that an event of this kind records.
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Spawned => &[
                "subagent-role",
                "task-description",
                "expected-duration-minutes",
                "tools-granted",
                "model",
                "parent-subagent-id",
            ],
            Self::Progress => &["percent", "current-step", "tool-calls-count"],
            Self::Completed => &[
                "status",
                "output-summary",
                "duration-actual-seconds",
                "transcript-ref",
                "output-artifact-refs",
                "tool-failures-count",
            ],
            Self::Cancelled => &["reason"],
        }
    }
}

/// How a child ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TraceEnding {
    Success,
    Partial,
    Failed,
    Cancelled,
}

impl TraceEnding {
    const ALL: [Self; 4] = [Self::Success, Self::Partial, Self::Failed, Self::Cancelled];

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ending| ending.word() == word)
    }

    pub fn of_state(state: State) -> Option<Self> {
        Self::ALL.into_iter().find(|ending| ending.state() == state)
    }

    /// The script's word for it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Partial => "partial",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn state(self) -> State {
        match self {
            Self::Success => State::Accepted,
            Self::Partial => State::Partial,
            Self::Failed => State::Failed,
            Self::Cancelled => State::Cancelled,
        }
    }
}
