//! The search of a host's folders for its past sessions, and the files that each session has.
//!
//! A folder that cannot be listed becomes an error of the search, so that it is not taken for one without sessions.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Error;
use crate::family::op::observe::{Activity, ChildInfo};
use crate::markdown::read::timestamp::Timestamp;

/// A conversation that a host has kept.
#[derive(Debug, Clone, Default)]
pub struct Session {
    pub id: String,
    /// The folder in which it began, if its transcripts say.
    pub folder: Option<PathBuf>,
    /// The names of the host's folders that hold it. Each is a project's path, with `-` for all but letters and digits.
    pub folder_names: Vec<String>,
    /// The address of its repository's remote, if the host recorded one.
    pub repository: Option<String>,
    /// The time of its first line.
    pub began: Option<Timestamp>,
    /// The root's transcripts, in order.
    pub roots: Vec<PathBuf>,
    /// The files of its children.
    pub others: Vec<PathBuf>,
    /// The root transcripts of other sessions from which this one may have copied calls.
    pub sources: Vec<PathBuf>,
    /// The ids of the children that have a file in any of the host's sessions. If such a child has none in this
    /// session, then the call that started it is a copy.
    pub children_with_files: Arc<HashSet<String>>,
    /// Set if the conversation is in a database. It then has no files of its own.
    pub database: Option<InDatabase>,
}

/// Where a conversation is stored, in a host that keeps all of them in one database.
#[derive(Debug, Clone)]
pub struct InDatabase {
    pub file: PathBuf,
    /// The write-ahead log, which takes each change before `file` does.
    pub log: PathBuf,
    /// When the conversation or one of its children last changed.
    pub updated: Option<Timestamp>,
}

impl Session {
    /// The files that hold the conversation. Any change to it changes one of them.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let of_database = self.database.iter().flat_map(|database| [&database.file, &database.log]);
        self.roots.iter().chain(&self.others).chain(of_database)
    }
}

/// What a search for sessions has found so far.
#[derive(Default)]
pub struct SessionSearch {
    pub sessions: Vec<Session>,
    /// Each folder in which a host keeps its sessions, whether or not it exists.
    pub host_folders: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

impl SessionSearch {
    /// What is in `folder`, where a host keeps the sessions of all projects.
    pub fn list_host_folder(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.host_folders.push(folder.to_owned());
        self.list(folder)
    }

    /// What is in `folder`, in order. A folder that is missing is empty.
    pub fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        let listed =
            std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.unwrap_or_else(|cause| {
            let is_missing = matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
            // Systems differ in the error that they give for a file.
            if !is_missing && !folder.is_file() {
                self.errors.push(Error::io("list the folder", folder, &cause));
            }
            Vec::new()
        });
        paths.sort();
        paths
    }
}

/// The error for a transcript that cannot be read.
pub fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::io("read the transcript", path, cause)
}

/// A file's name, as text.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// A child as its own files describe it, before its transcript is read.
#[derive(Default)]
pub struct ChildSource {
    pub child_info: ChildInfo,
    pub files: Vec<PathBuf>,
    /// The ids that its later files have.
    pub other_ids: Vec<String>,
    /// An ending that the host has noted apart from the transcripts.
    pub noted: Option<Activity>,
    pub teammate: Option<Teammate>,
}

/// Marks a file as a teammate's: a child that stays to be sent messages. It can get a new file, with a new id, for
/// each turn.
pub struct Teammate {
    /// The alias that its spawn has too.
    pub alias: String,
    /// The time of the file's first line.
    pub began: Option<Timestamp>,
}

impl ChildSource {
    pub fn new(child_info: ChildInfo, file: &Path) -> Self {
        Self { child_info, files: vec![file.to_owned()], ..Self::default() }
    }
}
