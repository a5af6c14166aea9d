//! Sets up famfile as git's merge driver for families, in the repository's config and its `.gitattributes`.
//!
//! A merge must never end with our side alone in the file, since that could pass the gate. The driver's command line
//! falls back on conflict markers.

use std::process::{Command, Output};

use super::Installation;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::one_line;
use crate::store::locate::Project;

const KEY: &str = "merge.famfile.driver";

/// What git runs, through a shell. famfile exits 1 once it has marked the conflicts. Any other failure, such as not
/// being on the path, would leave our side alone in the file. So git then merges the sides against an empty base,
/// which puts every difference between markers.
const DRIVER: &str = "famfile merge --marker-size=%L --path=%P %O %A %B || { test $? = 1 || \
                      { : >%O; git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; }; exit 1; }";

const ATTRIBUTES: [&str; 3] = [
    "subagents.md merge=famfile",
    "subagents.archive.md merge=famfile",
    "subagents.history.jsonl merge=union",
];

/// How far a clone is set up to merge families by row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    /// The clone's config names no driver, or the project is no repository.
    Missing,
    /// The driver is not the one that `install git` sets, or `.gitattributes` does not call for it.
    Outdated,
    Current,
}

/// How far the clone of `project` is set up.
pub fn driver(project: &Project) -> Result<Driver> {
    if !project.top.join(".git").exists() {
        return Ok(Driver::Missing);
    }
    let command = config(project, &["--get", KEY])?.stdout;
    if command.is_empty() {
        return Ok(Driver::Missing);
    }
    let mut installation = Installation::default();
    plan(&mut installation, project, false)?;
    let is_current = installation.git_config.is_empty() && installation.files.is_empty();
    Ok(if is_current { Driver::Current } else { Driver::Outdated })
}

/// Adds to `installation` the changes that set up the driver, or with `remove` those that take it out.
pub fn plan(installation: &mut Installation, project: &Project, remove: bool) -> Result<()> {
    if !project.top.join(".git").exists() {
        return Err(Error::usage("this is not a git repository")
            .in_file(&project.top)
            .hint("run `git init` first"));
    }
    let driver = config(project, &["--get", KEY])?.stdout;
    if remove && !driver.is_empty() {
        installation.git_config.push(vec!["--remove-section", "merge.famfile"]);
    } else if !remove && driver.trim_ascii() != DRIVER.as_bytes() {
        installation
            .git_config
            .extend([vec!["merge.famfile.name", "famfile: sub-agent families by row"], vec![KEY, DRIVER]]);
    }
    installation.edit(&project.top.join(".gitattributes"), |text| Ok(attributes(text, remove)))?;
    if !remove {
        let step = "commit .gitattributes, and run `famfile install git` in each clone, since git does not share its config";
        installation.next.push(step.to_owned());
    }
    Ok(())
}

/// The `text` of `.gitattributes` with famfile's lines added, or with `remove` taken out.
fn attributes(text: &str, remove: bool) -> String {
    let is = |line: &str, attribute: &str| line.split_whitespace().eq(attribute.split(' '));
    if remove {
        return text
            .split_inclusive('\n')
            .filter(|line| !ATTRIBUTES.iter().any(|attribute| is(line, attribute)))
            .collect();
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let added: String = ATTRIBUTES
        .iter()
        .filter(|attribute| !text.lines().any(|line| is(line, attribute)))
        .flat_map(|attribute| [*attribute, ending])
        .collect();
    [text, if added.is_empty() || text.is_empty() || text.ends_with('\n') { "" } else { ending }, &added]
        .concat()
}

fn config(project: &Project, arguments: &[&str]) -> Result<Output> {
    let run =
        Command::new("git").current_dir(&project.top).args(["config", "--local"]).args(arguments).output();
    run.map_err(|cause| {
        Error::new(ErrorKind::Io, format!("cannot run git: {cause}"))
            .hint("install git, or put it on the path")
    })
}

/// Runs `git config --local` with `arguments`.
pub fn configure(project: &Project, arguments: &[&str]) -> Result<()> {
    let output = config(project, arguments)?;
    if output.status.success() {
        return Ok(());
    }
    let message = format!("git config failed: {}", one_line(&String::from_utf8_lossy(&output.stderr)));
    Err(Error::new(ErrorKind::Io, message))
}
