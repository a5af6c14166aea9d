//! Serialisers for use with `#[serde(serialize_with)]` in reports, and the JSON form of an error.
//!
//! Programs read this output, so its form must not change.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::error::Error;

/// A value as the text that it displays.
pub fn text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

pub fn optional_text<S: Serializer>(value: &Option<impl Display>, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(ToString::to_string).serialize(serializer)
}

/// A duration as its whole seconds.
pub fn seconds<S: Serializer>(duration: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    duration.map(|duration| duration.as_secs()).serialize(serializer)
}

/// A path as text. Bytes that are not UTF-8 are replaced, so that such a path does not make the whole report fail.
pub fn path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub fn paths<S: Serializer>(paths: &[impl AsRef<Path>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.as_ref().to_string_lossy()))
}

/// An error, for a program to branch on.
#[derive(Debug, Clone, Serialize)]
pub struct JsonError {
    pub code: &'static str,
    pub message: String,
}

impl From<&Error> for JsonError {
    fn from(error: &Error) -> Self {
        Self { code: error.kind().code(), message: error.to_string() }
    }
}

/// The whole JSON output of a command that has failed.
#[derive(Debug, Serialize)]
pub struct ErrorReport {
    pub error: JsonError,
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        Self { error: error.into() }
    }
}
