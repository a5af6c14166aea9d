//! Notes: what is kept about a host's child besides its row, such as its conversation, aliases, usage and answer.
//!
//! Hooks use them to match later reports to the right row and attempt. No verdict of "closed" depends on a note, so
//! losing one is safe.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Child;
use crate::base::names::{file_stem, fingerprint};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Time;

/// An answer is cut at this length.
const ANSWER_BYTES: usize = 4 << 20;

/// What is known about one child from its host.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    /// The conversation that the row belongs to.
    pub conversation: Option<String>,
    /// The name of that conversation's host. A note from before 0.4 lacks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The type of agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The child's id in its host, which for a planned row is not the row's.
    pub host_id: Option<String>,
    /// In the note that is kept under a host's id: the planned row that the child has taken, whatever its `worker` says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned_row: Option<String>,
    /// In the note that is kept under a child's second id: the row that it has under its first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_row: Option<String>,
    /// The row's `spawned_at` cell and a digest of its brief. If both differ from the row's, the note belongs to
    /// another child that had the id.
    pub row: Option<(String, String)>,
    /// Other names by which the host refers to the child.
    pub aliases: Vec<String>,
    /// Whether it runs in the background, and so goes on when its parent is stopped.
    pub outlives_parent: bool,
    /// Whether `import` added the row.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_imported: bool,
    /// The latest file of its transcript, and those before it.
    pub transcript: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_transcripts: Vec<String>,
    /// The attempt of the row at which this child took it.
    pub first_attempt: u32,
    pub attempt: Attempt,
    /// The turns and the results of earlier attempts, by which a late notice is recognised.
    pub earlier_turns: Vec<String>,
    pub earlier_results: Vec<String>,
    /// The tokens that the host reported for all earlier attempts together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_tokens: Option<u64>,
}

/// The part of a note that starts afresh with each attempt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub number: u32,
    /// False where a command began the attempt, and no host has yet put a child to work on it.
    pub has_child: bool,
    /// Whether the host has reported its end.
    pub has_ended: bool,
    /// Whether it waits for background work of its own, during which the host does not list it.
    pub is_waiting: bool,
    /// The result with which the host's report accepted the row. A later report of a failure corrects that.
    pub accepted_as: Option<String>,
    /// The host's ids for the turns that belong to this attempt.
    pub turns: Vec<String>,
    /// The place of its turn among those in the child's transcript, once that has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_number: Option<usize>,
    pub usage: Usage,
    pub answer: Option<KeptAnswer>,
}

/// Describes a child's full answer, which is saved in a file of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptAnswer {
    /// The name of its file.
    pub file: String,
    pub digest: String,
    pub bytes: usize,
    /// Its line in the table.
    pub summary: String,
    /// Whether the child sent it as its report, so that its parting words do not replace it.
    pub is_report: bool,
    /// Whether its first or last line says that the child failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub says_it_failed: bool,
}

/// The alias of a child that stays to be sent messages, and may answer one without doing any work.
pub const TEAMMATE: &str = "<a teammate>";

impl Note {
    /// The note for the present attempt of `child`, given the one that is `saved` under its id.
    pub fn of(child: Child<'_>, saved: Option<&Self>) -> Self {
        let row = (child.markdown(&Column::Spawned).to_owned(), fingerprint(&*child.brief()));
        let is_its_own = |note: &&Self| {
            note.row
                .as_ref()
                .is_none_or(|(spawned, brief)| Time::cells_match(spawned, &row.0) || *brief == row.1)
        };
        let note = saved.filter(is_its_own).cloned().unwrap_or_default();
        Self { row: Some(row), ..note }.at_attempt(child.attempt())
    }

    /// Adds `file` to the child's transcript, unless it is part of that already.
    pub fn add_transcript(&mut self, file: &str) {
        if !self.transcripts().any(|known| known == file) {
            self.earlier_transcripts.extend(self.transcript.replace(file.to_owned()));
        }
    }

    /// The files of the child's transcript, in order. They need not exist yet, or any more.
    pub fn transcripts(&self) -> impl Iterator<Item = &String> {
        self.earlier_transcripts.iter().chain(&self.transcript)
    }

    /// What the host reported of the present attempt, but with the tokens of all attempts.
    pub fn usage(&self) -> Usage {
        Usage { tokens: sum(self.earlier_tokens, self.attempt.usage.tokens), ..self.attempt.usage.clone() }
    }

    /// The note for attempt `number` of its row. If that is a new attempt, the last one's turns and result move to
    /// the lists of earlier ones.
    #[must_use]
    pub fn at_attempt(mut self, number: u32) -> Self {
        if self.attempt.number == number {
            return self;
        }
        let left = std::mem::replace(&mut self.attempt, Attempt { number, ..Attempt::default() });
        // If the note is ahead of its row, the family could not be saved, and the note's attempt never began.
        if left.number < number {
            self.earlier_tokens = sum(self.earlier_tokens, left.usage.tokens);
            self.earlier_turns.extend(left.turns);
            if let Some(answer) = left.answer {
                self.earlier_results.push(answer.summary);
            }
        }
        self
    }

    /// Shortens the lists that only serve to recognise a late report, so that a note does not grow without limit.
    #[must_use]
    pub fn bounded(mut self) -> Self {
        const LATEST: usize = 16;
        /// A child's first aliases are its names. Later ones stand for single prompts or calls.
        const NAMES: usize = 8;
        for (list, first) in [
            (&mut self.earlier_turns, 0),
            (&mut self.earlier_results, 0),
            (&mut self.attempt.turns, 0),
            (&mut self.aliases, NAMES),
        ] {
            if list.len() > first + LATEST {
                list.drain(first..list.len() - LATEST);
            }
        }
        self
    }
}

/// The sum of the figures that are known, if either is.
fn sum(one: Option<u64>, other: Option<u64>) -> Option<u64> {
    one.into_iter().chain(other).reduce(u64::saturating_add)
}

/// What an attempt cost, as far as the host said.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub tokens: Option<u64>,
    pub duration_ms: Option<u64>,
    pub tool_calls: Option<u64>,
    pub model: Option<String>,
}

impl Usage {
    /// These figures, with any that are missing taken from `older`.
    pub fn over(&self, older: &Self) -> Self {
        Self {
            tokens: self.tokens.or(older.tokens),
            duration_ms: self.duration_ms.or(older.duration_ms),
            tool_calls: self.tool_calls.or(older.tool_calls),
            model: self.model.clone().or_else(|| older.model.clone()),
        }
    }
}

/// The notes that the store has loaded for the ops of one write, with the changes that those ops have made.
#[derive(Debug, Clone, Default)]
pub struct Notes {
    /// `None` where a row is known to have no note.
    by_id: HashMap<Id, Option<Note>>,
    /// The rows that have or had each alias, brief or task name.
    by_name: HashMap<String, HashSet<Id>>,
    /// The name of the folder in which answers are kept. A family that is only in memory has none.
    pub folder: Option<String>,
    /// Whether a row lacked its brief before this write. It may be the row of a child that the host names by an alias.
    pub has_nameless_row: bool,
}

impl Notes {
    pub fn get(&self, id: &Id) -> Option<&Note> {
        self.by_id.get(id)?.as_ref()
    }

    pub fn has_loaded(&self, id: &Id) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn set(&mut self, id: &Id, note: Option<Note>) {
        for alias in note.iter().flat_map(|note| &note.aliases) {
            self.add_name(id, alias);
        }
        self.by_id.insert(id.clone(), note);
    }

    pub fn add_name(&mut self, id: &Id, name: &str) {
        self.by_name.entry(name.to_owned()).or_default().insert(id.clone());
    }

    /// The ids of the rows that have or had `name` as an alias, a brief or a task's name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Id> {
        self.by_name.get(name).into_iter().flatten()
    }

    /// The path of a kept answer from the family's folder, as a row cites it.
    pub fn path_of(&self, answer: &KeptAnswer) -> Option<String> {
        Some(format!("{}/{}", self.folder.as_ref()?, answer.file))
    }
}

/// What ops have given the store to save beside the family.
#[derive(Debug, Default)]
pub struct NotesToSave {
    pub notes: BTreeMap<Id, Note>,
    /// Each answer under the name of its file.
    pub answers: BTreeMap<String, String>,
    /// The files of the answers that rows have come to cite. A reviewer must be able to read those.
    pub cited: BTreeSet<String>,
}

impl NotesToSave {
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.answers.is_empty() && self.cited.is_empty()
    }

    pub fn extend(&mut self, later: Self) {
        self.notes.extend(later.notes);
        self.answers.extend(later.answers);
        self.cited.extend(later.cited);
    }

    /// Keeps `text` as the answer of an attempt. `summary` is its line in the table.
    pub fn add_answer(&mut self, id: &Id, attempt: u32, text: &str, summary: String) -> KeptAnswer {
        let mut kept = text[..text.floor_char_boundary(ANSWER_BYTES)].to_owned();
        if kept.len() < text.len() {
            kept += &format!(
                "\n\n[famfile cut this answer at {} MiB, of {} bytes.]\n",
                ANSWER_BYTES >> 20,
                text.len()
            );
        }
        let file = answer_file(id, attempt);
        let digest = fingerprint(&kept);
        self.answers.insert(file.clone(), kept);
        KeptAnswer { file, digest, bytes: text.len(), summary, is_report: false, says_it_failed: false }
    }
}

pub fn answer_file(id: &Id, attempt: u32) -> String {
    format!("{}.{attempt}.md", file_stem(id.as_str()))
}
