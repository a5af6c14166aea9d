//! Sets up one host as its adapter describes it, and tells how far it is set up.
//!
//! Installing again keeps the user's choices, such as `--block`. Removing leaves a skill or a server that another host
//! still uses.

use std::path::{Path, PathBuf};

use super::hook_line::HookAdditions;
use super::installation::{Installation, text_of};
use super::own_file::{self, Condition};
use super::{entries, mcp};
use crate::base::error::{Error, Result};
use crate::host::setup::{Hooks, InstallScope, InstallSite, OWN_FILE_MARK};
use crate::host::{HOSTS, Host};
use crate::store::locate::{Project, git_folder};
use crate::store::privacy::{exclude_file, exclude_rule};

const SKILL: &str = include_str!("../../../SKILL.md");

/// The flags of `install`.
#[derive(Debug, Clone, Copy, Default)]
pub struct InstallOptions {
    pub scope: InstallScope,
    /// Whether the hooks are to block. `None` leaves that as it is.
    pub block: Option<bool>,
    pub mcp: bool,
    pub remove: bool,
}

/// famfile's hooks in one of a host's files.
#[derive(Debug)]
pub struct InstalledHooks {
    pub file: PathBuf,
    pub scope: InstallScope,
    pub blocks: bool,
    /// Whether they do all that this release's would.
    pub is_current: bool,
    additions: HookAdditions,
}

/// Where hooks, which call famfile by name, will find it.
pub fn program_on_path() -> Option<PathBuf> {
    which::which("famfile").ok()
}

/// Adds to `installation` the changes that set up `host` in `project`, or that remove it: the hooks, the skill and the
/// MCP server.
pub fn plan(
    installation: &mut Installation,
    project: &Project,
    host: Host,
    options: InstallOptions,
) -> Result<()> {
    let site = InstallSite::of(project);
    let places = host.places(&site, options.scope)?;
    let existing: Vec<InstalledHooks> = set_ups(host, &site).into_iter().flatten().collect();
    let in_this_file = existing.iter().find(|set_up| set_up.file == places.hooks);
    let blocks = !options.remove && options.block.unwrap_or(in_this_file.is_some_and(|set_up| set_up.blocks));
    let additions =
        in_this_file.map_or_else(|| inherited_additions(&existing), |set_up| set_up.additions.clone());
    let hooks = host.hooks(blocks)?;
    let is_new = !places.hooks.exists();
    plan_hooks(installation, &places.hooks, host, &hooks, &additions, options.remove)?;
    if places.is_personal && is_new && !options.remove {
        exclude_from_git(installation, project, &places.hooks)?;
    }
    // Hosts can share a folder of skills, and the skill stays while one of them still has hooks.
    let mut others = HOSTS.iter().filter(|other| other.name() != host.name());
    if !options.remove || !others.any(|&other| uses_skills(installation, other, &site, &places.skills)) {
        own_file::plan(
            installation,
            &skill_in(&places.skills),
            if options.remove { "" } else { SKILL },
            &[SKILL],
        )?;
    }
    let server = host.mcp(&site);
    // Hosts can share the file of MCP servers too.
    let is_shared = |other: &Host| {
        other.name() != host.name()
            && other.mcp(&site).file == server.file
            && set_ups(*other, &site).iter().flatten().any(|set_up| !is_edited(installation, set_up))
    };
    if options.mcp || (options.remove && options.scope != InstallScope::User && !HOSTS.iter().any(is_shared))
    {
        installation.edit(&server.file, |text| {
            if !options.remove && !server.is_toml() {
                host.syntax().check(text, host.title())?;
            }
            mcp::edited(text, &server, options.remove)
        })?;
    }
    if options.remove {
        return Ok(());
    }
    if program_on_path().is_none() {
        installation.tell("put famfile on the PATH, since the hooks call it by name");
    }
    installation.tell(host.next_step());
    if options.mcp {
        installation.tell(server.approval);
    }
    Ok(())
}

/// The additions for a host's first hooks in a file, given its `others` elsewhere. Only `FAMFILE_RECEIPTS` carries
/// over: a host runs the hooks of all its files, so a set that kept receipts would undo the choice to keep none.
fn inherited_additions(others: &[InstalledHooks]) -> HookAdditions {
    let mut variables = others.iter().map(|set_up| &set_up.additions.variables);
    let variables = variables.find(|variables| variables.contains("FAMFILE_RECEIPTS"));
    HookAdditions { variables: variables.cloned().unwrap_or_default(), ..HookAdditions::default() }
}

/// Plans to put `hooks` into the file at `path`, or with `remove` to take famfile's out. A whole file that is not
/// famfile's is never replaced.
fn plan_hooks(
    installation: &mut Installation,
    path: &Path,
    host: Host,
    hooks: &Hooks,
    additions: &HookAdditions,
    remove: bool,
) -> Result<()> {
    match hooks {
        Hooks::Entries { .. } if remove => {
            let rest = entries::edited(&text_of(path)?, host.name(), &[], &[], additions);
            if rest.is_ok_and(|rest| rest.contains(&format!("famfile hook {}", host.name()))) {
                installation.tell(format!(
                    "a command of your own in {} still calls `famfile hook`; take it out yourself if you no longer want it",
                    path.display()
                ));
            }
            installation.edit(path, |text| entries::edited(text, host.name(), &[], &[], additions))
        }
        Hooks::Entries { required, entries } => installation.edit(path, |text| {
            host.syntax().check(text, host.title())?;
            entries::edited(text, host.name(), required, entries, additions)
        }),
        Hooks::File(wanted) => {
            let text = text_of(path)?;
            if text.is_empty() || is_own_file(&text, host) {
                own_file::plan(installation, path, if remove { "" } else { wanted }, &file_forms(host))
            } else if remove {
                Ok(())
            } else {
                Err(Error::usage("this file is not famfile's")
                    .in_file(path)
                    .hint("move it, and run the command again"))
            }
        }
    }
}

/// The texts that this release writes for a host whose hooks are a whole file.
fn file_forms(host: Host) -> Vec<String> {
    let text = |block| if let Ok(Hooks::File(text)) = host.hooks(block) { Some(text) } else { None };
    [false, true].into_iter().filter_map(text).collect()
}

fn is_own_file(text: &str, host: Host) -> bool {
    text.contains(OWN_FILE_MARK) || entries::own(text, host.name()).is_ok_and(|own| !own.is_empty())
}

/// Whether `host` reads its skills from `skills`, and will still have famfile's hooks after this installation.
fn uses_skills(installation: &Installation, host: Host, site: &InstallSite, skills: &Path) -> bool {
    set_ups(host, site).iter().flatten().any(|set_up| {
        host.places(site, set_up.scope).is_ok_and(|places| places.skills == skills)
            && !is_edited(installation, set_up)
    })
}

/// Whether `installation` changes the file of `set_up`.
fn is_edited(installation: &Installation, set_up: &InstalledHooks) -> bool {
    installation.files.iter().any(|file| file.path == set_up.file)
}

fn skill_in(skills: &Path) -> PathBuf {
    skills.join("famfile").join("SKILL.md")
}

/// The skill that goes with `set_up`, if an earlier release wrote it.
pub fn outdated_skill(host: Host, site: &InstallSite, set_up: &InstalledHooks) -> Option<PathBuf> {
    let path = skill_in(&host.places(site, set_up.scope).ok()?.skills);
    (Condition::of(&text_of(&path).ok()?, &[SKILL]) == Condition::Outdated).then_some(path)
}

/// Lists `file` in the clone's own exclude file, so that no shared file changes.
fn exclude_from_git(installation: &mut Installation, project: &Project, file: &Path) -> Result<()> {
    let inside = [Some(project.top.clone()), project.main_checkout()]
        .into_iter()
        .find_map(|top| file.strip_prefix(top?).ok());
    let Some(inside) = inside else { return Ok(()) };
    if !git_folder(&project.top).is_dir() {
        return Ok(());
    }
    let pattern = exclude_rule(inside);
    installation.edit(&exclude_file(project), |text| {
        if text.lines().any(|line| line == pattern) {
            return Ok(text.to_owned());
        }
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        Ok(format!("{text}{gap}{pattern}\n"))
    })
}

/// Each of the host's files that has famfile's hooks, or an error for one that mentions famfile and cannot be read.
pub fn set_ups(host: Host, site: &InstallSite) -> Vec<Result<InstalledHooks>> {
    let mut seen = Vec::new();
    let mut found = Vec::new();
    for scope in InstallScope::ALL {
        let Ok(places) = host.places(site, scope) else { continue };
        if !seen.contains(&places.hooks) {
            let set_up = set_up(host, &places.hooks, scope).map_err(|error| error.in_file(&places.hooks));
            found.extend(set_up.transpose());
            seen.push(places.hooks);
        }
    }
    found
}

/// famfile's hooks in `file`, which has `host`'s settings for `scope`. `None` if it has none.
fn set_up(host: Host, file: &Path, scope: InstallScope) -> Result<Option<InstalledHooks>> {
    let text = text_of(file)?;
    if !text.contains("famfile") {
        return Ok(None);
    }
    let mut additions = HookAdditions::default();
    let (blocks, is_current) = match host.hooks(false)? {
        Hooks::File(_) if !is_own_file(&text, host) => return Ok(None),
        // What a person has made of the file is theirs to judge.
        Hooks::File(_) => {
            (text.contains("--block"), Condition::of(&text, &file_forms(host)) != Condition::Outdated)
        }
        Hooks::Entries { .. } => {
            let own = entries::own(&text, host.name())?;
            if own.is_empty() {
                return Ok(None);
            }
            host.syntax().check(&text, host.title())?;
            additions = entries::additions(&own);
            let blocks = own.iter().any(|hook| hook.arguments.iter().any(|word| word == "--block"));
            let wanted = match host.hooks(blocks) {
                Ok(Hooks::Entries { entries, .. }) => entries::wanted(&entries, host.name()),
                _ => Vec::new(),
            };
            (blocks, wanted.iter().all(|wanted| own.iter().any(|hook| hook.does_the_work_of(wanted))))
        }
    };
    Ok(Some(InstalledHooks { file: file.to_owned(), scope, blocks, is_current, additions }))
}
