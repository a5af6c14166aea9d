//! `install`: sets up hosts, or git's merge driver.
//!
//! The changes are planned first and then written. If a file changes in between, the plan is made again, so that no one
//! else's edit is lost.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::shell::quote;
use crate::command::input::named;
use crate::command::invocation::{Command, CommandUsage, Invocation, Response};
use crate::command::{Report, Request, Workspace, diff};
use crate::host::install::hosts::InstallOptions;
use crate::host::install::{FileChange, Installation, git, hosts};
use crate::host::setup::{InstallScope, InstallSite};
use crate::host::{HOSTS, Host};
use crate::render::{Output, Render, Terminal};
use crate::store::fs::lock::Lock;
use crate::store::fs::save;
use crate::store::locate::{Project, git_folder};

#[derive(Clone, Copy)]
pub enum InstallTarget {
    Host(Host),
    Git,
}

/// Set up a host's hooks and skill, or git's merge driver
#[derive(Args)]
pub struct InstallArgs {
    /// What to set up [default: each host that is found]
    #[arg(value_parser = named(targets()))]
    pub target: Option<InstallTarget>,
    /// In the settings that the team shares
    #[arg(long)]
    pub project: bool,
    /// In your own settings, for every project
    #[arg(long, conflicts_with = "project")]
    pub user: bool,
    /// Hold the agent back once if it stops with a child open, and refuse a planned child that cannot start
    #[arg(long)]
    pub block: bool,
    /// Undo an earlier --block
    #[arg(long, conflicts_with = "block")]
    pub no_block: bool,
    /// Also register the MCP server in the project
    #[arg(long)]
    pub mcp: bool,
    /// Take famfile's own entries out again
    #[arg(long)]
    pub remove: bool,
}

impl Command for InstallArgs {
    const USAGE: CommandUsage =
        CommandUsage { example: "install claude --block", honours: &["json", "dry_run"] };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

fn targets() -> Vec<(&'static str, InstallTarget)> {
    HOSTS
        .iter()
        .map(|&host| (host.name(), InstallTarget::Host(host)))
        .chain([("git", InstallTarget::Git)])
        .collect()
}

#[derive(Debug, Serialize)]
pub struct InstallReport {
    pub changed: bool,
    /// The hosts that were dealt with.
    pub hosts: Vec<&'static str>,
    pub files: Vec<ChangedFile>,
    pub commands: Vec<String>,
    /// What the user must still do.
    pub next: Vec<String>,
    /// Only a dry run has one.
    pub diff: Option<String>,
    /// The hosts that were found, where none was named.
    #[serde(skip)]
    pub found: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct ChangedFile {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    #[serde(skip)]
    pub fate: FileAction,
}

#[derive(Debug, Clone, Copy)]
pub enum FileAction {
    Created,
    Updated,
    Removed,
}

impl Request for InstallArgs {
    type Report = InstallReport;

    fn run(self, workspace: &Workspace) -> Result<InstallReport> {
        /// A plan is made again if another install, the host or a person has changed a file meanwhile.
        const TRIES: usize = 50;
        let project = &workspace.project;
        let is_dry = workspace.settings.dry_run;
        let lock_timeout = workspace.settings.lock_timeout.unwrap_or(Duration::from_secs(10));
        let mut changed = PathBuf::new();
        for _ in 0..TRIES {
            let (installation, chosen) = self.plan(project)?;
            if !is_dry && let Some(path) = installation.write_files(lock_timeout)? {
                changed = path;
                continue;
            }
            if !is_dry && !installation.git_config.is_empty() {
                // Git refuses a second writer of its settings, and does not wait.
                let _lock = Lock::acquire(&git_folder(&project.top).join("famfile"), lock_timeout)?;
                installation
                    .git_config
                    .iter()
                    .try_for_each(|arguments| git::configure(project, arguments))?;
            }
            return Ok(self.report(installation, &chosen, is_dry));
        }
        Err(save::changed_meanwhile(&changed))
    }
}

impl InstallArgs {
    /// Works out all the changes without making any. It returns them with the hosts that they are for.
    fn plan(&self, project: &Project) -> Result<(Installation, Vec<Host>)> {
        let scope = match (self.user, self.project) {
            (true, _) => InstallScope::User,
            (_, true) => InstallScope::Project,
            _ => InstallScope::Local,
        };
        // With neither flag, an earlier choice stays.
        let block = (self.block || self.no_block).then_some(self.block);
        let options = InstallOptions { scope, block, mcp: self.mcp, remove: self.remove };
        let mut installation = Installation::default();
        let chosen = match self.target {
            Some(InstallTarget::Git)
                if options.block.is_some() || options.mcp || options.scope == InstallScope::User =>
            {
                return Err(Error::usage("--user, --block and --mcp are for hosts")
                    .hint("run `famfile install git` in each repository"));
            }
            Some(InstallTarget::Git) => {
                git::plan(&mut installation, project, options.remove)?;
                Vec::new()
            }
            Some(InstallTarget::Host(host)) => vec![host],
            None => found_hosts(&InstallSite::of(project), options)?,
        };
        for &host in &chosen {
            // Among several hosts, one that cannot block is still set up.
            let may_block = self.target.is_some() || host.hooks(true).is_ok();
            let block = if may_block { options.block } else { None };
            hosts::plan(&mut installation, project, host, InstallOptions { block, ..options })?;
        }
        if !options.remove && chosen.iter().any(|host| host.transcripts().is_some()) {
            installation.tell("run `famfile import`, which adds this project's past conversations");
        }
        Ok((installation, chosen))
    }

    fn report(&self, installation: Installation, chosen: &[Host], is_dry: bool) -> InstallReport {
        let Installation { files, git_config, next } = installation;
        let diffs =
            || files.iter().map(|file| diff::unified(&file.path, &file.before, &file.after)).collect();
        InstallReport {
            changed: !files.is_empty() || !git_config.is_empty(),
            hosts: chosen.iter().map(|host| host.name()).collect(),
            diff: is_dry.then(diffs),
            files: files.into_iter().map(ChangedFile::from).collect(),
            commands: git_config.iter().map(|arguments| git_command(arguments)).collect(),
            next,
            found: if self.target.is_none() {
                chosen.iter().map(|host| host.title()).collect()
            } else {
                Vec::new()
            },
        }
    }
}

/// The hosts that are in use on this machine or in this project. To find none is an error, except when removing.
fn found_hosts(site: &InstallSite, options: InstallOptions) -> Result<Vec<Host>> {
    let is_found = |host: &Host| {
        host.places(site, options.scope).is_ok()
            && (host.is_present(site) || !hosts::set_ups(*host, site).is_empty())
    };
    let found: Vec<Host> = HOSTS.iter().copied().filter(is_found).collect();
    if found.is_empty() && !options.remove {
        let names: Vec<&str> = HOSTS.iter().map(|host| host.name()).collect();
        return Err(Error::usage(
            "no agent host was found on the PATH, in the project or in the home folder",
        )
        .hint(format!("run `famfile install HOST` with one of {}", names.join(", "))));
    }
    Ok(found)
}

fn git_command(arguments: &[&str]) -> String {
    let words: Vec<String> = arguments.iter().map(|word| quote(word)).collect();
    format!("git config {}", words.join(" "))
}

impl From<FileChange> for ChangedFile {
    fn from(file: FileChange) -> Self {
        let fate = match (file.before.is_empty(), file.after.is_empty()) {
            (true, _) => FileAction::Created,
            (_, true) => FileAction::Removed,
            _ => FileAction::Updated,
        };
        Self { path: file.path, fate }
    }
}

impl Report for InstallReport {
    fn has_written(&self) -> bool {
        self.changed && self.diff.is_none()
    }
}

impl Render for InstallReport {
    fn render(&self, _: Terminal) -> Output {
        if let Some(diff) = &self.diff {
            let notes = self.commands.iter().map(|command| format!("would run {command}")).collect();
            return Output { notes, ..Output::text(diff.clone()) };
        }
        let mut output = Output::default();
        if !self.found.is_empty() {
            output.line(format!("found {}", self.found.join(", ")));
        }
        for file in &self.files {
            let verb = match file.fate {
                FileAction::Created => "created",
                FileAction::Updated => "updated",
                FileAction::Removed => "removed",
            };
            output.line(format!("{verb} {}", file.path.display()));
        }
        for command in &self.commands {
            output.line(format!("ran {command}"));
        }
        if !self.changed {
            output.line("nothing to change");
        }
        for step in &self.next {
            output.line(format!("next: {step}"));
        }
        output
    }
}
