//! The errors of `trace`. Each has a code that callers of the `subagent-trace` script may match, so a code must not
//! change.

use crate::base::error::Error;

/// A failure with one of the script's codes, or with one of famfile's in the same style.
#[derive(Debug)]
pub struct TraceError {
    pub code: String,
    pub message: String,
}

pub type TraceResult<T> = Result<T, TraceError>;

impl TraceError {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

impl From<Error> for TraceError {
    fn from(error: Error) -> Self {
        Self::new(&error.kind().code().replace('-', "_"), error.to_string())
    }
}
