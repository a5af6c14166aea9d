//! How values that have no JSON form of their own stand in a report.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::error::Error;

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

/// A path need not be UTF-8, and must not make the whole report fail.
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

/// What stands in place of a report when a request fails.
#[derive(Debug, Serialize)]
pub struct ErrorReport {
    pub error: JsonError,
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        Self { error: error.into() }
    }
}
