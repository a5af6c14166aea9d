//! What differs between Unix and Windows in the file system. Both versions have the same functions.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::fs::{File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
    }

    /// Only root may give a file away, and only root would otherwise take one over, so a failure is no error.
    pub fn keep_owner(file: &File, original: &Metadata) {
        let _ = fchown(file, Some(original.uid()), Some(original.gid()));
    }

    /// Whether the file belongs to the user who runs famfile.
    pub fn is_own(file: &Metadata) -> bool {
        file.uid() == rustix::process::geteuid().as_raw()
    }

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
    }

    pub fn owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }

    /// Whether others had any right in `folder`. A file system that has no modes refuses the change, which is no error.
    pub fn keep_others_out(folder: &Path, metadata: &Metadata) -> bool {
        let is_open = metadata.mode() & 0o077 != 0;
        if is_open {
            let _ = std::fs::set_permissions(folder, Permissions::from_mode(metadata.mode() & 0o7700));
        }
        is_open
    }

    /// Writes `file` through to its disk.
    pub fn sync(file: &File) -> io::Result<()> {
        or_plain_sync(file, file.sync_all())
    }

    /// On macOS the standard library asks for `F_FULLFSYNC`, which a network share may not have. If `full_sync` failed
    /// for that reason, a plain `fsync` is the best that the share can do.
    fn or_plain_sync(file: &File, full_sync: io::Result<()>) -> io::Result<()> {
        const UNSUPPORTED: [i32; 4] = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL];
        match full_sync {
            Err(cause) if cause.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code)) => {
                Ok(rustix::fs::fsync(file)?)
            }
            outcome => outcome,
        }
    }

    pub fn sync_folder(folder: &Path) -> io::Result<()> {
        sync(&File::open(folder)?)
    }

    /// Lets every user open `file`, whatever the umask. A file system that has no modes needs none.
    pub fn share(file: &File) {
        let _ = file.set_permissions(Permissions::from_mode(0o666));
    }

    /// Whether `cause` may mean only that another process has the file open, which Unix never minds.
    pub fn may_be_held(_: &io::Error) -> bool {
        false
    }

    #[test]
    fn only_a_full_sync_that_is_not_supported_falls_back_on_a_plain_one() {
        let file = tempfile::tempfile().unwrap();
        let after = |code| or_plain_sync(&file, Err(io::Error::from_raw_os_error(code)));
        assert!(after(libc::ENOTSUP).is_ok());
        assert_eq!(after(libc::ENOSPC).unwrap_err().raw_os_error(), Some(libc::ENOSPC));
    }
}

#[cfg(windows)]
mod imp {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;

    pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
        const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
        options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }

    /// A new file takes its access rights from its folder.
    pub fn keep_owner(_: &File, _: &Metadata) {}

    /// The standard library cannot tell a file's owner here, so only the bound of the home folder holds.
    pub fn is_own(_: &Metadata) -> bool {
        true
    }

    /// A new folder takes its access rights from the one above it.
    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    pub fn owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn keep_others_out(_: &Path, _: &Metadata) -> bool {
        false
    }

    /// Writes `file` through to its disk.
    pub fn sync(file: &File) -> io::Result<()> {
        file.sync_all()
    }

    /// Windows cannot sync a folder; NTFS journals the rename.
    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    /// A new file takes its access rights from its folder.
    pub fn share(_: &File) {}

    /// Access is denied to a file that is being deleted, and to a rename over one that is open.
    pub fn may_be_held(cause: &io::Error) -> bool {
        const ERROR_ACCESS_DENIED: i32 = 5;
        const ERROR_SHARING_VIOLATION: i32 = 32;
        matches!(cause.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    }
}
