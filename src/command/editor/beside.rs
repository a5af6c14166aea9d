//! The files beside a family that is being edited: its archive and its history, as they are on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::family::archive::{self, Archive};
use crate::family::past::RowHistories;
use crate::family::timeline::Timelines;
use crate::markdown::source::DecodedText;
use crate::store::watch::Watch;
use crate::store::{archive_path, fs, history, recall};

pub struct SidecarFiles {
    /// The family file, with its symlinks resolved. `None` for a text that has no place on disk.
    pub real: Option<PathBuf>,
    pub archive: Arc<Archive>,
    pub timelines: Arc<Timelines>,
    /// All that is recalled of every row that the history shows as open, since the text may come to lack any of them.
    pub past: Arc<RowHistories>,
    watch: Watch,
}

impl SidecarFiles {
    /// Reads the archive and the history of the family at `path`. A text that was never saved has neither.
    pub fn read(path: Option<&Path>) -> Self {
        let Some(real) = path.map(|path| fs::resolve(path).unwrap_or_else(|_| path.to_owned())) else {
            let archive = Arc::new(Archive::new(archive::USUAL_NAME, None));
            return Self {
                real: None,
                archive,
                timelines: Arc::default(),
                past: Arc::default(),
                watch: Watch::new([]),
            };
        };
        let path = archive_path(&real);
        let mut watch = Watch::new([path.clone(), history::path(&real)]);
        watch.has_changed();
        let contents = fs::read(&path).transpose();
        let text = contents.map(|contents| {
            Ok(DecodedText::decode(contents?.bytes).map_err(|error| error.in_file(&path))?.text)
        });
        let timelines = history::timelines(&real, history::WHOLE, |_| true);
        let past = recall::read(&real, timelines.rows.values().filter(|timeline| timeline.latest.is_open()));
        Self {
            archive: Arc::new(Archive::new(path.file_name().unwrap_or_default().to_string_lossy(), text)),
            timelines: Arc::new(timelines),
            past: Arc::new(past),
            watch,
            real: Some(real),
        }
    }

    /// Whether either file may have changed since it was read.
    pub fn is_stale(&mut self) -> bool {
        self.real.is_some() && self.watch.has_changed()
    }

    /// Whether `other` has the same contents, so that the diagnostics cannot have changed.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.archive.exists(), self.archive.text(), self.timelines.end, &self.past)
            == (other.archive.exists(), other.archive.text(), other.timelines.end, &other.past)
    }
}
