//! The fields of a line of a Codex transcript that famfile uses.
//!
//! All kinds of line share these types, so each field may be missing.

use serde::Deserialize;

use crate::family::receipt::Tokens;
use crate::host::transcript::json::Json;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RolloutLine<'a> {
    pub r#type: Json<'a>,
    pub ordinal: Json<'a>,
    pub timestamp: Json<'a>,
    pub payload: RolloutPayload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RolloutPayload<'a> {
    pub r#type: Json<'a>,
    pub id: Json<'a>,
    pub forked_from_id: Json<'a>,
    pub cwd: Json<'a>,
    pub thread_name: Json<'a>,
    pub kind: Json<'a>,
    pub event_id: Json<'a>,
    pub agent_thread_id: Json<'a>,
    pub agent_path: Json<'a>,
    pub subagent_history_start_ordinal: Json<'a>,
    pub turn_id: Json<'a>,
    pub response_id: Json<'a>,
    pub model: Json<'a>,
    pub usage: Json<'a>,
    pub info: Json<'a>,
    pub item: Option<RolloutItem<'a>>,
    pub call_id: Json<'a>,
    pub name: Json<'a>,
    pub arguments: Json<'a>,
    pub action: Json<'a>,
    pub input: Json<'a>,
    pub output: Json<'a>,
    pub role: Json<'a>,
    pub author: Json<'a>,
    pub content: Json<'a>,
    pub message: Json<'a>,
    pub last_agent_message: Json<'a>,
    pub error: Json<'a>,
    pub success: Json<'a>,
    pub changes: Json<'a>,
    pub status: Json<'a>,
    pub exit_code: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RolloutItem<'a> {
    pub r#type: Json<'a>,
    pub id: Json<'a>,
    pub status: Json<'a>,
    pub content: Json<'a>,
    pub command: Json<'a>,
    pub exit_code: Json<'a>,
    pub changes: Json<'a>,
    pub tool: Json<'a>,
    pub kind: Json<'a>,
    pub agent_thread_id: Json<'a>,
    pub agent_path: Json<'a>,
    pub receiver_thread_ids: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawUsage {
    input_tokens: u64,
    output_tokens: u64,
    cached_input_tokens: u64,
    cache_write_input_tokens: u64,
}

/// The tokens in a record of `usage`, with those of the cache counted apart.
pub fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let RawUsage {
        input_tokens: input,
        output_tokens: output,
        cached_input_tokens: cache_read,
        cache_write_input_tokens: cache_write,
    } = usage.parse()?;
    Some(Tokens { input, output, cache_read, cache_write }.less_cache())
}
