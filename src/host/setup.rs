//! The types in which an adapter describes its host's settings, for `install` and `doctor`.
//!
//! They only describe. `install/` makes the changes, so that every host's files are edited with the same care.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::store::env::variable;
use crate::store::locate::Project;

/// Whose settings the hooks are installed in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum InstallScope {
    /// This clone's, where the host has such settings; else the project's.
    #[default]
    Local,
    Project,
    User,
}

impl InstallScope {
    pub const ALL: [Self; 3] = [Self::Local, Self::Project, Self::User];

    /// The flag of `install` that asks for it, with a space before it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Local => "",
            Self::Project => " --project",
            Self::User => " --user",
        }
    }
}

/// The folders in which a host's settings can be.
#[derive(Debug)]
pub struct InstallSite {
    /// The working directory.
    pub start: PathBuf,
    /// The project's root.
    pub top: PathBuf,
    /// The main checkout's root, if the project is a linked worktree.
    pub main: Option<PathBuf>,
    pub home: Option<PathBuf>,
}

impl InstallSite {
    pub fn of(project: &Project) -> Self {
        Self {
            start: project.absolute(Path::new(".")),
            top: project.top.clone(),
            main: project.main_checkout(),
            home: std::env::home_dir(),
        }
    }

    /// The folder that holds the settings of `scope`: the home folder for the user's, and otherwise the project's
    /// root.
    pub fn base(&self, scope: InstallScope) -> Result<PathBuf> {
        if scope != InstallScope::User {
            return Ok(self.top.clone());
        }
        self.home.clone().ok_or_else(|| Error::usage("there is no home folder").hint("set HOME"))
    }

    /// The host's folder `name`, such as `.claude`, for `scope`. The environment variable `moved_by` can move the
    /// user's.
    pub fn folder(&self, scope: InstallScope, name: &str, moved_by: &str) -> Result<PathBuf> {
        match variable(moved_by) {
            Some(folder) if scope == InstallScope::User => Ok(folder),
            _ => Ok(self.base(scope)?.join(name)),
        }
    }
}

/// Where one host keeps its hooks and its skills.
#[derive(Debug)]
pub struct SettingsPaths {
    /// The file that holds the hooks.
    pub hooks: PathBuf,
    /// Whether that file is one person's, so that git should ignore it.
    pub is_personal: bool,
    /// The folder of skills.
    pub skills: PathBuf,
}

/// The hooks to install, in the form that the host takes them.
#[derive(Debug)]
pub enum Hooks {
    /// Entries in the `hooks` object of a JSON file that may also hold the user's own.
    Entries {
        /// Top-level keys that the file must have, with the values to give them if it does not.
        required: Vec<(&'static str, Value)>,
        /// Each event, and the entry to add to its list.
        entries: Vec<(String, Value)>,
    },
    /// A whole file, such as a plugin. It must hold [`OWN_FILE_MARK`], or a command that `install` wrote.
    File(String),
}

/// The words by which a whole file is known to be famfile's, and so safe to replace or remove.
pub const OWN_FILE_MARK: &str = "Written by `famfile install`";

/// The registration of the MCP server.
#[derive(Debug)]
pub struct McpRegistration {
    /// A JSON file, or a TOML one if its name ends so.
    pub file: PathBuf,
    /// The top-level key under which servers are listed by name.
    pub key: &'static str,
    pub entry: Value,
    /// What the user has to approve, since famfile grants no permission.
    pub approval: &'static str,
}

impl McpRegistration {
    pub fn is_toml(&self) -> bool {
        self.file.extension().is_some_and(|extension| extension == "toml")
    }

    /// The registration that most hosts take: an entry under `mcpServers` in `file`.
    pub fn usual(file: PathBuf, approval: &'static str) -> Self {
        Self { file, key: "mcpServers", entry: json!({"command": "famfile", "args": ["mcp"]}), approval }
    }
}

/// Something that `doctor` has found wrong with the setup, and how to fix it.
#[derive(Debug, Serialize)]
pub struct SetupProblem {
    pub problem: String,
    /// The command or the step that fixes it.
    pub remedy: String,
}

impl SetupProblem {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), remedy: remedy.into() }
    }
}

/// The command line of a hook. It needs no quoting, so it means the same in every shell.
pub fn command(host: &str, event: Option<&str>, block: bool) -> String {
    let event = event.map(|event| format!(" --event {event}")).unwrap_or_default();
    format!("famfile hook {host}{event}{}", if block { " --block" } else { "" })
}

/// The shell in which a host runs a hook's command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const ALL: [Self; 2] = [Self::Posix, Self::PowerShell];
    /// That of a host which uses PowerShell on Windows.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// What to put after a command so that it succeeds even if famfile is missing, where a failure would block a tool.
    pub fn never_failing(self) -> &'static str {
        match self {
            Self::Posix => " || true",
            Self::PowerShell => "; exit 0",
        }
    }
}
