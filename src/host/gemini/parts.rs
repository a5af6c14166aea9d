//! The parts of a message, which Gemini CLI and its fork Qwen Code write alike.
//!
//! A part is text, a tool call or a tool's result. The model's thoughts are never taken for its words.

use serde::Deserialize;

use crate::host::transcript::json::{Arguments, Json};
use crate::host::transcript::{CallOutcome, TranscriptEntry};

const SHELLS: &[&str] = &["run_shell_command"];
const EDITORS: &[&str] = &["write_file", "replace", "edit", "notebook_edit"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct GeminiPart<'a> {
    text: Json<'a>,
    thought: Json<'a>,
    function_call: Option<Function<'a>>,
    function_response: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    id: Json<'a>,
    name: Json<'a>,
    args: Json<'a>,
    response: ToolOutput<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolOutput<'a> {
    output: Json<'a>,
    error: Json<'a>,
}

/// The entry for the call `id` of the tool `name`.
pub fn call(id: Json<'_>, name: Json<'_>, arguments: Json<'_>) -> TranscriptEntry {
    let work = arguments.parse::<Arguments<'_>>().unwrap_or_default().work(name.word(), SHELLS, EDITORS);
    TranscriptEntry::Call { id: id.word().to_owned(), tool: name.word().to_owned(), work }
}

/// The id and the arguments of each call of `tool` among `parts`.
pub fn calls_of<'a>(tool: &str, parts: &[GeminiPart<'a>]) -> Vec<(&'a str, Json<'a>)> {
    let calls = parts.iter().filter_map(|part| part.function_call.as_ref());
    calls.filter(|call| call.name.word() == tool).map(|call| (call.id.word(), call.args)).collect()
}

/// What the parts say, apart from the model's thoughts.
pub fn text(parts: &[GeminiPart<'_>]) -> String {
    parts.iter().filter(|part| !part.thought.is_true()).filter_map(|part| part.text.text()).collect()
}

/// The calls and the results among `parts`.
pub fn calls(parts: &[GeminiPart<'_>]) -> Vec<TranscriptEntry> {
    let result = |function: &Function<'_>| {
        // A command that fails, or that times out, is no error of its tool's.
        let output = function.response.output.0;
        let has_bad_code = output
            .rsplit_once("Exit Code: ")
            .is_some_and(|(_, code)| code.starts_with(|c| matches!(c, '1'..='9')));
        let has_timed_out = output.contains("Command was automatically cancelled")
            || output.starts_with("\"Command timed out");
        let is_command = SHELLS.contains(&function.name.word());
        let error = function.response.error;
        let outcome = if error.exists() {
            CallOutcome::of_error(error.0)
        } else {
            CallOutcome::of_run(is_command && (has_bad_code || has_timed_out))
        };
        TranscriptEntry::Result { id: function.id.word().to_owned(), outcome }
    };
    let entry = |part: &GeminiPart<'_>| {
        let called =
            part.function_call.as_ref().map(|function| call(function.id, function.name, function.args));
        called.or(part.function_response.as_ref().map(result))
    };
    parts.iter().filter_map(entry).collect()
}
