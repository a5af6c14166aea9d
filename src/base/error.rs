//! The library's one error type.
//!
//! An error says where, why and what to do next. Programs branch on its kind, whose code is part of the JSON output and so
//! must not change.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use strum::IntoStaticStr;

use super::advice::{Advice, CallStyle};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause of an [`Error`], for a program to branch on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The id belongs to another child.
    IdTaken,
    /// The family's state forbids the change.
    Refused,
    /// An argument makes no sense.
    Usage,
    /// No row has this id.
    UnknownId,
    /// The family file does not exist.
    MissingFile,
    /// Several families could be meant.
    AmbiguousFamily,
    /// The file shows no sign of being a family.
    ForeignFile,
    /// The file's bytes are malformed.
    NotUtf8,
    /// Part of the file is not understood, and the change depends on it.
    Doubt,
    /// A size, depth or length is past its limit.
    Limit,
    /// Another writer kept the file for too long.
    LockTimeout,
    /// The edited text would not have read back as intended, so it was not saved.
    Unverified,
    /// The file system refused.
    Io,
}

impl ErrorKind {
    /// The name that stands in JSON as the error's `code`.
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Whether the request was understood and the answer is no, as opposed to a failure to carry it out.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::IdTaken | Self::Refused)
    }
}

/// Why something could not be done. It displays as `file:line: cause; next step`.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Box<Advice>>,
    path: Option<PathBuf>,
    line: Option<usize>,
    /// Which of a transaction's ops failed, counted from 0.
    op: Option<usize>,
}

impl Error {
    /// An error with a cause and no place.
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, path: None, line: None, op: None }
    }

    /// Adds what to do next.
    #[must_use]
    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        self.advise(Advice::words(hint))
    }

    /// Adds what to do next, where that mentions a command.
    pub(crate) fn advise(mut self, advice: Advice) -> Self {
        self.hint = Some(Box::new(advice));
        self
    }

    /// Sets how the commands in the hint are written.
    pub(crate) fn with_call_style(mut self, call_style: &CallStyle) -> Self {
        self.hint = self.hint.map(|hint| Box::new(hint.with_call_style(call_style)));
        self
    }

    /// Names the file, unless the error already names one.
    #[must_use]
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    pub(crate) fn in_op(mut self, op: usize) -> Self {
        self.op = Some(op);
        self
    }

    pub(crate) fn op(&self) -> Option<usize> {
        self.op
    }

    /// The same error with `place` in front of its text, as in `line 3: subagents.md: cause`.
    pub(crate) fn within(mut self, place: &str) -> Self {
        let hint = self.hint.take();
        Self { hint, ..Self::new(self.kind, format!("{place}: {self}")) }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// The error for a failure to do `action`, such as "read the file", at `path`. Its hint depends on the `cause`.
    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                "free some space and run the command again"
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check the permissions of the file and its folder"
            }
            _ => "check the path and run the command again",
        };
        Self::new(ErrorKind::Io, format!("cannot {action}: {cause}")).in_file(path).hint(hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        self.hint.as_ref().map_or(Ok(()), |hint| write!(f, "; {hint}"))
    }
}

impl std::error::Error for Error {}
