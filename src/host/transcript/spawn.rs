//! A parent's call that starts a child, as the parent's transcript shows it.
//!
//! A call is known before its child is, so it keeps what is needed to find the child later: an id if the host gives
//! one, and otherwise the start and the digest of the prompt.

use serde::{Deserialize, Serialize};

use crate::base::names::fingerprint;
use crate::family::op::observe::{Activity, ChildInfo};
use crate::markdown::read::timestamp::Timestamp;

/// Only this much of a call's prompt is kept, since a conversation can have thousands of them.
const PROMPT_BYTES: usize = 400;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SpawnCall {
    /// The id of the call.
    pub call: String,
    pub at: Option<Timestamp>,
    /// The child as the call and its result describe it. Until the host names the child, its id is the call's.
    pub child: ChildInfo,
    /// Whether the host has named the child, which shows that it did start.
    pub has_started: bool,
    pub prompt_start: Option<String>,
    prompt_digest: Option<String>,
    /// What the call's error means for its child, and when it came.
    pub error: Option<(Option<Timestamp>, Activity)>,
}

/// The alias of the child that the call `id` started.
pub fn call_alias(id: &str) -> String {
    format!("<call {id}>")
}

impl SpawnCall {
    /// The call `call`, which asks for an agent of type `kind` and gives it `description` and `prompt`.
    pub fn new(call: &str, kind: Option<String>, description: Option<String>, prompt: Option<&str>) -> Self {
        let prompt = prompt.map(str::trim).filter(|prompt| !prompt.is_empty());
        Self {
            call: call.to_owned(),
            child: ChildInfo { kind, brief: description, ..ChildInfo::of(call) },
            prompt_start: prompt.map(|prompt| prompt[..prompt.floor_char_boundary(PROMPT_BYTES)].to_owned()),
            prompt_digest: prompt.map(fingerprint),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn made_at(self, at: Option<Timestamp>) -> Self {
        Self { at, ..self }
    }

    /// Takes in what the host says of the child that this call started. A second id becomes an alias.
    pub fn start(&mut self, child: ChildInfo) {
        if !self.has_started {
            self.child.id.clone_from(&child.id);
        } else if child.id != self.child.id && !self.child.aliases.contains(&child.id) {
            self.child.aliases.push(child.id.clone());
        }
        self.has_started = true;
        self.child.fill_from(&child);
    }

    /// Whether the call's prompt has `digest` as its fingerprint.
    pub fn has_prompt_digest(&self, digest: &str) -> bool {
        self.prompt_digest.as_deref() == Some(digest)
    }

    /// Whether a child's first prompt, around which the host may have put words of its own, has this call's in it.
    pub fn is_quoted_in(&self, prompt: &str) -> bool {
        self.prompt_start.as_ref().is_some_and(|start| prompt.contains(start))
    }

    /// Whether the call failed before any child started, as when the user or the host refused it.
    pub fn is_refused(&self) -> bool {
        self.error.is_some() && !self.has_started
    }
}
