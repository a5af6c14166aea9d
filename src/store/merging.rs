//! Merges three versions of a family on disk, as git asks of a merge driver: the base, ours and theirs.
//!
//! The result replaces our file. Whatever goes wrong, it must never be our side alone, which could pass `check`.

use std::path::Path;
use std::time::Duration;

use super::fs::lock::Lock;
use super::fs::{self, save};
use super::revisions::Merging;
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::warning::Warning;
use crate::markdown::read::Document;
use crate::markdown::source::DecodedText;
use crate::tidy::merge::{Companions, Markers, Merged, Three, merge};

/// A merge of the files at `paths`.
pub struct DriverRun<'a> {
    pub paths: Three<&'a Path>,
    /// The file's path in the repository, if git has said it.
    pub tracked: Option<&'a Path>,
    /// The length of conflict markers, if git has said it.
    pub marker_size: Option<usize>,
    pub lock_timeout: Duration,
    pub is_dry: bool,
}

impl DriverRun<'_> {
    /// Merges the files, and gives what ours held before.
    ///
    /// Git takes whatever is in our file for the result, even after a failure, and our side alone could pass `check`.
    /// So files that can be read but not merged are saved whole, as one conflict.
    pub fn run(&self) -> Result<(String, Merged)> {
        let real = fs::resolve(self.paths.ours)?;
        let _lock = if self.is_dry { None } else { Some(Lock::acquire(&real, self.lock_timeout)?) };
        let bytes = self.paths.map(read).transpose()?;
        let bytes = bytes.as_ref().map(Vec::as_slice);
        // The driver that the first release installed does not pass the size.
        let size = self.marker_size;
        let markers = size.map(Markers::of_size).unwrap_or_default();

        let texts = bytes.map(|bytes| DecodedText::decode(bytes.to_vec()).map(|source| source.text));
        let [_, ours, theirs] = texts
            .as_ref()
            .zip(bytes)
            .map(|(text, raw)| text.as_ref().map_or(raw, String::as_bytes))
            .into_array();
        let before = String::from_utf8_lossy(ours).into_owned();
        let both_sides = markers.around_files(ours, theirs);
        let (merged, saved) = match self.merge(texts, bytes, markers) {
            Ok(merged) => (merged, None),
            Err(error) => {
                let warnings = vec![Warning::NotMerged(error)];
                let text = String::from_utf8_lossy(&both_sides).into_owned();
                (Merged { text, has_conflicts: true, warnings }, Some(both_sides))
            }
        };
        if !self.is_dry && merged.text != before {
            let saved = saved.as_deref().unwrap_or(merged.text.as_bytes());
            if !save::replace(&real, saved, || read(self.paths.ours).is_ok_and(|now| now == bytes.ours))? {
                return Err(save::changed_meanwhile(self.paths.ours));
            }
        }
        Ok((before, merged))
    }

    /// Merges the decoded `texts`. `bytes` are the files as git gave them, by which their commits, and so their
    /// archives, are found.
    fn merge(&self, texts: Three<Result<String>>, bytes: Three<&[u8]>, markers: Markers) -> Result<Merged> {
        // Git's temporary names would tell the user nothing.
        let names = match self.tracked {
            Some(_) => Three { base: "base", ours: "ours", theirs: "theirs" }.map(Path::new),
            None => self.paths,
        };
        let texts =
            texts.zip(names).map(|(text, name)| text.map_err(|error| error.in_file(name))).transpose()?;
        // For a family file these are its archive in the three commits, and for an archive its family file.
        let companions = match self.tracked {
            Some(tracked) => {
                let found = Merging { tracked, their_path: self.paths.theirs, bytes }.companions();
                found.map(|bytes| Document::parse(DecodedText::decode(bytes?).ok()?.text).ok())
            }
            None => Companions::default(),
        };
        merge(texts, &companions, markers)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    match fs::read(&fs::resolve(path)?)? {
        Some(contents) => Ok(contents.bytes),
        None => Err(Error::new(ErrorKind::MissingFile, "there is no such file")
            .in_file(path)
            .hint("give the base, ours and theirs")),
    }
}
