//! Careful use of the file system: bounded reads, the lock, and the atomic save.
//!
//! A family may come from a cloned repository, so a read never follows a symlink, waits on a pipe or goes past a size
//! limit, unless its function says so.

pub mod fault;
pub mod lock;
mod platform;
pub mod private;
pub mod replacement;
pub mod save;

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

pub use self::platform::{create_private_folder, is_own, sync};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::markdown::source::DecodedText;

/// A file's bytes and its metadata, as of one moment.
pub struct FileContents {
    pub bytes: Vec<u8>,
    pub metadata: Metadata,
}

/// Where `path` really is, so that every writer locks and replaces the same file. A missing file is where it says.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    if !path.is_symlink() {
        return Ok(path.to_owned());
    }
    fs::canonicalize(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::new(ErrorKind::Io, "this is a link to a file that does not exist")
            .in_file(path)
            .hint("fix or remove the link"),
        _ => Error::io("follow the link", path, &cause),
    })
}

/// `path` in the one spelling that compares, or as it is if it does not exist.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Runs `action`, and again for a while if another process holds its file. Only Windows refuses for that reason,
/// where a reader or antivirus software may have the file open for a moment.
fn when_free<T>(mut action: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const TIMEOUT: Duration = Duration::from_secs(3);
    const PAUSE: Duration = Duration::from_millis(2);
    let began = Instant::now();
    loop {
        match action() {
            Err(cause) if platform::may_be_held(&cause) && began.elapsed() < TIMEOUT => {
                std::thread::sleep(PAUSE)
            }
            outcome => return outcome,
        }
    }
}

/// Renames a file, waiting for any process that holds it or its target.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| fs::rename(from, to))
}

/// Removes a file, waiting for any process that holds it.
pub fn remove_file(path: &Path) -> io::Result<()> {
    when_free(|| fs::remove_file(path))
}

/// Opens a regular file. It never follows a symlink, which a cloned repository could aim anywhere, and never waits on a pipe.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
    when_free(|| open_now(path, options))
}

fn open_now(path: &Path, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
    let irregular = || io::Error::other("it is not a regular file");
    let file = platform::no_follow(options).open(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => cause,
        _ if path.is_symlink() => io::Error::other("it is a symlink, which is not followed"),
        _ if path.is_dir() => irregular(),
        _ => cause,
    })?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(irregular()) }
}

/// A file that is open for reading. A save replaces a file and never changes it, so its contents are already fixed.
pub struct Opened<'a> {
    path: &'a Path,
    file: File,
    metadata: Metadata,
}

impl<'a> Opened<'a> {
    /// `None` if there is no such file.
    pub fn at(path: &'a Path) -> Result<Option<Self>> {
        match open(path, OpenOptions::new().read(true)) {
            Ok((file, metadata)) => Ok(Some(Self { path, file, metadata })),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io("read the file", path, &cause)),
        }
    }

    /// Whether a save has put another file at its path since it was opened.
    pub fn is_replaced(&self) -> bool {
        let held = self.file.try_clone().and_then(Handle::from_file);
        matches!((held, Handle::from_path(self.path)), (Ok(held), Ok(named)) if held != named)
    }

    /// The whole file, if it is within the size limit.
    pub fn read(self) -> Result<FileContents> {
        let Self { path, file, metadata } = self;
        let size = usize::try_from(metadata.len()).ok().filter(|&size| size <= limits::FILE_BYTES);
        let size = size.ok_or_else(|| limits::file_too_large().in_file(path))?;
        let bytes = read_past(file, size, limits::FILE_BYTES);
        Ok(FileContents { bytes: bytes.map_err(|cause| Error::io("read the file", path, &cause))?, metadata })
    }
}

/// A whole file within the size limit, or `None` if there is none.
pub fn read(path: &Path) -> Result<Option<FileContents>> {
    Opened::at(path)?.map(Opened::read).transpose()
}

/// Whether the file at `path` has this text. A missing file is empty.
pub fn holds(path: &Path, text: &str) -> Result<bool> {
    let bytes = read(path)?.map(|contents| contents.bytes).unwrap_or_default();
    Ok(bytes == text.as_bytes() || DecodedText::decode(bytes).is_ok_and(|source| source.text == text))
}

/// All of `source`, or one byte past `limit`, so that the caller can tell that there is too much.
pub fn read_past(source: impl Read, expected: usize, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives a new file the mode and the owner of another.
pub fn make_like(file: &File, like: &Metadata) -> io::Result<()> {
    platform::keep_owner(file, like);
    file.set_permissions(like.permissions())
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, &cause))
}

/// `.NAME.suffix` beside `path`.
pub fn hidden_beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".".as_ref(), suffix.as_ref()]);
    path.with_file_name(name)
}

/// The text of a file that the user has named, which may be a link or a pipe.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = File::open(path).and_then(|file| read_past(file, 0, limits::FILE_BYTES));
    let bytes = bytes.map_err(|cause| Error::io("read the file", path, &cause))?;
    Ok(DecodedText::decode(bytes).map_err(|error| error.in_file(path))?.text)
}

/// Whether a file can be made in `folder`. Only trying tells of a sandbox or a read-only mount.
pub fn is_writable(folder: &Path) -> bool {
    let probe = folder.join(format!(".famfile-probe-{}", std::process::id()));
    folder.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
        && std::fs::File::create_new(&probe).is_ok()
        && std::fs::remove_file(&probe).is_ok()
}
