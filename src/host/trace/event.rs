//! The event that the flags of `trace emit` describe.
//!
//! It requires and records the same flags as the `subagent-trace` script does for that kind of event.

use serde_json::{Value, json};

use super::failure::{TraceError, TraceResult};
use super::flags::TraceFlags;
use super::kind::{TraceEnding, TraceEventKind};

pub struct TraceEvent<'a> {
    pub kind: TraceEventKind,
    pub id: &'a str,
    pub ending: Option<TraceEnding>,
    flags: &'a TraceFlags<'a>,
}

impl<'a> TraceEvent<'a> {
    /// The event of `kind` in `flags`. It fails if one that this kind requires is missing.
    pub fn new(kind: TraceEventKind, flags: &'a TraceFlags<'a>) -> TraceResult<Self> {
        let required = |name: &str| {
            flags.get(name).ok_or_else(|| {
                let code = format!("missing_{}", name.replace('-', "_"));
                TraceError::new(&code, format!("--{name} is required for {}", kind.name()))
            })
        };
        let id = required("subagent-id")?;
        let ending = match kind {
            TraceEventKind::Spawned => {
                required("subagent-role")?;
                None
            }
            TraceEventKind::Progress => None,
            TraceEventKind::Cancelled => {
                required("reason")?;
                Some(TraceEnding::Cancelled)
            }
            TraceEventKind::Completed => match TraceEnding::named(required("status")?) {
                None | Some(TraceEnding::Cancelled) => {
                    return Err(TraceError::new("invalid_status", "--status is success, partial or failed"));
                }
                ending => ending,
            },
        };
        Ok(Self { kind, id, ending, flags })
    }

    /// A flag's value, if this kind of event records that flag.
    pub fn text(&self, flag: &str) -> Option<&'a str> {
        if self.kind.flags().contains(&flag) { self.flags.get(flag) } else { None }
    }

    /// A flag's value as a JSON number, or null. A whole number has no fraction, as in JavaScript.
    pub fn number(&self, flag: &str) -> Value {
        let number = self.text(flag).and_then(|text| text.trim().trim_end_matches('%').parse::<f64>().ok());
        match number {
            Some(number) if number == number as i64 as f64 => json!(number as i64),
            number => json!(number),
        }
    }

    /// The paths in `--output-artifact-refs`.
    pub fn artifacts(&self) -> Vec<&'a str> {
        let paths = self.text("output-artifact-refs").unwrap_or_default().split(',');
        paths.map(str::trim).filter(|path| !path.is_empty()).collect()
    }

    /// The event as the reply and the run file hold it.
    pub fn json(&self, run: &str, at: &str) -> Value {
        let mut event = json!({"type": self.kind.name(), "at": at});
        if self.kind == TraceEventKind::Spawned {
            event["parent_run_id"] = run.into();
        }
        event["subagent_id"] = self.id.into();
        for &flag in self.kind.flags() {
            let Some(text) = self.text(flag) else { continue };
            event[flag.replace('-', "_")] = match flag {
                "tool-failures-count" => self.number(flag),
                "output-artifact-refs" => json!(self.artifacts()),
                _ => text.into(),
            };
        }
        event
    }
}
