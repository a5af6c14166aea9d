//! Choosing among a project's threads: the short names `@last` and `@PREFIX`, and the error when none is chosen.
//!
//! A name that fits several threads is refused, never guessed. A family that cannot be read counts as not closed.

use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel::in_parallel;
use crate::base::text::{shorten, some_of};
use crate::markdown::read::timestamp::Timestamp;
use crate::store::index::Location;
use crate::store::locate::Project;
use crate::store::{Loaded, Store};

struct Thread {
    id: String,
    is_closed: bool,
    changed: Option<Timestamp>,
    /// `Last updated` is only exact to the second, so this settles a tie.
    saved: Option<Timestamp>,
}

/// Each thread of `project` that has a family, the one that changed last first.
fn newest_first(project: &Project) -> Vec<Thread> {
    let thread = |location: &Location| {
        let loaded = location.load()?.ok();
        // A folder of threads that cannot be listed is named by its path.
        let id = location.thread.clone().unwrap_or_else(|| location.path().display().to_string());
        // A family that cannot be read may well be the one that is meant, so its file's time has to do.
        let saved = location.path().metadata().ok().as_ref().and_then(Timestamp::of_file);
        let changed = loaded.as_ref().map_or(saved, Loaded::last_change);
        let is_closed = loaded.is_some_and(|loaded| loaded.family.verdict().gate().is_closed());
        Some(Thread { id, is_closed, changed, saved })
    };
    let mut threads: Vec<Thread> = in_parallel(&project.threads(), thread).into_iter().flatten().collect();
    threads.sort_by_key(|thread| std::cmp::Reverse((thread.changed, thread.saved)));
    threads
}

impl Project {
    /// The threads whose families are open, in doubt or unreadable, newest first.
    pub(crate) fn unclosed_threads(&self) -> Vec<String> {
        newest_first(self).into_iter().filter(|thread| !thread.is_closed).map(|thread| thread.id).collect()
    }
}

/// A thread's family, by its id or by a short name that starts with `@`.
pub fn chosen(project: &Project, name: &str) -> Result<Store> {
    match name.strip_prefix('@') {
        Some(short) => project.thread(&resolve(project, short)?),
        None => project.thread(name),
    }
}

/// The id of the existing thread that `@last` or `@PREFIX` names. `name` is without its `@`.
fn resolve(project: &Project, name: &str) -> Result<String> {
    let mut ids: Vec<String> = if name == "last" {
        newest_first(project).into_iter().take(1).map(|thread| thread.id).collect()
    } else {
        let is_named = |location: &Location| {
            location.thread.as_ref().is_some_and(|id| id.starts_with(name)) && location.store.exists()
        };
        project.threads().into_iter().filter(is_named).filter_map(|location| location.thread).collect()
    };
    if ids.iter().any(|id| id == name) {
        return Ok(name.to_owned());
    }
    ids.dedup();
    let name = shorten(name, 60);
    match ids.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::usage(format!("no thread is named by `@{name}`"))
            .advise(Advice::from(Call::new("ps", "--all")).and(" lists them"))),
        several => {
            Err(Error::new(ErrorKind::AmbiguousFamily, format!("`@{name}` could be {}", some_of(several)))
                .hint("give more of its id"))
        }
    }
}

/// The refusal to guess among threads, which names the newest few. It gives no title, since a title is the start of a prompt
/// and an error can end up in a public log.
pub fn none_chosen(project: &Project) -> Error {
    const NAMED: usize = 4;
    let threads = newest_first(project);
    let mut names =
        threads.iter().take(NAMED).map(|thread| thread.id.as_str()).collect::<Vec<_>>().join(", ");
    if threads.len() > NAMED {
        names += &format!(" and {} older", threads.len() - NAMED);
    }
    let advice = Advice::words("choose one with --thread ID or --thread @last, see them in ")
        .call(Call::new("ps", ""))
        .and(", or start another with ")
        .call(Call::new("init", ""));
    Error::new(
        ErrorKind::AmbiguousFamily,
        format!("there is no subagents.md here, but these threads have families: {names}"),
    )
    .advise(advice)
}
