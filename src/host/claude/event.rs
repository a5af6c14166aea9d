//! One of Claude Code's events, and how a child is described from it and from the child's files.
//!
//! Hooks and transcripts must give a child the same aliases, so both build them here. An alias is in angle brackets,
//! which no id has.

use std::path::Path;

use serde_json::Value;

use super::files::ChildFiles;
use crate::base::error::Result;
use crate::family::note::TEAMMATE;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::payload::HookInput;
use crate::host::protocol::CommonPayload;

pub const HOST: &str = "claude";

/// The alias that every workflow has.
pub const WORKFLOW: &str = "<a workflow>";
/// The alias that every agent of a workflow has.
pub const WORKFLOW_AGENT: &str = "<a workflow's agent>";

/// The alias of the workflow whose run has the id `run`.
pub fn run_alias(run: &str) -> String {
    format!("<run {run}>")
}

pub fn teammate_alias(name: &str) -> String {
    format!("<teammate {name}>")
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// A payload, both as the fields that hosts share and as raw JSON.
pub struct ClaudeEvent<'a> {
    pub payload: CommonPayload<'a>,
    pub json: &'a Value,
}

impl<'a> ClaudeEvent<'a> {
    pub fn of(call: &'a HookInput) -> Result<Self> {
        Ok(Self { payload: call.parse()?, json: &call.payload })
    }

    /// The files of the child `id`, if the event says where the transcripts are.
    pub fn files(&self, id: &str) -> Option<ChildFiles> {
        ChildFiles::of(Path::new(self.payload.transcript_path?), id)
    }

    /// The child `id`, as far as the host's files tell.
    pub fn child_info(&self, id: &str, kind: Option<&str>) -> ChildInfo {
        let mut child = sighting_of(id, kind, self.files(id));
        // A teammate starts before its files are written, but its id has its name in it.
        let named = id.strip_prefix('a').and_then(|rest| rest.rsplit_once('-'));
        child.same_as = child.same_as.or(named.map(|(name, _)| teammate_alias(name)));
        child
    }
}

/// The child `id`, an agent of type `kind`, with the brief, parent and transcript that its `files` give.
pub fn sighting_of(id: &str, kind: Option<&str>, files: Option<ChildFiles>) -> ChildInfo {
    let mut child = ChildInfo { kind: kind.map(str::to_owned), ..ChildInfo::of(id) };
    let (transcript, meta, run) = match files {
        Some(files) => {
            (files.transcript.to_str().map(str::to_owned), files.meta.unwrap_or_default(), files.run)
        }
        None => Default::default(),
    };
    if run.is_some() || kind == Some("workflow-subagent") {
        child.aliases.push(WORKFLOW_AGENT.to_owned());
    }
    child.outlives_parent = meta.is_background();
    child.parent = meta
        .parent_agent_id
        .clone()
        .map(ChildSelector::Id)
        .or(run.map(|run| ChildSelector::Alias(run_alias(&run))));
    child.kind = child.kind.or_else(|| meta.agent_type.clone());
    if let Some(name) = meta.teammate_name() {
        child = as_teammate(child, name);
    }
    ChildInfo { brief: meta.description, transcript, ..child }
}

/// `child` as the teammate called `name`, whose spawn and whose own events give it different ids.
pub fn as_teammate(mut child: ChildInfo, name: &str) -> ChildInfo {
    child.add_alias(TEAMMATE.to_owned());
    child.add_alias(teammate_alias(name));
    ChildInfo { same_as: Some(teammate_alias(name)), outlives_parent: true, ..child }
}

/// A workflow has a row of its own, which holds the gate between one of its agents and the next.
pub fn workflow(id: &str) -> ChildInfo {
    let aliases = vec![WORKFLOW.to_owned()];
    ChildInfo { kind: Some("workflow".to_owned()), aliases, outlives_parent: true, ..ChildInfo::of(id) }
}

/// The fact that delivers the results of the agents of the workflow `id`. No event reports that. It changes nothing if
/// `id` is no workflow.
pub fn results_reached(id: &str) -> Fact {
    let agents =
        ChildSelector::Submitted { parent: Some(id.to_owned()), alias: Some(WORKFLOW_AGENT.to_owned()) };
    ChildActivity::new(agents, Activity::Delivered(None)).into()
}
