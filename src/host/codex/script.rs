//! Finds the shell commands in a script of Codex's code mode, where the model calls its tools from JavaScript.
//!
//! An older transcript has no other record of them. The script is only searched, never run.

use crate::host::transcript::{CallOutcome, ToolWork, TranscriptEntry};

/// The calls by which a script runs a command, each with the argument that holds it.
const SHELL_CALLS: [(&str, &str); 2] = [("exec_command(", "cmd"), ("shell_command(", "command")];

/// Each command that `script` gives as a plain string, in order. One that it builds as it runs cannot be known.
pub fn commands(script: &str) -> Vec<String> {
    let command = |call: &str| {
        let (arguments, key) =
            SHELL_CALLS.iter().find_map(|(name, key)| Some((call.strip_prefix(name)?, key)))?;
        let (_, after_key) = arguments.split_once(key)?;
        string_at(after_key.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start())
    };
    let calls = script.match_indices("tools.").map(|(at, prefix)| &script[at + prefix.len()..]);
    calls.filter_map(command).collect()
}

/// The value of the JavaScript string with which `code` begins.
fn string_at(code: &str) -> Option<String> {
    let mut characters = code.chars();
    let quote = characters.next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let mut value = String::new();
    loop {
        match characters.next()? {
            '\\' => value.push(match characters.next()? {
                'n' => '\n',
                't' => '\t',
                other => other,
            }),
            character if character == quote => return Some(value),
            character => value.push(character),
        }
    }
}

/// The calls that the script of the call `id` has made, given its `commands` and its `output` as JSON.
pub fn calls(id: &str, commands: Vec<String>, output: &str) -> Vec<TranscriptEntry> {
    if commands.is_empty() {
        return vec![TranscriptEntry::Call {
            id: id.to_owned(),
            tool: "exec".to_owned(),
            work: ToolWork::Other(None),
        }];
    }
    let markers = [r#"exit_code\":"#, "Exit code: "];
    let marker = markers.into_iter().find(|marker| output.contains(marker)).unwrap_or(markers[0]);
    let mut failures = output.split(marker).skip(1).map(|code| !code.trim_start().starts_with(['0', 'n']));
    let mut entries = Vec::new();
    for (number, command) in commands.into_iter().enumerate() {
        let id = format!("{id} {number}");
        entries.push(TranscriptEntry::Call {
            id: id.clone(),
            tool: "shell".to_owned(),
            work: ToolWork::Command(command),
        });
        entries.extend(
            failures
                .next()
                .map(|failed| TranscriptEntry::Result { id, outcome: CallOutcome::of_run(failed) }),
        );
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_in_any_quotes_and_one_that_is_computed_is_left_out() {
        let script = r#"await tools.exec_command({cmd: "echo \"a\""}); tools.exec_command({cmd}); tools.shell_command({"command":`make`})"#;
        assert_eq!(commands(script), [r#"echo "a""#, "make"]);
    }
}
