//! Times, costs and events in words.

use std::time::Duration;

use serde_json::Value;

use crate::base::text::{count, one_line, shorten};
use crate::family::event::Event;
use crate::family::note::Usage;

/// An age in its largest unit.
pub fn short_age(age: Duration) -> String {
    let seconds = age.as_secs();
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        3600..172_800 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86_400),
    }
}

/// A duration in its two largest units.
pub fn long_duration(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (large, small) = match seconds {
        0 => return "under 1s".to_owned(),
        1..60 => return format!("{seconds}s"),
        60..3600 => ((seconds / 60, 'm'), (seconds % 60, 's')),
        3600..86_400 => ((seconds / 3600, 'h'), (seconds % 3600 / 60, 'm')),
        _ => ((seconds / 86_400, 'd'), (seconds % 86_400 / 3600, 'h')),
    };
    match (large, small) {
        ((number, unit), (0, _)) => format!("{number}{unit}"),
        ((number, unit), (rest, rest_unit)) => format!("{number}{unit} {rest}{rest_unit}"),
    }
}

/// The figures that the host gave, if there are any.
pub fn usage_line(usage: &Usage) -> Option<String> {
    let counted = |number: Option<u64>, noun: &str| Some(count(usize::try_from(number?).ok()?, noun));
    let parts = [
        counted(usage.tokens, "token"),
        usage.duration_ms.map(|ms| humantime::format_duration(Duration::from_millis(ms)).to_string()),
        counted(usage.tool_calls, "tool call"),
        usage.model.as_deref().map(one_line),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
}

/// One event of a child's history, with its time, its move and its details.
pub fn event_line(event: &Event) -> String {
    let words = |value: &Value| shorten(value.as_str().unwrap_or_default(), 100);
    let mut line = match event.from {
        Some(from) if from != event.to => format!("{} {} ({from} → {})", event.at, event.action, event.to),
        _ => format!("{} {} ({})", event.at, event.action, event.to),
    };
    for (name, number) in [("attempt", event.attempt), ("epoch", event.epoch)] {
        if number > 1 {
            line += &format!(", {name} {number}");
        }
    }
    let text = event.details.get("text");
    if let Some(text) = text {
        line += &format!(": {}", words(text));
    }
    for (name, value) in &event.details {
        // The `replaced…` details repeat earlier text, so only `show --json` gives them.
        if !name.starts_with("replaced") && Some(value) != text && value.is_string() {
            line += &format!("; {name} {}", words(value));
        }
    }
    line
}
