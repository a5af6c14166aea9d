//! Whose child a thread is, as the first line of its transcript says.
//!
//! Codex also starts threads for its own ends, such as reviewing an approval. Those are neither roots nor children.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::family::op::observe::{ChildInfo, ChildSelector};
use crate::host::transcript::lines::{self, Extent};

/// The path of the conversation itself, among those of its children.
pub const ROOT: &str = "/root";

/// The first line of a thread's transcript. In v2 it is the only source of a child's parent and path.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub id: Option<String>,
    /// The root's id.
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub timestamp: Option<String>,
    git: Value,
    source: Value,
    pub parent_thread_id: Option<String>,
    /// Such as `/root/audit/web`.
    pub agent_path: Option<String>,
}

impl Origin {
    /// The origin of the transcript at `path`. `None` if its first line is not recognised.
    pub fn of(path: &Path) -> std::io::Result<Option<Self>> {
        #[derive(Deserialize)]
        struct FirstLine {
            payload: Origin,
        }
        let mut first = None;
        lines::for_each(path, Extent::WHOLE, |line| {
            first = serde_json::from_str::<FirstLine>(line).ok();
            false
        })?;
        Ok(first.map(|FirstLine { payload: mut origin }| {
            let spawn =
                |name: &str| origin.source["subagent"]["thread_spawn"][name].as_str().map(str::to_owned);
            let parent = spawn("parent_thread_id");
            let path = spawn("agent_path");
            origin.parent_thread_id = origin.parent_thread_id.or(parent);
            origin.agent_path = origin.agent_path.or(path);
            origin
        }))
    }

    /// Whether an agent spawned it. A review of an approval has a parent too, and is no child.
    pub fn is_child(&self) -> bool {
        self.source["subagent"]["thread_spawn"].is_object()
    }

    /// Whether it is a conversation that the user began.
    pub fn is_root(&self) -> bool {
        self.source["subagent"].is_null()
    }

    pub fn repository(&self) -> Option<String> {
        self.git["repository_url"].as_str().map(str::to_owned)
    }
}

/// The alias by which a parent, which is `None` for the root, can name its child without the whole path.
pub fn short_alias(parent: Option<&str>, name: &str) -> String {
    format!("{}/{name}", parent.unwrap_or(ROOT))
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The child `id` of the conversation `root`, as the first line of its transcript describes it.
pub fn child_info(id: &str, origin: Origin, root: Option<&str>) -> ChildInfo {
    let parent = origin.parent_thread_id.filter(|parent| Some(parent.as_str()) != root);
    let name = origin.agent_path.as_deref().map(last_part);
    ChildInfo {
        kind: origin.source["subagent"]["thread_spawn"]["agent_role"].as_str().map(str::to_owned),
        // v2 may encrypt the message, so the path is all that there is.
        brief: origin.agent_path.clone(),
        aliases: origin
            .agent_path
            .iter()
            .cloned()
            .chain(name.map(|name| short_alias(parent.as_deref(), name)))
            .collect(),
        task_name: name.map(str::to_owned),
        parent: parent.map(ChildSelector::Id),
        ..ChildInfo::of(id)
    }
}
