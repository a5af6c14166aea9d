//! The run file of the `subagent-trace` script, `.agent/runs/ID.json`: finding it, reading it and saving it.
//!
//! The script takes no lock, so a save is refused if the file has changed since it was read.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::failure::{TraceError, TraceResult};
use super::flags::TraceFlags;
use crate::base::error::Error;
use crate::base::names::{is_safe_name, plain_name};
use crate::host::json_file::{self, Object};
use crate::markdown::source::DecodedText;
use crate::store::fs::{self, save};

const FOLDER: &str = ".agent/runs";

pub struct TraceRun {
    pub id: String,
    /// With its symlinks resolved.
    pub path: PathBuf,
}

/// A run file as it was read.
pub struct RunContents {
    pub object: Object,
    text: String,
}

impl TraceRun {
    /// The run that is named, else the newest that is under way, else the newest. `code` is the failure if there is none.
    pub fn find(flags: &TraceFlags<'_>, code: &str) -> TraceResult<Self> {
        match flags.get("parent-run-id").or(flags.get("run-id")) {
            Some(id) => Self::named(id)
                .ok_or_else(|| TraceError::new(code, format!("there is no run `{id}` in {FOLDER}"))),
            None => {
                Self::newest().ok_or_else(|| TraceError::new(code, format!("there is no run in {FOLDER}")))
            }
        }
    }

    /// The run `id`, if its file exists. Any name of a file in the folder of runs will do, but a path will not.
    fn named(id: &str) -> Option<Self> {
        let name = format!("{id}.json");
        if Path::new(&name).file_name()? != name.as_str() {
            return None;
        }
        let path = fs::resolve(&Path::new(FOLDER).join(name)).ok()?;
        path.is_file().then(|| Self { id: id.to_owned(), path })
    }

    fn newest() -> Option<Self> {
        let entries = std::fs::read_dir(FOLDER).ok()?.flatten();
        let mut runs: Vec<Self> = entries
            .filter_map(|entry| Self::named(entry.file_name().to_str()?.strip_suffix(".json")?))
            .filter(|run| run.id != "index" && !run.id.ends_with(".schema"))
            .collect();
        runs.sort_by_cached_key(|run| {
            (run.path.metadata().and_then(|metadata| metadata.modified()).ok(), run.id.clone())
        });
        match runs.iter().rposition(Self::is_under_way) {
            Some(at) => Some(runs.swap_remove(at)),
            None => runs.pop(),
        }
    }

    fn is_under_way(&self) -> bool {
        let Ok(contents) = self.read() else { return false };
        matches!(contents.object.get("status").and_then(Value::as_str), Some("running" | "queued"))
    }

    /// The thread whose family holds the run's children.
    pub fn thread(&self) -> String {
        if is_safe_name(&self.id) { self.id.clone() } else { plain_name(&self.id) }
    }

    /// `error` as the failure for a run file that cannot be used.
    pub fn invalid(&self, error: Error) -> TraceError {
        TraceError::new("invalid_run_file", error.in_file(&self.path).to_string())
    }

    pub fn read(&self) -> TraceResult<RunContents> {
        let fs::FileContents { bytes, .. } = fs::read(&self.path)?
            .ok_or_else(|| TraceError::new("no_run", format!("the run `{}` has gone", self.id)))?;
        let text = DecodedText::decode(bytes).map_err(|error| self.invalid(error))?.text;
        Ok(RunContents { object: json_file::parse(&text).map_err(|error| self.invalid(error))?, text })
    }

    /// Writes `contents` back. The caller holds the lock.
    pub fn save(&self, contents: &RunContents) -> TraceResult<()> {
        let text = json_file::render(&contents.object, &contents.text);
        let is_saved = save::replace(&self.path, text.as_bytes(), || {
            self.read().is_ok_and(|now| now.text == contents.text)
        })?;
        if is_saved { Ok(()) } else { Err(save::changed_meanwhile(&self.path).into()) }
    }
}
