//! What the results of Claude Code's tools say of its children.
//!
//! A result is delivered only if its status is `completed`. Any other leaves the child open.

use std::path::Path;

use serde_json::Value;

use super::event::{ClaudeEvent, as_teammate, results_reached, run_alias, text, workflow};
use super::files::running_teammate;
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::report::{stopped_by_its_parent, stopped_with_descendants, with_parent};

/// The tools that start, resume, list, stop or speak for a child.
pub const TOOLS: &str = "Agent|Task|TaskStop|Skill|Workflow|SendMessage|SubagentHandback|ListAgents";

impl ClaudeEvent<'_> {
    /// The facts of a `PostToolUse` event. `None` if the tool or its result says nothing of children.
    pub fn tool_used(&self) -> Option<Vec<Fact>> {
        let input = &self.json["tool_input"];
        let response = &self.json["tool_response"];
        match self.payload.tool_name? {
            "Agent" | "Task" => self.agent_returned(input, response),
            "Skill" if response["status"] == "forked" => {
                let id = response["agentId"].as_str()?;
                let mut facts = self.launched(self.child_info(id, None), brief_of_skill(input));
                if response["background"] != true && response["result"].is_string() {
                    facts.push(ChildActivity::of(id, Activity::Delivered(text(&response["result"]))).into());
                }
                Some(facts)
            }
            "Workflow" => {
                let mut child = workflow(response["taskId"].as_str()?);
                child.aliases.extend(response["runId"].as_str().map(run_alias));
                Some(self.launched(child, text(&response["summary"]).or(text(&response["workflowName"]))))
            }
            "SendMessage" => {
                let started = ChildActivity::of(response["resumedAgentId"].as_str()?, Activity::Started);
                Some(vec![
                    ChildActivity { turn: self.payload.tool_use_id.map(str::to_owned), ..started }.into(),
                ])
            }
            "SubagentHandback" if response["success"] != false => {
                let id = self.payload.agent_id?;
                let mut facts = with_parent(self.child_info(id, self.payload.agent_type));
                facts.push(ChildActivity::of(id, Activity::Reported(text(&input["message"])?)).into());
                Some(facts)
            }
            "ListAgents" => Some(self.agents_listed(response)),
            "TaskStop" => {
                let id = response["task_id"].as_str()?;
                let mut facts = stopped_with_descendants(id, ChildActivity::of(id, stopped_by_its_parent()));
                facts.push(results_reached(id));
                Some(facts)
            }
            _ => None,
        }
    }

    /// The facts in the `response` of `ListAgents`. It also lists other sessions, and children that ended before a
    /// `/clear`, so only a running child gets a row.
    fn agents_listed(&self, response: &Value) -> Vec<Fact> {
        let sections = response["sections"].as_array().into_iter().flatten();
        let rows = sections
            .filter(|section| section["kind"] == "subagents")
            .filter_map(|section| section["rows"].as_array());
        let mut facts = Vec::new();
        for row in rows.flatten() {
            match (row["id"].as_str(), row["status"].as_str()) {
                (Some(id), Some("running")) => {
                    facts.extend(with_parent(self.child_info(id, row["type"].as_str())));
                    facts.push(ChildActivity::of(id, Activity::Alive).into());
                }
                (Some(id), Some("failed")) => {
                    facts.push(
                        ChildActivity::of(id, Activity::Failed("the host lists it as failed".to_owned()))
                            .late()
                            .into(),
                    );
                }
                _ => {}
            }
        }
        facts
    }

    /// The facts that the caller of this tool has started `child`, with `brief` if the call gave one.
    fn launched(&self, child: ChildInfo, brief: Option<String>) -> Vec<Fact> {
        let parent = self.payload.agent_id.map(ChildSelector::id).or(child.parent);
        with_parent(ChildInfo { brief: brief.or(child.brief), parent, ..child })
    }

    /// The facts of a call of the `Agent` tool, which returns when its child has ended or has gone to the background.
    fn agent_returned(&self, input: &Value, response: &Value) -> Option<Vec<Fact>> {
        let id = response["agentId"].as_str().or(response["agent_id"].as_str()).or(remote_task(response))?;
        let teammate = match response["status"].as_str() {
            Some("teammate_spawned") => {
                response["name"].as_str().or(input["name"].as_str()).or(id.split('@').next())
            }
            _ => None,
        };
        // The result calls a teammate `NAME@TEAM`, while its own events and its transcript have another id.
        let own_id =
            teammate.and_then(|name| running_teammate(Path::new(self.payload.transcript_path?), name));
        let id = own_id.as_deref().unwrap_or(id);
        let mut child = self.child_info(id, input["subagent_type"].as_str());
        child.outlives_parent |= response["status"] != "completed";
        if let Some(name) = teammate {
            child = as_teammate(child, name);
        }
        let mut facts = self.launched(child, text(&input["description"]));
        facts.push(
            ChildActivity { usage: usage_in(response), ..ChildActivity::of(id, returned(response)) }.into(),
        );
        Some(facts)
    }
}

/// The host's figures in the result of the `Agent` tool.
pub fn usage_in(response: &Value) -> Usage {
    Usage {
        tokens: response["totalTokens"].as_u64(),
        duration_ms: response["totalDurationMs"].as_u64(),
        tool_calls: response["totalToolUseCount"].as_u64(),
        model: text(&response["resolvedModel"]),
    }
}

/// The id of a child that runs on another machine.
pub fn remote_task(response: &Value) -> Option<&str> {
    if response["status"] == "remote_launched" { response["taskId"].as_str() } else { None }
}

/// The brief of a skill that runs as a child, from the `input` of its call.
pub fn brief_of_skill(input: &Value) -> Option<String> {
    Some(["Skill", input["skill"].as_str()?, input["args"].as_str().unwrap_or_default()].join(" "))
}

/// What the result of the `Agent` tool says of the child.
pub fn returned(response: &Value) -> Activity {
    match response["status"].as_str() {
        Some("completed") if response["turnLimit"].is_object() => {
            Activity::Partial(answer(response).or(text(&response["turnLimit"]["note"])).unwrap_or_default())
        }
        Some("completed") if response["handback"] == "withheld" => {
            Activity::Failed("the host withheld its report from its parent".to_owned())
        }
        // The content only says that the report was handed back.
        Some("completed") if !response["handback"].is_null() => Activity::Delivered(None),
        Some("completed") => match answer(response) {
            Some(error) if error.starts_with("API Error: ") => Activity::Failed(error),
            answer => Activity::Delivered(answer),
        },
        _ => Activity::Unchanged,
    }
}

/// The text of the `Agent` tool's result, less the host's own notes before and after it.
fn answer(response: &Value) -> Option<String> {
    let blocks = response["content"].as_array()?;
    let count =
        |name: &str| response[name].as_u64().and_then(|count| usize::try_from(count).ok()).unwrap_or(0);
    let own =
        blocks.get(count("harnessNoteCount")..blocks.len().saturating_sub(count("harnessTailCount")))?;
    let texts: Vec<&str> = own.iter().filter_map(|block| block["text"].as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}
