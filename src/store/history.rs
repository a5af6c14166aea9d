//! The history, `NAME.history.jsonl`: one line of JSON for each change to a row.
//!
//! It can raise a doubt but never closes a child, so it may be torn, deleted or merged, and a line that cannot be read
//! is skipped. [`timelines`] makes one quick pass that notes each child's states and the offsets of its lines.
//! [`for_each_event`] then parses in full only the lines that are needed.

use std::borrow::Cow;
use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::family::event::{Action, Event, state_named};
use crate::family::timeline::{Offset, StateChange, Timeline, Timelines};
use crate::markdown::read::id::Id;
use crate::store::fs;

/// The history of the family at `real`.
pub fn path(real: &Path) -> PathBuf {
    super::beside(real, "history.jsonl")
}

/// Lines that have been appended, and can be taken back while the lock is held.
pub struct Appended {
    path: PathBuf,
    length_before: u64,
}

impl Appended {
    /// Takes the lines back. A failure is ignored, since it can at worst leave a doubt.
    pub fn undo(self) {
        // Windows cannot shorten a file through a handle that was opened to append, so this opens its own.
        // A failure is ignored, since a line too many is harmless to every verdict.
        if let Ok((file, _)) = fs::open(&self.path, OpenOptions::new().write(true)) {
            let _ = file.set_len(self.length_before);
        }
    }
}

/// Appends `events` to the history of the family at `real`. A new history gets the mode and the owner of `like`, the
/// family file, since it holds the same words.
pub fn append<'a>(
    real: &Path,
    events: impl Iterator<Item = &'a Event>,
    like: Option<&Metadata>,
) -> io::Result<Appended> {
    let (mut file, metadata) =
        fs::open(&path(real), OpenOptions::new().read(true).append(true).create(true))?;
    let mut last = [b'\n'];
    if metadata.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    } else if let Some(like) = like {
        fs::make_like(&file, like)?;
    }
    // A torn line must not take the next one with it.
    let mut lines = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
    for event in events {
        serde_json::to_writer(&mut lines, event)?;
        lines.push(b'\n');
    }
    fs::fault::point("history")?;
    file.write_all(&lines)?;
    Ok(Appended { path: path(real), length_before: metadata.len() })
}

/// The length of the history in bytes, which marks a place in it.
pub fn length(real: &Path) -> u64 {
    path(real).symlink_metadata().map_or(0, |metadata| metadata.len())
}

/// A part of the history, in bytes.
pub type Range = std::ops::Range<Offset>;
pub const WHOLE: Range = 0..Offset::MAX;

const LONGEST_LINE: u64 = 1 << 20;

fn open(real: &Path) -> Option<(File, Metadata)> {
    fs::open(&path(real), OpenOptions::new().read(true)).ok()
}

/// Reads the next line into `line`, and gives its length. That is 0 at the end, and after an error.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> u64 {
    line.clear();
    reader.take(LONGEST_LINE).read_until(b'\n', line).map_or(0, |length| length as u64)
}

/// The parts of a line that say whose it is and where it left the row. They are much cheaper to read than an event.
#[derive(Deserialize)]
struct Outline<'a> {
    at: &'a str,
    #[serde(borrow)]
    id: Cow<'a, str>,
    event: Action,
    #[serde(default)]
    from: Option<&'a str>,
    #[serde(default)]
    to: &'a str,
    #[serde(default)]
    attempt: u32,
}

/// The timelines that the lines within `place` make, for the ids that `is_wanted`. A line that cannot be read is skipped.
/// Only one line is in memory at a time.
pub fn timelines(real: &Path, place: Range, is_wanted: impl Fn(&str) -> bool) -> Timelines {
    let mut timelines = Timelines::default();
    if place.is_empty() {
        return timelines;
    }
    let Some((mut file, metadata)) = open(real) else { return timelines };
    timelines.end = place.start.min(metadata.len());
    if timelines.end > 0 && file.seek(SeekFrom::Start(timelines.end)).is_err() {
        return timelines;
    }
    let mut reader = BufReader::new(file.take(place.end - timelines.end));
    let mut line = Vec::new();
    while let length @ 1.. = read_line(&mut reader, &mut line) {
        if let Ok(outline) = serde_json::from_str::<Outline<'_>>(&encoding_rs::UTF_8.decode(&line).0)
            && is_wanted(&outline.id)
            && let Ok(at) = outline.at.parse()
        {
            let step = StateChange {
                at,
                action: outline.event,
                from: outline.from.map(state_named),
                to: state_named(outline.to),
                attempt: outline.attempt,
            };
            timelines.learn(&outline.id, &step, timelines.end);
        }
        timelines.end += length;
    }
    timelines
}

/// Calls `visit` with each line of `timelines` and its event, in file order.
pub fn for_each_event<'a>(
    real: &Path,
    timelines: impl IntoIterator<Item = &'a Timeline>,
    mut visit: impl FnMut(&str, Event),
) {
    let mut offsets: Vec<Offset> =
        timelines.into_iter().flat_map(|timeline| &timeline.lines).copied().collect();
    if offsets.is_empty() {
        return;
    }
    offsets.sort_unstable();
    offsets.dedup();
    let Some((file, _)) = open(real) else { return };
    let mut reader = BufReader::new(file);
    let mut line = Vec::new();
    let mut position = 0;
    for offset in offsets {
        if offset.checked_signed_diff(position).is_none_or(|gap| reader.seek_relative(gap).is_err()) {
            return;
        }
        position = offset + read_line(&mut reader, &mut line);
        let text = encoding_rs::UTF_8.decode(&line).0;
        if let Ok(event) = serde_json::from_str(&text) {
            visit(&text, event);
        }
    }
}

/// Whether a line of the history may be about `id`. It only searches the bytes, which is many times quicker than
/// parsing, so it can be true by chance but is never wrongly false.
pub fn may_name(real: &Path, id: &Id) -> bool {
    const CHUNK: u64 = 64 << 10;
    let Some((mut file, _)) = open(real) else { return false };
    let quoted = serde_json::Value::from(id.as_str()).to_string();
    let finder = memchr::memmem::Finder::new(&quoted);
    let mut bytes = Vec::new();
    while Read::by_ref(&mut file).take(CHUNK).read_to_end(&mut bytes).is_ok_and(|length| length > 0) {
        if finder.find(&bytes).is_some() {
            return true;
        }
        // The id may lie across the end of a chunk.
        bytes.drain(..bytes.len().saturating_sub(quoted.len()));
    }
    false
}
