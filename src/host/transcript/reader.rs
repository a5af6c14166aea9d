//! Reads a transcript into work logs, going on from a bookmark where an earlier process left one.
//!
//! A bookmark is only a cache. Reading from one gives the same rows as reading from the start, and one that no longer fits
//! its files is ignored.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, MatchKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lines;
use super::work_log::WorkLog;
use super::{Dialect, TranscriptEntry, TranscriptLine, Transcripts};
use crate::base::names::fingerprint;
use crate::store::fs;
use crate::store::sidecar::Sidecar;

/// Reading this many new bytes costs more than saving a bookmark does.
const WORTH_A_BOOKMARK: u64 = 64 << 10;

/// Reads one host's transcripts.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub host: &'a dyn Transcripts,
    /// Where bookmarks are kept. Without it, each file is read from its start.
    pub bookmarks: Option<&'a Sidecar>,
}

/// What a transcript says.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TranscriptLogs {
    /// The log of the agent whose transcript it is.
    pub own: WorkLog,
    /// In a shared transcript, the log of each child by its id.
    pub children: BTreeMap<String, WorkLog>,
    /// The whole lines that were too long or not recognised.
    pub unread_lines: u64,
    /// The working directory that a line last gave. A shared transcript gives it only once for all.
    folder: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Bookmark {
    /// The offset up to which each file was read, and a digest of the bytes just before it.
    places: Vec<(u64, String)>,
    dialect: Value,
    reading: TranscriptLogs,
}

impl Reader<'_> {
    /// All that the transcript in `files` says.
    pub fn read_all(self, files: &[PathBuf]) -> io::Result<TranscriptLogs> {
        let mut reading = self.read(files, &[])?;
        reading.own.worktree = files.iter().find_map(|file| self.host.worktree(file));
        Ok(reading)
    }

    /// Only what the transcript in `files` says of its owner's children, which is much quicker to find.
    pub fn read_children(self, files: &[PathBuf]) -> io::Result<TranscriptLogs> {
        self.read(files, self.host.signs_of_children())
    }

    /// Reads the transcript in `files`, from its bookmark if that still fits, and saves a new bookmark if much was
    /// read. If there are `signs`, only lines with one of those words are parsed.
    fn read(self, files: &[PathBuf], signs: &'static [&'static str]) -> io::Result<TranscriptLogs> {
        let mut pass = Pass {
            dialect: self.host.dialect(files),
            reading: TranscriptLogs::default(),
            signs,
            finder: None,
        };
        let Some((last, earlier)) = files.split_last() else { return Ok(pass.reading) };
        let key = fingerprint(format!("{} {} {files:?}", env!("CARGO_PKG_VERSION"), signs.len()));
        let bookmarks =
            if files.iter().all(|file| lines::is_appended_to(file)) { self.bookmarks } else { None };
        let mut start = 0;
        let mut offsets = Vec::new();
        match bookmarks
            .and_then(|sidecar| sidecar.bookmark(&key))
            .and_then(|bookmark| pass.resume(bookmark, files))
        {
            Some(saved) => {
                offsets = saved;
                start = offsets.pop().unwrap_or_default();
            }
            None => {
                for file in earlier {
                    let end = pass.scan(file, 0)?;
                    pass.take_unfinished(&end.unfinished);
                    offsets.push(end.offset + end.unfinished.len() as u64);
                }
            }
        }
        let end = pass.scan(last, start)?;
        offsets.push(end.offset);
        let new_bytes = if start == 0 { offsets.iter().sum() } else { end.offset - start };
        if let Some(sidecar) = bookmarks
            && (new_bytes >= WORTH_A_BOOKMARK || pass.dialect.has_read_source())
            && let Some(bookmark) = pass.bookmark(files, &offsets)
        {
            sidecar.save_bookmark(&key, &bookmark);
        }
        // The bookmark leaves this line out, so that it is read again once it is whole.
        let is_torn = !pass.take_unfinished(&end.unfinished);
        let mut reading = pass.reading;
        let unread_lines = reading.unread_lines + u64::from(is_torn);
        for log in reading.children.values_mut().chain([&mut reading.own]) {
            log.unread_lines = unread_lines;
        }
        Ok(reading)
    }
}

/// One reading of a transcript, while it is under way.
struct Pass {
    dialect: Box<dyn Dialect>,
    reading: TranscriptLogs,
    /// If there are any, only what concerns the owner's children is read.
    signs: &'static [&'static str],
    /// Finds the `signs`. It is built for the first line, since there is often nothing new to read.
    finder: Option<AhoCorasick>,
}

impl Pass {
    /// Takes in the whole lines of `file` from the offset `start`.
    fn scan(&mut self, file: &Path, start: u64) -> io::Result<lines::ScanEnd> {
        let end = lines::scan(file, start, |line| {
            if !self.take(line) {
                self.reading.unread_lines += 1;
            }
            true
        })?;
        self.reading.unread_lines += end.too_long;
        Ok(end)
    }

    /// Takes in a last `line` that has no line break. False if it is there and cannot be read.
    fn take_unfinished(&mut self, line: &[u8]) -> bool {
        line.is_empty() || self.take(line)
    }

    /// Adds a line to the reading. It returns false if the line matters and is not recognised.
    fn take(&mut self, bytes: &[u8]) -> bool {
        let matters = self.has_sign(bytes);
        if !matters && !self.dialect.awaits_result() {
            return true;
        }
        let Some(mut line) = self.dialect.read(&lines::text_of(bytes)) else { return !matters };
        if !self.signs.is_empty() {
            line.entries.retain(|entry| !entry.is_own_work());
        }
        self.reading.take(line);
        true
    }

    /// Whether `line` has one of the `signs`, or there are none.
    fn has_sign(&mut self, line: &[u8]) -> bool {
        if self.finder.is_none() && !self.signs.is_empty() {
            self.finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(self.signs).ok();
        }
        self.finder.as_ref().is_none_or(|finder| finder.is_match(line))
    }

    /// A bookmark of this reading, which has come to `offsets` in `files`.
    fn bookmark(&self, files: &[PathBuf], offsets: &[u64]) -> Option<Bookmark> {
        let place = |(file, &offset): (&PathBuf, &u64)| Some((offset, digest_before(file, offset).ok()?));
        let mut reading = self.reading.clone();
        reading.children.values_mut().chain([&mut reading.own]).for_each(WorkLog::shrink);
        Some(Bookmark {
            places: files.iter().zip(offsets).map(place).collect::<Option<_>>()?,
            dialect: self.dialect.save(),
            reading,
        })
    }

    /// Takes on what `bookmark` remembers and gives its offsets, unless `files` have changed other than by growing at the end.
    fn resume(&mut self, bookmark: Bookmark, files: &[PathBuf]) -> Option<Vec<u64>> {
        let places = || files.iter().zip(&bookmark.places);
        let are_same = places()
            .all(|(file, (offset, digest))| digest_before(file, *offset).is_ok_and(|now| now == *digest));
        let has_only_last_grown = places()
            .rev()
            .skip(1)
            .all(|(file, (offset, _))| file.metadata().is_ok_and(|now| now.len() == *offset));
        if files.len() != bookmark.places.len()
            || !are_same
            || !has_only_last_grown
            || !self.dialect.restore(bookmark.dialect)
        {
            return None;
        }
        self.reading = bookmark.reading;
        Some(bookmark.places.iter().map(|(offset, _)| *offset).collect())
    }
}

impl TranscriptLogs {
    /// Adds `line` to the log of the agent whose line it is.
    fn take(&mut self, mut line: TranscriptLine) {
        match line.owner.take().or_else(|| self.caller_of_started(&line)) {
            Some(owner) => {
                line.folder = line.folder.or_else(|| self.folder.clone());
                self.children.entry(owner).or_default().take(line);
            }
            None => {
                if line.folder.is_some() {
                    self.folder.clone_from(&line.folder);
                }
                self.own.take(line);
            }
        }
    }

    /// The child that made the call whose start `line` tells of. A shared transcript does not name it again in that line.
    fn caller_of_started(&self, line: &TranscriptLine) -> Option<String> {
        let Some(TranscriptEntry::Started { call, .. }) = line.entries.first() else { return None };
        let has_made_it = |log: &WorkLog| log.spawns.iter().any(|spawn| spawn.call == *call);
        self.children.iter().find(|(_, log)| has_made_it(log)).map(|(id, _)| id.clone())
    }
}

/// A digest of the last few bytes before `offset`. It fails if the file has become shorter than that.
fn digest_before(path: &Path, offset: u64) -> io::Result<String> {
    const BYTES: u64 = 256;
    let (mut file, _) = fs::open(path, OpenOptions::new().read(true))?;
    let start = offset.saturating_sub(BYTES);
    let mut bytes = vec![0; (offset - start) as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(fingerprint(bytes))
}
