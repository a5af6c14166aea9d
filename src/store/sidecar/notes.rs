//! Each child's note and answers. A child has files of its own, so a hook's cost does not follow the family's size.
//!
//! Notes are beside the family. Answers are in the private folder, and one that a row cites as its artifact is beside the
//! family too, where its reviewer can read it. No answer is ever written over.

use std::fs::{Metadata, OpenOptions};
use std::io;
use std::io::Write;
use std::path::Path;

use super::bookmarks::BOOKMARK_ENDING;
use super::imported::IMPORT_ENDING;
use super::private_folder::not_kept;
use super::receipts::{CALLS_ENDING, RECEIPT_ENDING};
use super::{Sidecar, append_line, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::file_stem;
use crate::family::Child;
use crate::family::note::{Note, NotesToSave, Usage, answer_file};
use crate::family::receipt::Receipt;
use crate::markdown::read::id::Id;
use crate::store::fs;
use crate::store::fs::replacement::{Access, Replacement};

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

/// Whether `name` has the form `ID.ATTEMPT.md` or `ID.ATTEMPT.NUMBER.md`, and so is no path.
fn is_answer_file(name: &str) -> bool {
    let parts = name.strip_suffix(".md").and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(stem, numbers)| {
        stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
            && numbers.splitn(2, '.').all(|number| number.parse::<u32>().is_ok())
    })
}

/// Moves the answer at `path` out of the way of `new`, unless `new` begins with it. It gets a further number, as in
/// `ID.2.1.md`.
fn set_aside(path: &Path, new: &[u8]) -> io::Result<()> {
    if fs::read(path).ok().flatten().is_none_or(|old| new.starts_with(&old.bytes)) {
        return Ok(());
    }
    let mut names = (1..=u32::MAX).map(|number| path.with_extension(format!("{number}.md")));
    names.find(|name| name.symlink_metadata().is_err()).map_or(Ok(()), |free| fs::rename(path, &free))
}

fn note_file(id: &Id) -> String {
    file_stem(id.as_str()) + NOTE_ENDING
}

impl Sidecar {
    /// The latest version of the note that is beside the family for `id`.
    pub(super) fn saved_note(&self, id: &Id) -> Option<Note> {
        Some(self.with_present_paths(last_line(&self.readable(&note_file(id))?)?))
    }

    /// The note of a row that exists. If the work tree has been wiped, the private folder may still have it.
    pub(super) fn note_of_row(&self, id: &Id) -> Option<Note> {
        self.saved_note(id).or_else(|| Some(self.with_present_paths(self.remembered_row(id)?.note)))
    }

    fn with_present_paths(&self, mut note: Note) -> Note {
        for path in note.earlier_transcripts.iter_mut().chain(&mut note.transcript) {
            if let Some(present) = self.present_path_of_transcript(path) {
                *path = present;
            }
        }
        note
    }

    /// Whether the file `name` beside the family is an answer that famfile kept, and not a person's file with a like
    /// name. Its child must have a note and have had that attempt. If it has a further number, the one before must
    /// exist too.
    pub(super) fn is_kept_answer(&self, name: &str) -> bool {
        let check = || {
            let mut parts = name.strip_suffix(".md")?.split('.');
            let stem = parts.next()?;
            let attempt = parts.next()?.parse::<u32>().ok()?;
            let note: Note = last_line(&self.readable(&format!("{stem}{NOTE_ENDING}"))?)?;
            let follows_another = |number: u32| {
                number == 1
                    || self.folder.join(format!("{stem}.{attempt}.{}.md", number.wrapping_sub(1))).exists()
            };
            let is_in_its_row = parts.next().is_none_or(|number| number.parse().is_ok_and(follows_another));
            Some((1..=note.attempt.number.max(1)).contains(&attempt) && is_in_its_row)
        };
        is_answer_file(name) && check() == Some(true)
    }

    /// What is known of the row's present attempt.
    pub fn note_of(&self, child: Child<'_>) -> Note {
        Note::of(child, self.note_of_row(child.id()).as_ref())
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

    /// The whole answer of the row's present attempt.
    pub fn answer(&self, child: Child<'_>) -> Option<String> {
        self.read_answer(&self.note_of(child).attempt.answer?.file)
    }

    /// The whole answer of an earlier attempt.
    pub fn earlier_answer(&self, id: &Id, attempt: u32) -> Option<String> {
        self.read_answer(&answer_file(id, attempt))
    }

    /// The answer in the file called `file`. That name comes from a note, which a cloned repository could hold, so a
    /// path is refused.
    fn read_answer(&self, file: &str) -> Option<String> {
        if !is_answer_file(file) {
            return None;
        }
        let contents = self.wherever_kept(file).find_map(|path| fs::read(&path).ok()?)?;
        Some(String::from_utf8_lossy(&contents.bytes).into_owned())
    }

    /// Saves the answers that a write has kept, and gives an error for each that it could not. The caller holds the
    /// family's lock, and `like` is the family file's metadata.
    pub fn save_answers(&self, kept: &NotesToSave, like: Option<&Metadata>) -> Vec<Error> {
        let mut errors = Vec::new();
        for (file, text) in &kept.answers {
            let save =
                || save_answer(&self.create_private_folder()?.join(file), text.as_bytes(), None, false);
            // A copy beside the family is read first, so it must not fall behind.
            if kept.cited.contains(file) || self.readable(file).is_some_and(|path| path.exists()) {
                errors.extend(self.save_for_reviewer(file, text, like).err());
                let _ = save();
            } else if let Err(cause) = save() {
                errors.push(not_kept(&format!("the whole answer {file}"), &cause));
            }
        }
        // A row may come to cite an answer that an earlier write kept.
        for file in kept.cited.iter().filter(|file| !kept.answers.contains_key(*file)) {
            if !self.folder.join(file).exists()
                && let Some(text) = self.read_answer(file)
            {
                errors.extend(self.save_for_reviewer(file, &text, like).err());
            }
        }
        errors
    }

    /// Only an answer that a row cites is synced, since a sync costs as much as the rest of the hook.
    fn save_for_reviewer(&self, file: &str, text: &str, like: Option<&Metadata>) -> Result<()> {
        self.create()?;
        let path = self.folder.join(file);
        save_answer(&path, text.as_bytes(), like, true)
            .map_err(|cause| Error::io("save the answer", &path, &cause))
    }

    /// Saves the notes that a write has kept, in a folder that exists. The caller holds the family's lock.
    pub fn save_notes(&self, kept: &NotesToSave, like: Option<&Metadata>) -> Result<()> {
        for (id, note) in &kept.notes {
            let path = self.folder.join(note_file(id));
            append_note(&path, note, like).map_err(|cause| Error::io("write the file", &path, &cause))?;
        }
        Ok(())
    }
}

/// Makes `note` the latest version in the file at `path`. A new file gets the mode and the owner of `like`.
fn append_note(path: &Path, note: &Note, like: Option<&Metadata>) -> io::Result<()> {
    fs::fault::point("note")?;
    let length = path.symlink_metadata().ok().map(|file| file.len());
    if length > Some(LONGEST_NOTE_FILE) {
        return fs::private::replace(path, &serde_json::to_vec(note)?);
    }
    append_line(path, note)?;
    match like {
        Some(like) if length.is_none() => {
            fs::make_like(&fs::open(path, OpenOptions::new().append(true))?.0, like)
        }
        _ => Ok(()),
    }
}

/// Saves an answer whole or not at all, with the mode and the owner of `like`. The caller holds the family's lock.
pub(super) fn save_answer(path: &Path, bytes: &[u8], like: Option<&Metadata>, syncs: bool) -> io::Result<()> {
    let replacement = Replacement::write(path.with_file_name(TEMPORARY), Access::Like(like), |file| {
        fs::fault::point("write answer")?;
        file.write_all(bytes)?;
        if syncs { fs::sync(file) } else { Ok(()) }
    })?;
    fs::fault::point("rename answer")?;
    set_aside(path, bytes)?;
    replacement.finish(path)
}
