//! A family on disk: where it is, how it is read, and the one way in which it is written.
//!
//! Writers take turns under a lock and replace whole files, so readers need no lock and never see half a write. The
//! store decides no rule: `family` does that, in memory.
//!
//! Throughout this folder, `real` is the path of a family file with its symlinks resolved. The files that go with a
//! family lie beside that path.

pub mod artifacts;
pub mod catch_up;
mod choose;
pub mod env;
#[cfg(test)]
mod fault_tests;
pub mod filing;
pub mod fs;
pub mod history;
pub mod index;
pub mod locate;
pub mod log;
pub mod merging;
#[cfg(feature = "cli")]
pub mod migration;
pub mod observe;
pub mod privacy;
mod project_paths;
pub mod prune;
pub mod recall;
mod revisions;
pub mod routes;
pub mod save;
pub mod sidecar;
pub mod threads;
#[cfg(feature = "cli")]
pub mod tracking;
pub mod update;
pub mod watch;

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use self::fs::{FileContents, Opened};
use self::sidecar::Sidecar;
use self::sidecar::folder_cache::FolderCache;
use crate::base::advice::{Advice, Call, FamilyName};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::one_line;
use crate::family::Family;
use crate::family::archive::Archive;
use crate::family::witness::Leftovers;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::timestamp::Timestamp;
use crate::markdown::source::DecodedText;

pub const FILE_NAME: &str = "subagents.md";
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// A family file and the files beside it. Readers take no lock; writers take turns.
#[derive(Debug, Clone)]
pub struct Store {
    path: PathBuf,
    /// The folder of threads' families, if this is one of them.
    root: Option<PathBuf>,
    /// How a command must name it. `None` if a command finds it without being told.
    pub(crate) name_in_commands: Option<FamilyName>,
    lock_timeout: Duration,
    clock: Option<Timestamp>,
    /// The modification time that a write gives the family file, in place of the present.
    file_time: Option<Timestamp>,
    max_lines: Option<usize>,
    /// Where an op's relative paths start, if not in the working directory.
    pub(crate) caller_folder: Option<PathBuf>,
    /// Set if this is one of many families that are read together.
    pub(crate) folder_cache: Option<Arc<FolderCache>>,
    is_dry: bool,
}

/// A family as it was on disk.
pub struct Loaded {
    pub family: Family,
    /// The family file, with its symlinks resolved.
    pub real: PathBuf,
    /// `None` if the file is missing, in which case the family is blank.
    pub metadata: Option<Metadata>,
    /// What hooks have kept of it, if anything.
    pub sidecar: Option<Sidecar>,
    archive_metadata: Option<Metadata>,
    was_utf16: bool,
}

impl Loaded {
    /// When the family last changed: the later of `Last updated` and the file's own time, which a hand edit moves too.
    pub fn last_change(&self) -> Option<Timestamp> {
        self.family.document.last_updated().max(self.metadata.as_ref().and_then(Timestamp::of_file))
    }

    /// Whether the file and its witnesses are still as they were loaded, so that a verdict may rest on this.
    pub fn is_current(&self) -> bool {
        let witnesses = &self.family.witnesses;
        let sidecar = Sidecar::of(&self.real);
        witnesses.queued == 0
            && sidecar.queued_files().is_empty()
            && sidecar.listed() == *witnesses.listed
            && history::length(&self.real) == witnesses.timelines.end
            && self.metadata.is_some()
            && fs::holds(&self.real, self.family.text()).unwrap_or(false)
    }
}

impl Store {
    /// The family at `path`, which need not exist yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            root: None,
            name_in_commands: None,
            lock_timeout: LOCK_TIMEOUT,
            clock: None,
            file_time: None,
            max_lines: None,
            caller_folder: None,
            folder_cache: None,
            is_dry: false,
        }
    }

    /// Sets how long a write waits for another writer: 10 seconds unless set.
    #[must_use]
    pub fn with_lock_timeout(self, lock_timeout: Duration) -> Self {
        Self { lock_timeout, ..self }
    }

    /// Stops the clock at `now`.
    #[must_use]
    pub fn with_clock(self, now: Timestamp) -> Self {
        Self { clock: Some(now), ..self }
    }

    /// Makes writes as if at `time`, down to the file's modification time, from which a family's age is taken too.
    pub(crate) fn backdated_to(self, time: Timestamp) -> Self {
        Self { clock: Some(time), file_time: Some(time), ..self }
    }

    /// Sets the length past which a write folds, in place of the file's own setting or 80. 0 means never.
    #[must_use]
    pub fn with_max_lines(self, max_lines: usize) -> Self {
        Self { max_lines: Some(max_lines), ..self }
    }

    /// Makes writes work out their result and save nothing.
    #[must_use]
    pub fn dry_run(self) -> Self {
        Self { is_dry: true, ..self }
    }

    /// Whether this is a thread's family.
    pub(crate) fn is_under_root(&self) -> bool {
        self.root.is_some()
    }

    /// The same store, which the commands in its advice must name so.
    pub(crate) fn called(self, name: FamilyName) -> Self {
        Self { name_in_commands: Some(name), ..self }
    }

    /// As [`Self::called`], for a thread's family.
    pub(crate) fn called_by_its_folder(self) -> Self {
        let thread = self.name();
        self.called(FamilyName::Thread(thread))
    }

    /// The same store, which a command finds without being told.
    pub(crate) fn found_unnamed(self) -> Self {
        Self { name_in_commands: None, ..self }
    }

    /// The family file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the family and its archive, with all that its verdict needs of the history and of what hosts have reported.
    ///
    /// # Errors
    ///
    /// If the file is missing, unreadable, not UTF-8 or past a limit. An error in the archive is a doubt instead.
    pub fn read(&self) -> Result<Family> {
        let loaded = self.load()?;
        if loaded.metadata.is_some() { Ok(loaded.family) } else { Err(self.missing()) }
    }

    /// Whether there is such a family, which is so if any of its files is there or cannot be looked for.
    pub(crate) fn exists(&self) -> bool {
        may_exist(&self.path) || remains(&self.path) != Leftovers::Nothing
    }

    pub(crate) fn lock_timeout(&self) -> Duration {
        self.lock_timeout
    }

    pub(crate) fn is_dry(&self) -> bool {
        self.is_dry
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.unwrap_or_else(Timestamp::now)
    }

    /// The error for a family whose file does not exist, with advice on what may have been meant.
    pub(crate) fn missing(&self) -> Error {
        let error = Error::new(ErrorKind::MissingFile, "there is no family file").in_file(&self.path);
        let name = self.name();
        let threads = self.root.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut longer = threads.map(|thread| thread.file_name()).filter(|thread| thread.len() > name.len());
        if longer.any(|thread| thread.to_string_lossy().starts_with(&name)) {
            return error.hint(format!("to name a thread by the start of its id, write `--thread @{name}`"));
        }
        error.advise(Advice::from(Call::new("spawn", "ID BRIEF")).and(" starts one"))
    }

    /// What a new family is named after: its folder, which for a thread's family is the thread.
    pub(crate) fn name(&self) -> String {
        let folder = fs::folder_of(&self.path);
        let folder = if folder.file_name().is_some() {
            folder.to_owned()
        } else {
            folder.canonicalize().unwrap_or_default()
        };
        Some(one_line(&folder.file_name().unwrap_or_default().to_string_lossy()))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "untitled".to_owned())
    }

    /// The family with its witnesses. A missing file is a blank one.
    pub(crate) fn load(&self) -> Result<Loaded> {
        let real = fs::resolve(&self.path)?;
        let length = history::length(&real);
        let load = || {
            let mut loaded = self.load_from(real.clone())?;
            recall::for_verdict(&real, loaded.sidecar.as_ref(), length, &mut loaded.family);
            if loaded.metadata.is_none() {
                loaded.family.witnesses.remains = Some(remains(&real));
            }
            Ok(loaded)
        };
        let loaded: Loaded = load()?;
        if loaded.family.witnesses.past.rows.is_empty() {
            return Ok(loaded);
        }
        // A writer adds to the history just before it replaces the file, so the two may only seem to disagree.
        await_save(&real, length);
        if fs::holds(&real, loaded.family.text()).unwrap_or(true) { Ok(loaded) } else { load() }
    }

    /// The family as its files have it, with the queue and the host's list, and nothing from the history.
    fn load_from(&self, real: PathBuf) -> Result<Loaded> {
        let path = archive_path(&real);
        // A writer saves the family before it empties the queue, so a report is seen in at least one of the two.
        let sidecar = Sidecar::existing_among(&real, self.folder_cache.clone());
        let queued = sidecar.as_ref().map_or(0, |sidecar| sidecar.queued_files().len());
        let (live, contents) = read_together(&real, &path)?;
        let (bytes, metadata) = live.map_or((Vec::new(), None), |live| (live.bytes, Some(live.metadata)));
        let archive_metadata =
            contents.as_ref().and_then(|contents| Some(contents.as_ref().ok()?.metadata.clone()));
        let text = contents.map(|contents| {
            Ok(DecodedText::decode(contents?.bytes).map_err(|error| error.in_file(&path))?.text)
        });
        let archive = Archive::new(path.file_name().unwrap_or_default().to_string_lossy(), text);
        let parse = || {
            let DecodedText { text, was_utf16 } = DecodedText::decode(bytes)?;
            Ok((Family::new(Document::parse(text)?, archive)?, was_utf16))
        };
        let (mut family, was_utf16) = parse().map_err(|error: Error| error.in_file(&self.path))?;
        family.witnesses.queued = queued;
        family.witnesses.is_access_denied = sidecar.as_ref().is_some_and(Sidecar::is_shut);
        family.witnesses.listed = sidecar.as_ref().map(Sidecar::listed).unwrap_or_default().into();
        if family.document.tables.iter().any(|table| table.columns.has(&Column::Owns)) {
            family.project_paths.look_around(&real);
        }
        Ok(Loaded { family, real, metadata, sidecar, archive_metadata, was_utf16 })
    }
}

/// Whether there is anything at `path`, or its folder is one that only another user may look into.
fn may_exist(path: &Path) -> bool {
    path.symlink_metadata()
        .map_or_else(|cause| cause.kind() == std::io::ErrorKind::PermissionDenied, |_| true)
}

/// What there is of the family at `real`, apart from its file.
fn remains(real: &Path) -> Leftovers {
    let has_reports = |sidecar: Sidecar| {
        sidecar.is_shut()
            || !sidecar.queued_files().is_empty()
            || !sidecar.listed().is_empty()
            || !sidecar.remembered_open().is_empty()
    };
    if history::length(real) > 0 || may_exist(&archive_path(real)) {
        Leftovers::Past
    } else if Sidecar::existing(real).is_some_and(has_reports) {
        Leftovers::Reports
    } else {
        Leftovers::Nothing
    }
}

/// The family file and its archive as they both were at one moment. An archive that cannot be read is no error here.
///
/// A row that moves is saved in its new file before it leaves the old one, so at any moment it is in at least one.
/// A reader has no lock, and would miss a row that was unfolded between its opening of the one file and the other.
fn read_together(
    live_path: &Path,
    archive_path: &Path,
) -> Result<(Option<FileContents>, Option<Result<FileContents>>)> {
    const TRIES: usize = 100;
    for _ in 0..TRIES {
        let live = Opened::at(live_path)?;
        let archive = Opened::at(archive_path).transpose();
        if archive.is_none() || !live.as_ref().is_some_and(Opened::is_replaced) {
            return Ok((live.map(Opened::read).transpose()?, archive.map(|archive| archive?.read())));
        }
    }
    Err(keeps_changing(live_path))
}

/// Waits until the write that took the history to `length` has replaced the family file. One that has been staged for
/// longer than any save takes was killed.
fn await_save(real: &Path, length: u64) {
    const LONGEST_SAVE: Duration = Duration::from_secs(2);
    let staged_for =
        || fs::hidden_beside(real, "tmp").symlink_metadata().ok()?.modified().ok()?.elapsed().ok();
    while staged_for().is_some_and(|age| age < LONGEST_SAVE) && history::length(real) == length {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The error for a file that another program changed each time that it was read.
fn keeps_changing(path: &Path) -> Error {
    Error::new(ErrorKind::Io, "another program keeps changing the file")
        .in_file(path)
        .hint("try again when it has finished")
}

/// `NAME.suffix` beside `NAME.md`.
fn beside(real: &Path, suffix: &str) -> PathBuf {
    let is_markdown = real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    if is_markdown { real.with_extension(suffix) } else { real.with_added_extension(suffix) }
}

/// The archive of the family at `real`: `NAME.archive.md`.
pub fn archive_path(real: &Path) -> PathBuf {
    beside(real, "archive.md")
}

/// The family file that `path` is the archive of, going by its name.
pub fn family_of_archive(path: &Path) -> Option<PathBuf> {
    Some(path.with_file_name(format!("{}.md", path.file_name()?.to_str()?.strip_suffix(".archive.md")?)))
}
