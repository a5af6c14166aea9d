//! `trace list` and `trace tree`: the run file's entries, with statuses and parents from the family, so that hand edits show.
//!
//! The replies have the form that the `subagent-trace` script gives them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::entries::{self, UNKNOWN_ROLE};
use super::failure::TraceResult;
use super::kind::TraceEnding;
use super::rows::row;
use super::run_file::TraceRun;
use crate::base::limits;
use crate::family::Family;
use crate::host::json_file::Object;
use crate::store::Store;

const CHINESE: [(&str, &str); 11] = [
    ("running", "运行中"),
    ("success", "成功"),
    ("partial", "部分完成"),
    ("failed", "失败"),
    ("cancelled", "已取消"),
    ("explore", "探索"),
    ("plan", "规划"),
    ("general", "通用"),
    ("code-reviewer", "代码审查"),
    ("test-runner", "测试执行"),
    ("researcher", "调研"),
];

/// A run file and its family, ready to be listed.
pub struct TraceListing<'a> {
    id: &'a str,
    run: Object,
    family: Family,
    /// How each child that has ended did so, by the run's id for it.
    endings: HashMap<String, TraceEnding>,
    /// The language of the labels, if any are asked for.
    language: Option<&'a str>,
}

impl<'a> TraceListing<'a> {
    pub fn load(run: &'a TraceRun, store: &Store, language: Option<&'a str>) -> TraceResult<Self> {
        let object = run.read()?.object;
        let family = store.load()?.family;
        let mut endings = HashMap::new();
        for child in entries::children(&object) {
            let ending = match row(&family, child.id) {
                Some(row) if row.is_doubtful() => None,
                Some(row) if row.attempt() >= child.attempt => TraceEnding::of_state(row.state()),
                _ => child.ending,
            };
            if let Some(ending) = ending {
                endings.insert(child.id.to_owned(), ending);
            }
        }
        Ok(Self { id: &run.id, run: object, family, endings, language })
    }

    pub fn list(&self) -> Value {
        let mut items = Vec::new();
        for entry in entries::of(&self.run) {
            let mut item = self.describe(entry);
            item["event_count"] = entries::items(entry.get("events")).len().into();
            items.push(item);
        }
        json!({"ok": true, "action": "list", "run_id": self.id, "count": items.len(), "subagents": items})
    }

    pub fn tree(&self) -> Value {
        let entries: Vec<&Value> = entries::of(&self.run).collect();
        let parents = self.parents(&entries);
        let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        for at in 0..entries.len() {
            // An entry in a cycle, or past the limit of depth, is listed at the top so that it is not lost.
            let is_rooted = std::iter::successors(Some(at), |&at| parents[at]).nth(limits::DEPTH).is_none();
            let parent = if is_rooted { parents[at] } else { None };
            children.entry(parent).or_default().push(at);
        }
        let of_run = |key: &str| self.run.get(key).filter(|value| !value.is_null() && *value != "");
        let tree = json!({
            "run_id": self.id,
            "status": of_run("status").unwrap_or(&json!("unknown")),
            "phase": of_run("phase"),
            "started_at": of_run("started_at"),
            "children": self.branches(&entries, &children, None),
        });
        json!({"ok": true, "action": "tree", "tree": tree})
    }

    /// For each of `entries`, the place among them of its nearest ancestor.
    fn parents(&self, entries: &[&Value]) -> Vec<Option<usize>> {
        let mut by_id = HashMap::new();
        let mut by_row = HashMap::new();
        for (at, entry) in entries.iter().enumerate() {
            let Some(id) = entry["subagent_id"].as_str() else { continue };
            by_id.entry(id).or_insert(at);
            if let Some(row) = row(&self.family, id) {
                by_row.entry(row.id()).or_insert(at);
            }
        }
        let parent = |entry: &&Value| match row(&self.family, entry["subagent_id"].as_str()?) {
            Some(row) => row.ancestors().find_map(|ancestor| by_row.get(ancestor.id()).copied()),
            None => by_id.get(entry["parent_subagent_id"].as_str()?).copied(),
        };
        entries.iter().map(parent).collect()
    }

    /// The items of the `entries` whose parent is at the place `parent`, each with its own below it. `children` has
    /// the places under each parent.
    fn branches(
        &self,
        entries: &[&Value],
        children: &HashMap<Option<usize>, Vec<usize>>,
        parent: Option<usize>,
    ) -> Vec<Value> {
        let mut items = Vec::new();
        for &at in children.get(&parent).into_iter().flatten() {
            let mut item = self.describe(entries[at]);
            item["children"] = self.branches(entries, children, Some(at)).into();
            items.push(item);
        }
        items
    }

    /// The item that stands for `entry` in a reply.
    fn describe(&self, entry: &Value) -> Value {
        let ending = entry["subagent_id"].as_str().and_then(|id| self.endings.get(id));
        let status = ending.map_or("running", |ending| ending.word());
        let role = entry["role"].as_str().unwrap_or(UNKNOWN_ROLE);
        let mut item = json!({
            "subagent_id": entry["subagent_id"],
            "role": role,
            "status": status,
            "spawned_at": entry["spawned_at"],
            "last_event_at": entry["last_event_at"],
        });
        if let Some(language) = self.language {
            item["status_label"] = label(status, language).into();
            item["role_label"] = label(role, language).into();
        }
        item
    }
}

fn label<'a>(word: &'a str, language: &str) -> &'a str {
    match CHINESE.iter().find(|(english, _)| *english == word) {
        Some((_, chinese)) if language == "zh" => chinese,
        _ => word,
    }
}
