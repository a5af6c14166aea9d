//! Warnings: what a caller should know although its command succeeded.
//!
//! They are plain data. `wording` turns each into a sentence, so that every front says the same.

use std::path::PathBuf;

use super::inputs::InputProblem;
use crate::base::advice::{Advice, CallStyle};
use crate::base::error::Error;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

#[derive(Debug, Clone)]
pub enum Warning {
    // Of rows
    StillOpen {
        under: Id,
        open: Vec<Id>,
    },
    /// A repeated `spawn` or `plan` found its row further on.
    MovedOn {
        id: Id,
        state: State,
    },
    SameBrief {
        twin: Id,
        is_open: bool,
    },
    /// A new row owns just what an accepted one did.
    SameClaims {
        accepted: Id,
        brief: String,
    },
    InSummary(Id),
    ClaimTaken {
        id: Id,
        holder: Id,
        path: String,
    },
    InputChanged {
        id: Id,
        problem: InputProblem,
    },
    StartedEarly(String),
    /// A host reported an ending that could be any of these rows'. The advice closes one of them.
    UnknownEnding {
        candidates: Vec<Id>,
        advice: Advice,
    },
    Artifact {
        of: Option<Id>,
        problem: String,
    },
    OnlyInHistory(Id),
    /// The child that was asked for is in another family than the one in use.
    FoundElsewhere {
        family: String,
        advice: Advice,
    },
    ResultFromHistory(Id),
    /// An accepted row's brief was changed after these rows had started on its result.
    BuiltOnOldBrief {
        id: Id,
        built: Vec<Id>,
    },
    /// Two rows hold claims that overlap. Each is given with its claim.
    OverlappingClaims([(Id, String); 2]),

    // Of the family
    Doubt {
        file: String,
        line: usize,
        message: String,
        remedy: Advice,
    },
    /// The advice lists all the doubts.
    MoreDoubts {
        number: usize,
        advice: Advice,
    },
    SharedId {
        id: Id,
        archive_line: usize,
    },
    /// A batch with `init --new` was taken for a repeat of the one that began this job.
    SameJob,
    /// The file has no summary, and yet an archive of this name beside it has rows that count as its own.
    UnlinkedArchive {
        name: String,
        rows: usize,
    },
    FamilyAbove(PathBuf),
    NotAFamily(PathBuf),
    NotSearched(String),
    /// These families have doubts, so a sum over their rows may lack some children.
    MayLackChildren(Vec<String>),
    InFile(PathBuf, Box<Self>),

    // Of saving
    Failed(SideTask, Error),
    WasUtf16,

    // Of merging
    MergedByLine,
    NotMerged(Error),
    KeptOpen(Vec<Id>),

    // Of listing
    /// How many folded rows a list lacks, because their archive is missing.
    Unlisted(usize),
}

/// Something that a write does on the side, and that can fail by itself.
#[derive(Debug, Clone, Copy)]
pub enum SideTask {
    Fold,
    /// Taking the rows that came back out of the archive.
    Unfold,
    Fix(&'static str),
    Ignore,
    SaveAtOnce,
    ApplyQueue,
    /// The error itself says what was being done.
    Other,
}

impl Warning {
    /// The same warning, with any command that it suggests in `call_style`.
    #[must_use]
    pub fn with_call_style(self, call_style: &CallStyle) -> Self {
        match self {
            Self::UnknownEnding { candidates, advice } => {
                Self::UnknownEnding { candidates, advice: advice.with_call_style(call_style) }
            }
            Self::Failed(task, error) => Self::Failed(task, error.with_call_style(call_style)),
            other => other,
        }
    }
}

impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::Failed(SideTask::Other, error)
    }
}
