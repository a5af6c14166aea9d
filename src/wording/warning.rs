//! The words of each warning, which are the same in the terminal, in JSON and over MCP.

use std::fmt;

use crate::base::text::{count, shorten, some_of};
use crate::family::warning::{SideTask, Warning};

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const TWICE: &str = "is this the same work twice?";
        match self {
            Self::StillOpen { under, open } => write!(f, "still open under {under}: {}", some_of(open)),
            Self::MovedOn { id, state } => write!(f, "{id} is {state} by now"),
            Self::SameBrief { twin, is_open } => {
                write!(
                    f,
                    "{twin} is {} with the same brief; {TWICE}",
                    if *is_open { "open" } else { "accepted" }
                )
            }
            Self::SameClaims { accepted, brief } => {
                write!(f, "{accepted} owned the same paths and is accepted ({}); {TWICE}", shorten(brief, 60))
            }
            Self::InSummary(id) => write!(f, "the summary of completed work mentions {id}; {TWICE}"),
            Self::ClaimTaken { id, holder, path } => {
                write!(f, "{id} no longer owns anything, since {holder} now holds {path}")
            }
            Self::InputChanged { id, problem } => write!(f, "{id}: {problem}"),
            Self::StartedEarly(why) => write!(f, "a sub-agent was started too early: {why}"),
            Self::UnknownEnding { candidates, advice } => {
                write!(
                    f,
                    "a sub-agent has ended, but {} are open with its task; close the right one with {advice}",
                    some_of(candidates)
                )
            }
            Self::Artifact { of: Some(id), problem } => write!(f, "{id}: the artifact {problem}"),
            Self::Artifact { of: None, problem } => write!(f, "the artifact {problem}"),
            Self::FoundElsewhere { family, advice } => {
                write!(f, "this child is in {family}, where {advice} names it")
            }
            Self::BuiltOnOldBrief { id, built } => {
                write!(
                    f,
                    "{id} was accepted for its old brief, and these were built on it: {}",
                    some_of(built)
                )
            }
            Self::OverlappingClaims([(id, path), (other, held)]) => {
                write!(f, "{id} claims {path}, which overlaps {held}, which {other} holds")
            }
            Self::OnlyInHistory(id) => {
                write!(
                    f,
                    "{id} has left the family file and its archive, so this is the row as it was last recorded"
                )
            }
            Self::ResultFromHistory(id) => {
                write!(f, "{id} is open in the file, so this result is from the history")
            }
            Self::Doubt { file, line, message, remedy } => write!(f, "{file}:{line}: {message}; {remedy}"),
            Self::MoreDoubts { number, advice } => {
                write!(f, "and {}; {advice} lists them all", count(*number, "more doubt"))
            }
            Self::SharedId { id, archive_line } => {
                write!(f, "two children have the id `{id}`; one is on line {archive_line} of the archive")
            }
            Self::SameJob => f.write_str(
                "this job has that title and those rows already, so nothing was filed; to do the work again, give another title",
            ),
            Self::UnlinkedArchive { name, rows } => write!(
                f,
                "this file does not link to {name}, whose {} it counts as its own; if they are an earlier job's, \
                 move that archive and its history away, and if not, a fold links it",
                count(*rows, "row")
            ),
            Self::FamilyAbove(path) => {
                write!(f, "this starts a new family, though there is one above it: {}", path.display())
            }
            Self::NotAFamily(path) => write!(f, "{}: skipped, since it is not a family file", path.display()),
            Self::NotSearched(why) => write!(f, "not searched: {why}"),
            Self::MayLackChildren(families) => {
                write!(
                    f,
                    "the sums may lack children of {}; `famfile check --all` says why",
                    some_of(families)
                )
            }
            Self::InFile(path, warning) => write!(f, "{}: {warning}", path.display()),
            Self::Failed(SideTask::Fold, error) => write!(f, "the file was not folded: {error}"),
            Self::Failed(SideTask::Unfold, error) => {
                write!(f, "the archive may keep a copy of the rows that came back: {error}")
            }
            Self::Failed(SideTask::Fix(rule), error) => write!(f, "{rule} was not fixed: {error}"),
            Self::Failed(SideTask::Ignore, error) => {
                write!(f, "git does not ignore the private files beside the family: {error}")
            }
            Self::Failed(SideTask::SaveAtOnce, error) => {
                write!(f, "this is queued for the next write: {error}")
            }
            Self::Failed(SideTask::ApplyQueue, error) => write!(f, "a host's report stays queued: {error}"),
            Self::Failed(SideTask::Other, error) => write!(f, "{error}"),
            Self::WasUtf16 => f.write_str("the file was UTF-16 and is now saved as UTF-8"),
            Self::MergedByLine => {
                f.write_str("merged line by line, since the rows could not be merged with certainty")
            }
            Self::NotMerged(error) => {
                write!(f, "both sides are kept whole, since they could not be merged: {error}")
            }
            Self::KeptOpen(ids) => write!(
                f,
                "kept open, though one side no longer has the row: {}; if that side folded it, its result is in the archive",
                some_of(ids)
            ),
            Self::Unlisted(number) => write!(
                f,
                "this list is incomplete: the archive of {} is missing",
                count(*number, "folded row")
            ),
        }
    }
}

impl serde::Serialize for Warning {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
