//! Parses the flags of `trace` as the `subagent-trace` script does, and not as clap would.
//!
//! The word after a flag is its value, the first of a repeated flag wins, and an unknown flag is ignored.

use super::kind::TraceEventKind;

/// The script's flags that take a value, besides those that events record.
const GENERAL: [&str; 5] = ["gate", "event", "parent-run-id", "run-id", "subagent-id"];

/// The flags that famfile adds, and that take a value.
const ADDED: [&str; 4] = ["parent-subagent-id", "lang", "file", "thread"];

fn is_of_script(name: &str) -> bool {
    let is_recorded = TraceEventKind::ALL.iter().any(|kind| kind.flags().contains(&name));
    GENERAL.contains(&name) || (is_recorded && !ADDED.contains(&name))
}

pub struct TraceFlags<'a>(Vec<Flag<'a>>);

struct Flag<'a> {
    name: &'a str,
    value: Option<&'a str>,
}

impl<'a> TraceFlags<'a> {
    /// Reads `--name value`, `--name=value` and a bare `--name`.
    pub fn parse(words: &'a [String]) -> Self {
        let mut flags = Vec::new();
        let mut is_value = false;
        for (at, word) in words.iter().enumerate() {
            let name = word.strip_prefix("--");
            // The script finds its own flags wherever they stand, even as another flag's value. What famfile adds
            // is plain text there, as it is to the script.
            let Some(name) = name.filter(|name| !is_value || is_of_script(name)) else {
                is_value = false;
                continue;
            };
            flags.push(match name.split_once('=') {
                Some((name, value)) => Flag { name, value: Some(value) },
                None => Flag { name, value: words.get(at + 1).map(String::as_str) },
            });
            is_value = is_of_script(name) || ADDED.contains(&name);
        }
        Self(flags)
    }

    /// The flag's value, unless it is empty.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.first(name)?.value.filter(|value| !value.is_empty())
    }

    /// Whether a flag that needs no value is given.
    pub fn is_set(&self, name: &str) -> bool {
        self.first(name).is_some_and(|flag| flag.value != Some("false"))
    }

    fn first(&self, name: &str) -> Option<&Flag<'a>> {
        self.0.iter().find(|flag| flag.name == name)
    }
}
