//! The project around a folder, and the paths of the families in it.
//!
//! A project is a git checkout, or else a single folder. It may have a family at its root, and has one for each thread
//! (a host's conversation) in `.famfile/THREAD/`. A linked worktree also sees the threads of its main checkout. Git's
//! files are read directly, since running git would cost more than most commands.

use std::env;
use std::path::{Component, Path, PathBuf};

use super::env::{holds_home, variable, with_home};
use super::routes::{self, Routes};
use super::{FILE_NAME, Store, fs};
use crate::base::error::{Error, Result};
pub(super) use crate::base::names::ROOT_NAME;
use crate::base::names::is_safe_name;
use crate::base::text::shorten;

/// A project, and the folder in it from which families are looked for.
#[derive(Debug, Clone)]
pub struct Project {
    pub(super) start: PathBuf,
    /// The git repository's root; outside one, `start`.
    pub top: PathBuf,
}

/// The text of one of git's own small files.
pub(super) fn read_git_file(path: &Path) -> Option<String> {
    fs::read(path).ok().flatten().map(|file| String::from_utf8_lossy(&file.bytes).into_owned())
}

/// The folder that holds the repository whose checkout is `top`. All of its worktrees share it.
pub fn git_folder(top: &Path) -> PathBuf {
    let git = top.join(".git");
    // A linked worktree names a folder of its own, which in turn names the shared one.
    match read_git_file(&git).as_deref().and_then(|link| link.strip_prefix("gitdir:")) {
        Some(own) => {
            let own = top.join(own.trim());
            own.join(read_git_file(&own.join("commondir")).unwrap_or_default().trim())
        }
        None => git,
    }
}

impl Project {
    /// The project of the working directory.
    pub fn current() -> Result<Self> {
        Ok(Self::around(
            &env::current_dir()
                .map_err(|cause| Error::io("find the working directory", Path::new("."), &cause))?,
        ))
    }

    /// The project that holds the folder `start`.
    pub fn around(start: &Path) -> Self {
        let start = std::path::absolute(start).unwrap_or_else(|_| start.to_owned());
        let top = start.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&start).to_owned();
        Self { start, top }
    }

    /// `path` from the file system's root, with no `.` or `..` in it.
    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        let mut absolute = PathBuf::new();
        for part in self.start.join(path).components() {
            if part == Component::ParentDir {
                absolute.pop();
            } else {
                absolute.push(part);
            }
        }
        absolute
    }

    /// `path` from the folder where the search starts, if it lies below that.
    pub fn shortest(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.start).unwrap_or(path).to_owned()
    }

    /// The thread in whose folder the file at `absolute` is.
    pub(crate) fn thread_of(&self, absolute: &Path) -> Option<String> {
        let folder = absolute.parent().filter(|folder| folder.parent() == Some(&self.root()))?;
        Some(folder.file_name()?.to_string_lossy().into_owned())
    }

    /// The folder of threads' families.
    pub fn root(&self) -> PathBuf {
        variable("FAMFILE_ROOT")
            .map_or_else(|| self.top.join(ROOT_NAME), |root| self.absolute(&with_home(root)))
    }

    /// The root of the main checkout, if this is a linked worktree and its repository is not bare.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let common = Some(self.absolute(&git_folder(&self.top))).filter(|common| common.ends_with(".git"))?;
        let main = common.parent().filter(|main| *main != self.top)?;
        let config = read_git_file(&common.join("config"))?;
        let is_bare = config.lines().any(|line| line.split_whitespace().collect::<String>() == "bare=true");
        (!is_bare).then(|| main.to_owned())
    }

    /// The main checkout, whose families a linked worktree shares unless `FAMFILE_ROOT` says where they are.
    pub fn main_project(&self) -> Option<Self> {
        if variable("FAMFILE_ROOT").is_some() {
            return None;
        }
        let top = self.main_checkout()?;
        Some(Self { start: top.clone(), top })
    }

    /// The other project whose threads are this one's too. That is the main checkout of a linked worktree, and outside git,
    /// where nothing marks a project's root, the nearest folder above that has threads of the user's own and is not their home.
    pub(crate) fn outer_project(&self) -> Option<Self> {
        if self.top.join(".git").exists() || variable("FAMFILE_ROOT").is_some() {
            return self.main_project();
        }
        let mut folders = self.top.ancestors().skip(1).take_while(|folder| !holds_home(folder));
        let has_threads = |folder: &&Path| {
            folder.join(ROOT_NAME).symlink_metadata().is_ok_and(|root| root.is_dir() && fs::is_own(&root))
        };
        folders.find(has_threads).map(|top| Self { start: top.to_owned(), top: top.to_owned() })
    }

    /// A thread's family, if `id` is safe as the name of a folder. One that only the main checkout has is found there.
    pub fn thread(&self, id: &str) -> Result<Store> {
        if !is_safe_name(id) {
            let error = Error::usage(format!("`{}` cannot be a thread id", shorten(id, 60)));
            return Err(
                error.hint("use letters, digits and `_`, and after the first character also `.` and `-`")
            );
        }
        let found = self.thread_in_either_checkout(id);
        if found.path.exists() {
            return Ok(found);
        }
        // A conversation that was cleared goes on under a new id, which then names the same family.
        let route = self.routes().of(id).filter(|route| is_safe_name(&route.conversation));
        Ok(route.map_or(found, |route| self.thread_in_either_checkout(&route.conversation)))
    }

    fn thread_in_either_checkout(&self, id: &str) -> Store {
        let in_root =
            |root: PathBuf| Store { root: Some(root.clone()), ..Store::at(root.join(id).join(FILE_NAME)) };
        let own = in_root(self.root());
        if own.path.exists() {
            return own;
        }
        self.outer_project()
            .map(|outer| outer.root())
            .filter(|root| root.join(id).exists())
            .map_or(own, in_root)
    }

    /// The folders of the project's threads: its own, and its outer project's.
    pub fn roots(&self) -> Vec<PathBuf> {
        [self.root()].into_iter().chain(self.outer_project().map(|outer| outer.root())).collect()
    }

    /// The routes from hosts' sessions to this project's threads.
    pub fn routes(&self) -> Routes {
        Routes(self.roots().into_iter().map(|root| root.join(routes::FOLDER)).collect())
    }

    /// As [`Self::thread`], but a new family goes into the main checkout, since a host may remove its worktree.
    pub(crate) fn lasting_thread(&self, id: &str) -> Result<Store> {
        let found = self.thread(id)?;
        let can_write =
            |main: &Self| fs::is_writable(&if main.root().exists() { main.root() } else { main.top.clone() });
        match self.main_project() {
            Some(main) if !fs::folder_of(&found.path).exists() && can_write(&main) => main.thread(id),
            _ => Ok(found),
        }
    }

    /// The family at `path`. Where that is under the threads' root, creating it also makes the root ignore itself.
    pub fn file(&self, path: PathBuf) -> Store {
        let path = self.start.join(with_home(path));
        let holds_it = |root: &PathBuf| path.starts_with(root);
        let of_main = || self.outer_project().map(|outer| outer.root()).filter(holds_it);
        let root = Some(self.root()).filter(holds_it).or_else(of_main);
        // A hook may have exported a new session's path before it was known to go on with an earlier family.
        if let Some(thread) = self.thread_of(&path)
            && path.ends_with(FILE_NAME)
            && !path.exists()
            && let Ok(store) = self.thread(&thread)
            && store.path.exists()
        {
            return store;
        }
        Store { root, ..Store::at(path) }
    }

    /// The family file at the project's root, which need not exist.
    pub fn at_top(&self) -> Store {
        Store::at(self.top.join(FILE_NAME))
    }
}
