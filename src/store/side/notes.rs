//! Each child's note and answers. A child has files of its own, so a hook's cost does not follow the family's size.

use std::fs::{Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::bookmarks::BOOKMARK_ENDING;
use super::imported::IMPORT_ENDING;
use super::receipts::{CALLS_ENDING, RECEIPT_ENDING};
use super::{Side, append_line, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::file_stem;
use crate::family::Child;
use crate::family::note::Usage;
use crate::family::note::{Kept, Note, answer_file};
use crate::family::receipt::Receipt;
use crate::markdown::read::id::Id;
use crate::store::fs;

const NOTE_ENDING: &str = ".child.jsonl";
/// Where a file is written before it gets its name. The family's lock is held, so one name is enough.
pub(super) const TEMPORARY: &str = ".answer.tmp";

/// A note's file is a list of its versions, of which only the last counts. Past this length it is begun anew.
const LONGEST_NOTE_FILE: u64 = 64 << 10;

/// Whether `name` has an ending that only famfile gives.
pub fn is_own_file(name: &str) -> bool {
    name == TEMPORARY
        || [NOTE_ENDING, RECEIPT_ENDING, CALLS_ENDING, IMPORT_ENDING, BOOKMARK_ENDING]
            .iter()
            .any(|ending| name.ends_with(ending))
}

fn is_answer_file(name: &str) -> bool {
    let parts = name.strip_suffix(".md").and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(stem, numbers)| {
        stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
            && numbers.splitn(2, '.').all(|number| number.parse::<u32>().is_ok())
    })
}

/// No answer is ever written over. One that `text` does not begin with gets a further number, as in `ID.2.1.md`.
fn set_aside(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).ok().flatten().is_none_or(|old| text.as_bytes().starts_with(&old.bytes)) {
        return Ok(());
    }
    let mut names = (1..=u32::MAX).map(|number| path.with_extension(format!("{number}.md")));
    names.find(|name| name.symlink_metadata().is_err()).map_or(Ok(()), |free| fs::rename(path, &free))
}

fn note_file(id: &Id) -> String {
    file_stem(id.as_str()) + NOTE_ENDING
}

impl Side {
    pub(super) fn saved_note(&self, id: &Id) -> Option<Note> {
        last_line(&self.readable(&note_file(id))?)
    }
    /// Whether `name` is that of an answer which was kept: a child with a note has had that attempt, and a further number is
    /// the next in its row.
    pub(super) fn is_kept_answer(&self, name: &str) -> bool {
        let check = || {
            let mut parts = name.strip_suffix(".md").filter(|_| is_answer_file(name))?.split('.');
            let (stem, attempt) = (parts.next()?, parts.next()?.parse::<u32>().ok()?);
            let note: Note = last_line(&self.readable(&format!("{stem}{NOTE_ENDING}"))?)?;
            let follows_another = |number: u32| {
                number == 1
                    || self.folder.join(format!("{stem}.{attempt}.{}.md", number.wrapping_sub(1))).exists()
            };
            let is_in_its_row = parts.next().is_none_or(|number| number.parse().is_ok_and(follows_another));
            Some((1..=note.attempt.number.max(1)).contains(&attempt) && is_in_its_row)
        };
        check() == Some(true)
    }

    /// What is known of the row's present attempt.
    pub fn note_of(&self, child: Child<'_>) -> Note {
        Note::of(child, self.saved_note(child.id()).as_ref())
    }

    /// What the host reported of the row's cost, with the receipt's counts in place of the host's where there are any.
    pub fn usage(&self, child: Child<'_>) -> Usage {
        let note = self.note_of(child);
        let parts = if note.conversation.is_some() { self.receipt_parts(child.id()) } else { Vec::new() };
        match parts.into_iter().map(|part| part.receipt).reduce(Receipt::and) {
            Some(receipt) => note.attempt.usage.with_receipt(&receipt),
            None => note.attempt.usage,
        }
    }

    /// The file in which the host keeps the child's conversation. It need not exist yet, or any more.
    pub fn transcript(&self, child: Child<'_>) -> Option<PathBuf> {
        self.note_of(child).transcript.map(PathBuf::from)
    }

    /// The whole answer of the row's present attempt.
    pub fn answer(&self, child: Child<'_>) -> Option<String> {
        self.read_answer(&self.note_of(child).attempt.answer?.file)
    }

    /// The whole answer of an earlier attempt.
    pub fn earlier_answer(&self, id: &Id, attempt: u32) -> Option<String> {
        self.read_answer(&answer_file(id, attempt))
    }

    /// The name comes from a file that a cloned repository could hold, so it must be no path.
    fn read_answer(&self, file: &str) -> Option<String> {
        let path = self.readable(file).filter(|_| is_answer_file(file))?;
        Some(String::from_utf8_lossy(&fs::read(&path).ok()??.bytes).into_owned())
    }

    /// Saves what a write has kept. The caller holds the family's lock, and `like` is the family file's metadata.
    pub fn keep(&self, kept: &Kept, like: Option<&Metadata>) -> Result<()> {
        if kept.is_empty() {
            return Ok(());
        }
        self.create()?;
        for (file, text) in &kept.answers {
            let path = self.folder.join(file);
            self.save_answer(&path, text, like, kept.is_cited)
                .map_err(|cause| Error::io("save the answer", &path, &cause))?;
        }
        for (id, note) in &kept.notes {
            let path = self.folder.join(note_file(id));
            let append = || {
                fs::fault::point("note")?;
                let length = path.symlink_metadata().ok().map(|file| file.len());
                if length > Some(LONGEST_NOTE_FILE) {
                    return fs::private::replace(&path, &serde_json::to_vec(note)?);
                }
                let is_new = length.is_none();
                append_line(&path, note)?;
                match like {
                    Some(like) if is_new => {
                        fs::make_like(&fs::open(&path, OpenOptions::new().append(true))?.0, like)
                    }
                    _ => Ok(()),
                }
            };
            append().map_err(|cause| Error::io("write the file", &path, &cause))?;
        }
        Ok(())
    }

    /// Only an answer that a row cites is synced, since a sync costs as much as the rest of the hook.
    fn save_answer(&self, path: &Path, text: &str, like: Option<&Metadata>, syncs: bool) -> io::Result<()> {
        let temporary = self.folder.join(TEMPORARY);
        let (mut file, _) = fs::open(&temporary, OpenOptions::new().write(true).create(true).truncate(true))?;
        if let Some(like) = like {
            fs::make_like(&file, like)?;
        }
        fs::fault::point("write answer")?;
        file.write_all(text.as_bytes())?;
        if syncs {
            fs::sync(&file)?;
        }
        drop(file);
        fs::fault::point("rename answer")?;
        set_aside(path, text)?;
        fs::rename(&temporary, path)
    }
}
