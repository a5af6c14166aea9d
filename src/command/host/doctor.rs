//! `doctor`: why is nothing recorded?

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::Args;
use serde::Serialize;

use super::import::ImportedConversation;
use super::silent_hooks::{LAST_WEEK, past_conversations, silent_hooks, unrecorded};
use crate::base::error::Result;
use crate::base::json;
use crate::base::parallel::long_jobs_in_parallel;
use crate::base::shell::quote;
use crate::base::text::count;
use crate::command::invocation::{Command, CommandUsage, Invocation, Response};

use crate::command::workspace::Purpose;
use crate::command::{Exit, Report, Request, Workspace};
use crate::host::install::git::Driver;
use crate::host::install::hosts::InstalledHooks;
use crate::host::install::{git, hosts};
use crate::host::setup::InstallSite;
use crate::host::version::installed_version;
use crate::host::{HOSTS, Host};
use crate::render::words::short_age;
use crate::render::{Output, Render, Terminal};
use crate::store::locate::Project;
use crate::store::sidecar::{Sidecar, state};
use crate::store::{Store, fs, privacy, tracking};

pub use crate::host::setup::SetupProblem;

/// Say why hooks record nothing, and how to fix it
#[derive(Debug, Args)]
pub struct DoctorArgs;

impl Command for DoctorArgs {
    const USAGE: CommandUsage = CommandUsage { example: "doctor", honours: &["json"] };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct DoctorReport {
    pub ok: bool,
    /// Where hooks find famfile.
    pub program: Option<String>,
    /// The hosts that are set up, or have a problem.
    pub hosts: Vec<HostHealth>,
    /// How many events wait to be saved, in all of the project's families.
    pub queued: usize,
    /// `current`, `outdated` or `missing`.
    pub merge_driver: &'static str,
    /// Where prompts and whole answers are kept. `None` if the user has no home.
    pub state_folder: Option<StateFolder>,
    /// The problems that are no single host's.
    #[serde(rename = "faults")]
    pub problems: Vec<SetupProblem>,
}

#[derive(Debug, Serialize)]
pub struct StateFolder {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    /// The size of all that it holds, for every project.
    pub bytes: u64,
}

#[derive(Debug, Serialize)]
pub struct HostHealth {
    pub host: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    /// The files that hold famfile's hooks. There is none where a plugin has them.
    #[serde(serialize_with = "json::paths")]
    pub files: Vec<PathBuf>,
    pub is_set_up: bool,
    /// What its program says, if that is on the `PATH`.
    pub version: Option<String>,
    /// The versions with which famfile has been run.
    pub tested_versions: &'static [&'static str],
    /// How long ago a hook last recorded something in this project.
    pub last_event_seconds: Option<u64>,
    #[serde(rename = "faults")]
    pub problems: Vec<SetupProblem>,
}

impl Request for DoctorArgs {
    type Report = DoctorReport;

    fn run(self, workspace: &Workspace) -> Result<DoctorReport> {
        let project = &workspace.project;
        let site = InstallSite::of(&workspace.project);
        let mut families: Vec<Store> = project
            .threads()
            .into_iter()
            .filter(|location| location.thread.is_some())
            .map(|location| location.store)
            .filter(Store::exists)
            .collect();
        families.extend(
            workspace
                .family(Purpose::Use)
                .ok()
                .filter(|own| families.iter().all(|store| store.path() != own.path())),
        );
        let recent = past_conversations(workspace, Vec::new(), LAST_WEEK);
        // Asking a host for its version can take seconds.
        let mut hosts =
            long_jobs_in_parallel(HOSTS, |&host| health(host, workspace, &site, &families, &recent));
        hosts.retain(|host| host.is_set_up || !host.problems.is_empty());
        let program = hosts::program_on_path();
        let mut problems = Vec::new();
        if hosts.is_empty() {
            problems.push(nothing_set_up(&site));
        } else if program.is_none() {
            problems.push(not_on_path());
        }
        problems.extend(state::unwritable().map(|folder| unwritable_state_folder(&folder)));
        problems.extend(unmigrated(&families));
        problems.extend(families.iter().flat_map(|store| problems_with_git(project, store)));
        problems.extend(unrecorded(&recent));
        let queued = queued_events(&families, &mut problems);
        let merge_driver = merge_driver(project, &mut problems);
        Ok(DoctorReport {
            ok: problems.is_empty() && hosts.iter().all(|host| host.problems.is_empty()),
            program: program.map(|program| program.display().to_string()),
            hosts,
            queued,
            merge_driver,
            state_folder: state::root().map(|path| StateFolder { bytes: state::size_of(&path), path }),
            problems,
        })
    }
}

impl Report for DoctorReport {
    fn exit(&self) -> Exit {
        if self.ok { Exit::Done } else { Exit::No }
    }
}

/// `recent` holds every host's conversations of the last week.
fn health(
    host: Host,
    workspace: &Workspace,
    site: &InstallSite,
    families: &[Store],
    recent: &[ImportedConversation],
) -> HostHealth {
    let mut files = Vec::new();
    let mut problems = Vec::new();
    for set_up in hosts::set_ups(host, site) {
        match set_up {
            Ok(set_up) => {
                if !set_up.is_current {
                    let problem = format!(
                        "the hooks in {} are out of date, and miss some events",
                        set_up.file.display()
                    );
                    problems.push(install_again(problem, host, &set_up));
                } else if let Some(skill) = hosts::outdated_skill(host, site, &set_up) {
                    problems.push(install_again(
                        format!("the skill {} is out of date", skill.display()),
                        host,
                        &set_up,
                    ));
                }
                files.push(set_up.file);
            }
            Err(error) => {
                problems.push(SetupProblem::new(
                    error.to_string(),
                    format!("then run `famfile install {}`", host.name()),
                ));
            }
        }
    }
    problems.extend(host.problems(site, &files));
    // Any problem so far explains the silence, and has a better remedy.
    if problems.is_empty() {
        problems.extend(silent_hooks(workspace, host, &files, recent));
    }
    let is_set_up = !files.is_empty() || host.has_hooks_elsewhere(site);
    HostHealth {
        host: host.name(),
        title: host.title(),
        is_set_up,
        version: if is_set_up { installed_version(host) } else { None },
        tested_versions: host.tested_versions(),
        files,
        last_event_seconds: last_event(host, site, families).map(|age| age.as_secs()),
        problems,
    }
}

fn install_again(problem: String, host: Host, set_up: &InstalledHooks) -> SetupProblem {
    let block = if set_up.blocks { " --block" } else { "" };
    SetupProblem::new(problem, format!("run `famfile install {}{}{block}`", host.name(), set_up.scope.flag()))
}

fn nothing_set_up(site: &InstallSite) -> SetupProblem {
    let remedy = if HOSTS.iter().any(|host| host.is_present(site)) {
        "run `famfile install`, which sets up each host that it finds".to_owned()
    } else {
        let names: Vec<&str> = HOSTS.iter().map(|host| host.name()).collect();
        format!("run `famfile install HOST` with one of {}", names.join(", "))
    };
    SetupProblem::new("no host is set up to run famfile's hooks here", remedy)
}

fn unwritable_state_folder(folder: &Path) -> SetupProblem {
    SetupProblem::new(
        format!(
            "the state folder {} cannot be written, so no whole answer, prompt or title is kept",
            folder.display()
        ),
        "make it writable, or set XDG_STATE_HOME to a folder that is",
    )
}

/// The first family beside which an earlier release has left private text.
fn unmigrated(families: &[Store]) -> Option<SetupProblem> {
    let has_text =
        |store: &&Store| fs::resolve(store.path()).is_ok_and(|real| Sidecar::of(&real).has_unmigrated_text());
    let store = families.iter().find(has_text)?;
    let path = store.path().to_string_lossy();
    let command =
        if store.is_under_root() { "import".to_owned() } else { format!("init --file {}", quote(&path)) };
    Some(SetupProblem::new(
        format!("prompts or answers of {path} are still inside the project"),
        format!("run `famfile {command}`, which moves them to the state folder"),
    ))
}

fn not_on_path() -> SetupProblem {
    let program = std::env::current_exe().unwrap_or_default();
    let folder = fs::folder_of(&program).to_string_lossy();
    let remedy = if cfg!(windows) {
        format!("add {folder} to the PATH")
    } else {
        format!("run `export PATH={}:\"$PATH\"` in the shell that starts the host", quote(&folder))
    };
    SetupProblem::new("famfile is not on the PATH, and the hooks call it by name", remedy)
}

/// The age of the newest family that the host has written, or of its newest conversation if that has none.
fn last_event(host: Host, site: &InstallSite, families: &[Store]) -> Option<Duration> {
    let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let is_its_own = |store: &&Store| Sidecar::of(store.path()).about().host.as_deref() == Some(host.name());
    let of_families = families.iter().filter(is_its_own).filter_map(|store| changed(store.path()));
    let memos = state::memos(host.name(), site.main.as_ref().unwrap_or(&site.top));
    let newest: SystemTime = of_families.chain(memos.into_iter().map(|(_, changed)| changed)).max()?;
    Some(newest.elapsed().unwrap_or_default())
}

fn queued_events(families: &[Store], problems: &mut Vec<SetupProblem>) -> usize {
    let mut total = 0;
    for store in families {
        let Ok(sidecar) = fs::resolve(store.path()).map(|real| Sidecar::of(&real)) else { continue };
        let files = sidecar.queued_files();
        let readable = sidecar.queued();
        total += files.len();
        if !readable.is_empty() {
            let path = store.path().to_string_lossy();
            problems.push(SetupProblem::new(
                format!("{path} has {}, so `check` cannot tell", count(readable.len(), "queued event")),
                format!(
                    "run `famfile init --file {}`, which saves them or says what is in the way",
                    quote(&path)
                ),
            ));
        }
        for file in files.iter().filter(|file| readable.iter().all(|queued| queued.path != **file)) {
            problems.push(SetupProblem::new(
                format!("the queued event {} cannot be read", file.display()),
                "compare the family with the host's children, and then delete that file",
            ));
        }
    }
    total
}

/// The files beside a family that git treats otherwise than it should: it would stage private words, or leave rows out.
fn problems_with_git(project: &Project, store: &Store) -> Vec<SetupProblem> {
    let Ok(real) = fs::resolve(store.path()) else { return Vec::new() };
    let (folder, [archive, history]) = (fs::folder_of(&real), privacy::companions(&real));
    let is_in_git = project.top.join(".git").exists() && real.starts_with(&project.top);
    if !is_in_git || !real.exists() || folder.ancestors().take(2).any(fs::private::is_ignored) {
        return Vec::new();
    }
    let exclude = privacy::exclude_file(project);
    let rule = |file: &Path| privacy::exclude_rule(file.strip_prefix(&project.top).unwrap_or(file));
    let is_private = store.is_under_root() || privacy::is_ignored_by_git(&real);
    if !is_private {
        let mut problems = Vec::new();
        if archive.exists() && privacy::is_ignored_by_git(&archive) {
            problems.push(SetupProblem::new(
                format!(
                    "git ignores {}, but not its family, so a commit would lack the folded rows",
                    archive.display()
                ),
                format!(
                    "remove the line `{}` from {}, or whichever rule `git check-ignore -v` names",
                    rule(&archive),
                    exclude.display()
                ),
            ));
        }
        if history.exists() && tracking::is_untracked_and_unignored(&project.top, &history) {
            problems.push(SetupProblem::new(
                format!(
                    "git does not ignore {}, which keeps text that was taken out of rows",
                    history.display()
                ),
                format!("add the line `{}` to {}", rule(&history), exclude.display()),
            ));
        }
        return problems;
    }
    let files = [real.clone(), archive, history, Sidecar::of(&real).folder().join("family.jsonl")];
    let exposed = files.iter().filter(|file| file.exists() && !privacy::is_ignored_by_git(file));
    let problem = |file: &PathBuf| {
        SetupProblem::new(
            format!("git does not ignore {}, though its family is private", file.display()),
            format!(
                "add the line `{}` to {}; if the file is tracked, also run `git rm --cached` on it",
                rule(file),
                exclude.display()
            ),
        )
    };
    exposed.map(problem).collect()
}

/// The driver matters only where a family is committed, which `.gitattributes` shows by calling for it.
fn merge_driver(project: &Project, problems: &mut Vec<SetupProblem>) -> &'static str {
    let attributes = fs::read_text(&project.top.join(".gitattributes")).unwrap_or_default();
    let (word, problem) = match git::driver(project).unwrap_or(Driver::Missing) {
        Driver::Current => return "current",
        Driver::Missing if !attributes.contains("merge=famfile") => return "missing",
        Driver::Missing => ("missing", ".gitattributes calls for the merge driver, and this clone has none"),
        Driver::Outdated => ("outdated", "the merge driver is out of date"),
    };
    problems.push(SetupProblem::new(problem, "run `famfile install git`"));
    word
}

impl Render for DoctorReport {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        for host in &self.hosts {
            output.line(format!("{}: {}", host.title, summary(host)));
            if host.is_set_up {
                output.line(format!("  {}", versions(host)));
            }
            add_problems(&mut output, "  ", &host.problems);
        }
        output.line(format!("program: {}", self.program.as_deref().unwrap_or("not on the PATH")));
        output.line(format!("queued events: {}", self.queued));
        let driver = if self.merge_driver == "missing" { "not set" } else { self.merge_driver };
        output.line(format!("merge driver: {driver}"));
        if let Some(folder) = &self.state_folder {
            output.line(format!("state folder: {} ({})", folder.path.display(), size(folder.bytes)));
        }
        add_problems(&mut output, "", &self.problems);
        let number = self.problems.len() + self.hosts.iter().map(|host| host.problems.len()).sum::<usize>();
        output.line(if self.ok {
            "no problem found".to_owned()
        } else {
            format!("{} found", count(number, "problem"))
        });
        output
    }
}

/// A number of bytes, rounded up to whole kilobytes or megabytes.
fn size(bytes: u64) -> String {
    const MEGABYTE: u64 = 1_000_000;
    if bytes < 10 * MEGABYTE {
        format!("{} kB", bytes.div_ceil(1000))
    } else {
        format!("{} MB", bytes.div_ceil(MEGABYTE))
    }
}

fn summary(host: &HostHealth) -> String {
    let files: Vec<String> = host.files.iter().map(|file| file.display().to_string()).collect();
    let hooks = match (host.is_set_up, files.is_empty()) {
        (false, _) => return "not set up".to_owned(),
        (true, true) => "hooks from the plugin".to_owned(),
        (true, false) => format!("hooks in {}", files.join(" and ")),
    };
    match host.last_event_seconds {
        Some(seconds) => format!("{hooks}; last event {} ago", short_age(Duration::from_secs(seconds))),
        None => format!("{hooks}; no event is on record here"),
    }
}

fn versions(host: &HostHealth) -> String {
    let version = host.version.as_deref().unwrap_or("unknown");
    match host.tested_versions {
        [] => format!("version {version}; famfile was not run with this host"),
        tested => format!("version {version}; famfile was run with {}", tested.join(" and ")),
    }
}

fn add_problems(output: &mut Output, indent: &str, problems: &[SetupProblem]) {
    for found in problems {
        output.line(format!("{indent}problem: {}", found.problem));
        output.line(format!("{indent}  fix: {}", found.remedy));
    }
}
