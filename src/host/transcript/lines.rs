//! Reads a transcript line by line, whether it is plain, compressed with zstd, or one JSON value.
//!
//! Only one line of a JSON Lines file is in memory at a time. The host may still be writing, so a last line without a
//! line break is kept apart.

use std::borrow::Cow;
use std::fs::OpenOptions;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;

use super::json::Json;
use crate::store::fs;

/// A longer line is skipped, and counted.
const LONGEST_LINE: u64 = 64 << 20;

/// Which of a file's lines are wanted.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    pub last_bytes: u64,
    /// If there are any, a line must hold one of them.
    pub words: &'a [&'a str],
}

impl Extent<'_> {
    pub const WHOLE: Self = Self { last_bytes: u64::MAX, words: &[] };
}

/// Where a scan of a file stopped.
#[derive(Debug, Default)]
pub struct ScanEnd {
    /// The offset just past the last whole line.
    pub offset: u64,
    /// What follows it. The host may still be writing this line.
    pub unfinished: Vec<u8>,
    /// How many lines were too long to read.
    pub too_long: u64,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

/// Whether the host only ever adds lines to the end of the file, so that a scan can start in the middle.
pub fn is_appended_to(path: &Path) -> bool {
    !has_extension(path, "json") && !has_extension(path, "zst")
}

/// `line` as text, without a byte order mark. Invalid bytes are replaced.
pub fn text_of(line: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(line).0
}

/// Calls `visit` with each whole line that is not blank, from the offset `start`, until it returns false.
///
/// A file that is not [appended to](is_appended_to) is read from its beginning.
pub fn scan(path: &Path, start: u64, mut visit: impl FnMut(&[u8]) -> bool) -> io::Result<ScanEnd> {
    if has_extension(path, "json") {
        return scan_messages(path, visit).map(|()| ScanEnd::default());
    }
    let (mut file, _) = fs::open(path, OpenOptions::new().read(true))?;
    let source: Box<dyn Read> = if has_extension(path, "zst") {
        Box::new(ruzstd::decoding::StreamingDecoder::new(file).map_err(io::Error::other)?)
    } else {
        file.seek(SeekFrom::Start(start))?;
        Box::new(file)
    };
    let mut reader = BufReader::with_capacity(32 << 10, source);
    let mut end = ScanEnd { offset: start, ..ScanEnd::default() };
    let mut line = Vec::new();
    while reader.by_ref().take(LONGEST_LINE + 1).read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\n") {
            end.offset += line.len() as u64;
            if !line.trim_ascii().is_empty() && !visit(&line) {
                break;
            }
        } else if line.len() as u64 > LONGEST_LINE {
            end.offset += (line.len() + reader.skip_until(b'\n')?) as u64;
            end.too_long += 1;
        } else {
            if !line.trim_ascii().is_empty() {
                end.unfinished = line;
            }
            break;
        }
        line.clear();
    }
    Ok(end)
}

/// Calls `visit` with each line within `extent`, even an unfinished one, until it returns false.
pub fn for_each(path: &Path, extent: Extent<'_>, mut visit: impl FnMut(&str) -> bool) -> io::Result<()> {
    let finders: Vec<Finder<'_>> = extent.words.iter().map(Finder::new).collect();
    let mut visit_if_wanted = |line: &[u8]| {
        let is_wanted = finders.is_empty() || finders.iter().any(|word| word.find(line).is_some());
        !is_wanted || visit(&text_of(line))
    };
    let start = match extent.last_bytes {
        u64::MAX => 0,
        last_bytes => path.metadata()?.len().saturating_sub(last_bytes),
    };
    let end = scan(path, start, &mut visit_if_wanted)?;
    if !end.unfinished.is_empty() {
        visit_if_wanted(&end.unfinished);
    }
    Ok(())
}

/// The scan of a transcript that is one JSON value, with its lines as a list under `messages`.
fn scan_messages(path: &Path, mut visit: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    #[derive(serde::Deserialize)]
    struct Whole<'a> {
        #[serde(borrow)]
        messages: Vec<Json<'a>>,
    }
    let text = fs::read_text(path).map_err(io::Error::other)?;
    let messages = Json(&text).parse::<Whole<'_>>().map(|whole| whole.messages).unwrap_or_default();
    for message in messages {
        if !visit(message.0.as_bytes()) {
            break;
        }
    }
    Ok(())
}
