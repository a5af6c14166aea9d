//! The lock that makes a family's writers take turns.
//!
//! It is on a file of its own, `.NAME.md.lock`, because a save replaces the family file and a lock on that would go
//! with the old one. The holder removes the lock file before it lets go, so a writer checks after locking that its
//! file still has that name.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::{fault, hidden_beside, open_now, platform};
use crate::base::error::{Error, ErrorKind, Result};

/// A lock that is held until this is dropped.
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// Locks out other writers of `target`. The system drops the lock of a process that dies.
    pub fn acquire(target: &Path, timeout: Duration) -> Result<Self> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(8);
        let path = hidden_beside(target, "lock");
        let began = Instant::now();
        let mut pause = Duration::from_micros(250);
        loop {
            let is_late = began.elapsed() >= timeout;
            match try_lock(&path) {
                Ok(Some(held)) => return Ok(Self { path, _held: held }),
                Err(cause) if is_late || !platform::may_be_held(&cause) => {
                    return Err(Error::io("take the lock", &path, &cause));
                }
                _ if is_late => {
                    let message = format!(
                        "another writer has held the lock for {}",
                        humantime::format_duration(timeout)
                    );
                    return Err(Error::new(ErrorKind::LockTimeout, message)
                        .in_file(target)
                        .hint(timeout_hint(&path)));
                }
                _ => std::thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// What to do about the lock file at `path`, which could not be taken in time.
fn timeout_hint(path: &Path) -> String {
    match open_now(path, OpenOptions::new().read(true)) {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            format!("{} is another user's; remove it if no writer is running", path.display())
        }
        _ => "try again, or wait longer with --lock-timeout".to_owned(),
    }
}

/// Opens the lock file, or makes it. `None` if its holder has just removed it, or its maker has yet to share it.
///
/// A killed writer leaves the file behind, so it is made open to all: whoever may write in the folder can take it over.
fn open_lock_file(path: &Path) -> io::Result<Option<File>> {
    match OpenOptions::new().read(true).write(true).create_new(true).open(path) {
        Ok(file) => {
            platform::share(&file);
            return Ok(Some(file));
        }
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
        Err(cause) => return Err(cause),
    }
    let opened = match open_now(path, OpenOptions::new().read(true).write(true)) {
        // The first release did not share its lock file. Only NFS needs more than reading to lock one.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            open_now(path, OpenOptions::new().read(true))
        }
        opened => opened,
    };
    match opened {
        Ok((file, _)) => Ok(Some(file)),
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
            Ok(None)
        }
        Err(cause) => Err(cause),
    }
}

/// Takes the lock at `path` without waiting. `None` if another writer has it.
fn try_lock(path: &Path) -> io::Result<Option<Handle>> {
    fault::point("lock")?;
    let Some(file) = open_lock_file(path)? else { return Ok(None) };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    // The last holder may have unlinked this file after it was opened here, and a third writer made a new one.
    let held = Handle::from_file(file)?;
    Ok(Handle::from_path(path).is_ok_and(|named| named == held).then_some(held))
}

impl Drop for Lock {
    /// Unlinks while still holding the lock, which goes when the handle closes.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
