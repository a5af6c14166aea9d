//! Doubts: anything in or about a file that could hide an open child.
//!
//! While a family has a doubt, its verdict is "cannot tell". Each doubt has a cause, which is also the name of a lint
//! rule, and says what to do about it.

use std::borrow::Cow;

use strum::IntoStaticStr;

use crate::base::advice::{Advice, Remedy};
use crate::base::error::{Error, ErrorKind};
use crate::markdown::source::Span;
use crate::markdown::syntax::line::Line;

/// The kind of a doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum DoubtCause {
    MissingTable,
    UnreadableRow,
    ConflictMarker,
    UnclosedBlock,
    DuplicateId,
    UnknownStatus,
    UnrecordedChild,
    UnknownParent,
    ParentCycle,
    /// The summary tells of rows or outcomes that the archive does not have.
    ArchiveMismatch,
    /// The history shows a row as open, and it is gone or has gone back to an earlier ending.
    VanishedRow,
    /// The host lists a child as running, and its row is closed or missing.
    StillRunning,
}

impl DoubtCause {
    /// The causes that lint reports as errors. `VanishedRow` and `StillRunning` are left out, because they come from
    /// outside the file, and the file may be correct for its own branch.
    pub const ALL: [Self; 10] = [
        Self::MissingTable,
        Self::UnreadableRow,
        Self::ConflictMarker,
        Self::UnclosedBlock,
        Self::DuplicateId,
        Self::UnknownStatus,
        Self::UnrecordedChild,
        Self::UnknownParent,
        Self::ParentCycle,
        Self::ArchiveMismatch,
    ];

    /// The name of the lint rule that reports it.
    pub const fn rule(self) -> &'static str {
        self.into_str()
    }

    /// The usual advice for a doubt of this kind.
    pub const fn remedy(self) -> Remedy {
        let words = match self {
            Self::MissingTable => "add the header `| id | spawned_at | brief | status | result_summary |`",
            Self::UnreadableRow => {
                "give each child one line in a family table, and write a pipe in text as `\\|`"
            }
            Self::ConflictMarker => "resolve the merge and delete the markers",
            Self::UnclosedBlock => "close it where it should end",
            Self::DuplicateId => "rename one of the rows, or delete the one that is out of date",
            Self::UnknownStatus => "write open, closed or closed-failed",
            Self::UnrecordedChild => return Remedy::run("record it with ", "spawn", "ID BRIEF"),
            Self::UnknownParent => "correct the parent's id, or add its row",
            Self::ParentCycle => "move one of these rows to the top-level table",
            Self::ArchiveMismatch => {
                "commit or restore the archive that goes with the file, or correct the summary by hand"
            }
            Self::VanishedRow => "close or cancel it, which puts its row back",
            Self::StillRunning => "stop it in the host, or wait for its end",
        };
        Remedy::words(words)
    }

    /// Whether it is still a doubt when an archive is read without its family file. Archived rows may have live
    /// parents and may share an id, so those two causes are not.
    pub fn holds_in_an_archive(self) -> bool {
        !matches!(self, Self::UnknownParent | Self::DuplicateId)
    }

    /// Whether the file's very structure is in question, so that no write is safe.
    pub fn stops_writes(self) -> bool {
        matches!(self, Self::ConflictMarker | Self::UnclosedBlock)
    }
}

/// Something that could hide an open child. While one stands, the verdict is "cannot tell".
#[derive(Debug, Clone)]
pub struct Doubt {
    pub(crate) cause: DoubtCause,
    pub(crate) line: usize,
    pub(crate) span: Span,
    pub(crate) message: Cow<'static, str>,
    /// Advice to give in place of the cause's usual remedy.
    pub(crate) remedy: Option<Advice>,
    pub(crate) in_archive: bool,
}

impl Doubt {
    pub(crate) fn new(cause: DoubtCause, line: Line, message: impl Into<Cow<'static, str>>) -> Self {
        Self { line: line.number, span: line.span, ..Self::of_file(cause, message) }
    }

    /// A doubt with no line of its own, which is reported at the first.
    pub(crate) fn of_file(cause: DoubtCause, message: impl Into<Cow<'static, str>>) -> Self {
        Self {
            cause,
            line: 1,
            span: Span::default(),
            message: message.into(),
            remedy: None,
            in_archive: false,
        }
    }

    pub(crate) fn with_remedy(self, remedy: &'static str) -> Self {
        self.with_advice(Advice::words(remedy))
    }

    pub(crate) fn with_advice(self, advice: Advice) -> Self {
        Self { remedy: Some(advice), ..self }
    }

    pub(crate) fn advice(&self) -> Advice {
        self.remedy.clone().unwrap_or_else(|| self.cause.remedy().into())
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the line is one of the archive and not of the family file.
    pub fn in_archive(&self) -> bool {
        self.in_archive
    }

    /// The name of the lint rule that reports it.
    pub fn rule(&self) -> &'static str {
        self.cause.rule()
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> String {
        self.advice().to_string()
    }

    /// The error for a write that this doubt prevents.
    pub(crate) fn to_error(&self) -> Error {
        let error = if self.in_archive {
            Error::new(ErrorKind::Doubt, format!("line {} of the archive: {}", self.line, self.message))
        } else {
            Error::new(ErrorKind::Doubt, self.message()).at_line(self.line)
        };
        error.advise(self.advice())
    }
}
