//! The tool that runs a child, which events and transcripts describe alike.
//!
//! A hook's event and a transcript's line must give one call the same alias, or `import` would add a second row for
//! it.

use serde_json::Value;

use crate::base::names::fingerprint;
use crate::family::op::observe::Activity;
use crate::host::transcript::json::structured_answer;

pub const TOOL: &str = "invoke_agent";

/// A digest of the agent and the prompt in a call's `input`.
pub fn call_digest(input: &Value) -> String {
    fingerprint(format!("{} {}", input["agent_name"].as_str().unwrap_or("agent"), input["prompt"]))
}

/// The alias of every child that was started with this `input`.
pub fn call_alias(input: &Value) -> String {
    format!("<call {}>", call_digest(input))
}

/// The ending in what the host displays of a child. `content` is what the parent was told.
pub fn ending_in(display: &Value, content: &str) -> Activity {
    let text = display["result"].as_str().map_or_else(|| content.to_owned(), structured_answer);
    match (display["state"].as_str(), display["terminateReason"].as_str()) {
        (Some("cancelled"), _) | (_, Some("ABORTED")) => Activity::Cancelled(text),
        (Some("error"), _) => Activity::Failed(text),
        (_, Some("GOAL") | None) => Activity::Delivered(Some(text)),
        (_, Some("MAX_TURNS" | "TIMEOUT")) => Activity::Partial(text),
        _ => Activity::Failed(text),
    }
}
