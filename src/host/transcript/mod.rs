//! The one reader of transcripts. A host's `Dialect` turns each line into plain entries, and all else is written against those.
//!
//! A transcript is the host's, undocumented and untrusted. It is only ever read, a line at a time, and a line that is not
//! recognised is counted, never taken for "did nothing".

mod call_outcome;
mod checkout;
pub mod copies;
pub mod json;
pub mod lines;
pub mod reader;
mod recent;
pub mod search;
pub mod spawn;
pub mod work_log;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::call_outcome::CallOutcome;
use self::lines::Extent;
use self::reader::TranscriptLogs;
use self::search::{ChildSource, Session, SessionSearch};
use self::spawn::SpawnCall;
use super::setup::InstallSite;
use crate::base::error::Result;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo};
use crate::family::receipt::Tokens;
use crate::markdown::read::timestamp::Timestamp;

/// What famfile needs to know of a host's transcripts.
pub trait Transcripts: Sync {
    /// A reader of lines for the transcript that lies in `files`, in that order.
    fn dialect(&self, files: &[PathBuf]) -> Box<dyn Dialect>;

    /// The words that stand before a conversation's id in the command that resumes it.
    fn resume_command(&self) -> &'static str;

    /// Whether the root and all of its descendants share one file, in which each line names its owner.
    fn is_shared(&self) -> bool {
        false
    }

    /// The worktree in which the child of the transcript at `path` worked, if the host says so.
    fn worktree(&self, _path: &Path) -> Option<String> {
        None
    }

    /// A parent's line can tell of a child only if it has one of these words, so other lines need not be parsed.
    /// With none, every line is.
    fn signs_of_children(&self) -> &'static [&'static str] {
        &[]
    }

    /// Adds the host's past sessions, of all projects, to `search`.
    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch);

    /// The children that have files of their own among the session's. The host's own helpers are left out.
    fn children(&self, _session: &Session) -> Vec<ChildSource> {
        Vec::new()
    }

    /// Reads the conversation `root` from the host's database at `path`. It gives the logs of the root and of its children,
    /// and the children themselves. Only a host that sets [`Session::database`] is asked.
    fn read_database(&self, _root: &str, _path: &Path) -> Result<(TranscriptLogs, Vec<ChildSource>)> {
        Ok(Default::default())
    }
}

/// Turns the lines of one transcript into entries. It is given the lines in order, and may remember earlier ones.
pub trait Dialect: Resumable {
    /// What a line says. `None` if it is not recognised; a line that is known and of no concern has no entries.
    fn read(&mut self, line: &str) -> Option<TranscriptLine>;

    /// Whether a call about a child has no result yet. That result may lack all [`Transcripts::signs_of_children`].
    fn awaits_result(&self) -> bool {
        false
    }

    /// Whether it had to read another transcript, so that even a short one is worth a bookmark.
    fn has_read_source(&self) -> bool {
        false
    }
}

/// Lets a dialect's memory be saved in a bookmark, so that a later process can go on where this one stopped.
pub trait Resumable {
    fn save(&self) -> Value;

    /// Takes on the memory that `save` gave. It returns false, and changes nothing, if `saved` is not of that form.
    fn restore(&mut self, saved: Value) -> bool;
}

impl<T: Serialize + DeserializeOwned> Resumable for T {
    fn save(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    fn restore(&mut self, saved: Value) -> bool {
        serde_json::from_value(saved).map(|restored| *self = restored).is_ok()
    }
}

/// What one line of a transcript says.
#[derive(Debug, Default)]
pub struct TranscriptLine {
    pub at: Option<Timestamp>,
    /// The child whose line it is, in a shared transcript.
    pub owner: Option<String>,
    /// The working directory.
    pub folder: Option<String>,
    pub entries: Vec<TranscriptEntry>,
}

/// One thing that a line says. The *owner* is the agent whose transcript it is.
#[derive(Debug)]
pub enum TranscriptEntry {
    /// What the owner was asked. After an answer, it begins another turn.
    Prompt(String),
    /// A turn begins, in a host that says so apart from the prompt. It has the host's id of the turn.
    Turn(Option<String>),
    /// What the owner said. The last words of a turn are its answer.
    Words(String),
    /// The owner's report, which its parting words do not replace.
    Report(String),
    /// A call may be told of again, with the same id, as more becomes known of it.
    Call {
        id: String,
        tool: String,
        work: ToolWork,
    },
    /// The first result of a call stands.
    Result {
        id: String,
        outcome: CallOutcome,
    },
    /// The last usage of a `reply` replaces any earlier one.
    Usage {
        reply: Option<String>,
        tokens: Tokens,
        model: Option<String>,
    },
    Ending(TurnEnding),
    /// Until the next turn, calls and tokens are counted, but nothing changes how this turn ended.
    WindDown,
    /// Everything so far was a copy of another transcript's lines.
    EndOfCopies,
    Title(ConversationTitle),
    /// The owner has made a call that starts a child.
    Spawn(SpawnCall),
    /// The host says which child the call has started.
    Started {
        call: String,
        child: ChildInfo,
    },
    /// The call has returned an error. If it had started a child, `activity` is how that ended.
    SpawnError {
        call: String,
        activity: Activity,
    },
    /// An update that the owner got about one of its children.
    ChildUpdate(ChildActivity),
    /// A line of a child's that lies in its parent's transcript and does not say which child's it is.
    UnattributedLine,
}

impl TranscriptEntry {
    /// Whether it tells of the owner's own work, and not of its children or of the conversation.
    fn is_own_work(&self) -> bool {
        !matches!(
            self,
            Self::EndOfCopies
                | Self::Title(_)
                | Self::Spawn(_)
                | Self::Started { .. }
                | Self::SpawnError { .. }
                | Self::ChildUpdate(_)
                | Self::UnattributedLine
        )
    }
}

/// The host's name for a conversation. Of several, the greatest source counts, and then the latest.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ConversationTitle {
    pub source: TitleSource,
    pub text: String,
}

/// Who made a title, from the least trusted to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TitleSource {
    Summary,
    Generated,
    User,
}

/// What a tool call does.
#[derive(Debug, Clone)]
pub enum ToolWork {
    Command(String),
    /// It changes these files, if it succeeds.
    Edit(Vec<String>),
    /// With the argument that says most about it.
    Other(Option<String>),
}

/// How a turn ended, by the owner's own transcript.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum TurnEnding {
    /// With the answer, if that is more than the last words.
    Answered(Option<String>),
    /// The host says that the turn is over and has no answer.
    Unanswered,
    Failed(String),
    /// The user, or else its parent, has interrupted it.
    Stopped,
    /// It was stopped, or else its host exited. Only its parent's transcript tells which.
    Aborted,
}

/// Calls `find` with each of the first lines of the transcript at `path`, and gives its first result that is not
/// `None`.
pub fn find_in_head<T>(
    host: &dyn Transcripts,
    path: &Path,
    mut find: impl FnMut(TranscriptLine) -> Option<T>,
) -> std::io::Result<Option<T>> {
    const LINES: usize = 200;
    // With no files, the dialect does not look for the source of a fork, which would cost far more than these lines.
    let mut dialect = host.dialect(&[]);
    let mut found = None;
    let mut seen = 0;
    lines::for_each(path, Extent::WHOLE, |line| {
        found = dialect.read(line).and_then(&mut find);
        seen += 1;
        found.is_none() && seen < LINES
    })?;
    Ok(found)
}

/// Sets the folder and the time at which `session` began, from the first of its files that says.
pub fn find_beginning(host: &dyn Transcripts, session: &mut Session) {
    let beginning = |file: &PathBuf| find_in_head(host, file, |line| Some((line.folder?, line.at))).ok()?;
    if let Some((folder, at)) = session.roots.iter().chain(&session.others).find_map(beginning) {
        session.folder = Some(folder.into());
        session.began = at;
    }
}

impl TranscriptLine {
    /// The prompt among its entries.
    pub fn into_prompt(self) -> Option<String> {
        self.entries.into_iter().find_map(|entry| match entry {
            TranscriptEntry::Prompt(prompt) => Some(prompt),
            _ => None,
        })
    }
}

/// Calls `visit` with each recognised line among the last few of the file at `path`.
pub fn for_each_in_tail(host: &dyn Transcripts, path: &Path, mut visit: impl FnMut(TranscriptLine)) {
    const BYTES: u64 = 64 << 10;
    let mut dialect = host.dialect(&[]);
    let _ = lines::for_each(path, Extent { last_bytes: BYTES, words: &[] }, |line| {
        dialect.read(line).into_iter().for_each(&mut visit);
        true
    });
}

/// When a line was last added to the transcript at `path`.
///
/// Hosts and backups touch old files, so the file's own time is used only if its last lines have none.
pub fn last_written(host: &dyn Transcripts, path: &Path) -> Option<Timestamp> {
    let mut latest = None;
    for_each_in_tail(host, path, |line| latest = latest.max(line.at));
    latest.or_else(|| Timestamp::of_file(&path.metadata().ok()?))
}

/// The length of a transcript that is in `files`.
pub fn length(files: &[PathBuf]) -> u64 {
    files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}
