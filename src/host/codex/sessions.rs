//! Codex's past sessions. Each thread has files of its own, whose first line says whose child it is.
//!
//! A session is a root thread with all the threads below it. It is found even if only its children still have files.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::Codex;
use super::origin::{Origin, child_info};
use super::rollouts::{FOLDERS, id_in_name, rollouts};
use super::transcript::CodexDialect;
use crate::host::setup::{InstallScope, InstallSite};
use crate::host::transcript::search::{ChildSource, Session, SessionSearch, name_of, unreadable};
use crate::host::transcript::{Dialect, Transcripts};

struct Thread {
    origin: Origin,
    files: Vec<PathBuf>,
}

impl Transcripts for Codex {
    fn dialect(&self, files: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(CodexDialect::of(files))
    }

    fn resume_command(&self) -> &'static str {
        "codex resume"
    }

    fn signs_of_children(&self) -> &'static [&'static str] {
        &[
            "<subagent_notification>",
            "FINAL_ANSWER",
            "\"SubAgentActivity\"",
            "\"sub_agent_activity\"",
            "\"CollabAgentToolCall\"",
            "_agent\"",
            "\"wait\"",
            "\"thread_name_updated\"",
            // These tell a fork's own lines from those that it has copied.
            "\"session_meta\"",
            "\"task_started\"",
        ]
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let Ok(home) = site.folder(InstallScope::User, ".codex", "CODEX_HOME") else { return };
        search.host_folders.extend(FOLDERS.map(|name| home.join(name)));
        let threads = threads(rollouts(&home, search), search);
        let mut sessions: BTreeMap<&String, Session> = BTreeMap::new();
        for (id, thread) in &threads {
            let root_id = match &thread.origin {
                origin if origin.is_child() => root_of(origin, &threads),
                origin if origin.is_root() => Some(id),
                _ => None,
            };
            let Some(root_id) = root_id else { continue };
            let session = sessions.entry(root_id).or_insert_with(|| {
                let root = threads.get(root_id);
                let origin =
                    root.map(|root| &root.origin).filter(|root| root.cwd.is_some()).unwrap_or(&thread.origin);
                Session {
                    id: root_id.clone(),
                    folder: origin.cwd.clone(),
                    repository: origin.repository(),
                    began: origin.timestamp.as_ref().and_then(|time| time.parse().ok()),
                    roots: root.map(|root| root.files.clone()).unwrap_or_default(),
                    ..Session::default()
                }
            });
            if id != root_id {
                session.others.extend(thread.files.iter().cloned());
            }
        }
        for mut session in sessions.into_values() {
            session.others.sort_by(|one, other| name_of(one).cmp(name_of(other)));
            search.sessions.push(session);
        }
    }

    fn children(&self, session: &Session) -> Vec<ChildSource> {
        let mut threads = Vec::from_iter(threads(session.others.clone(), &mut SessionSearch::default()));
        threads.sort_by(|one, other| one.0.cmp(&other.0));
        let child = |(id, Thread { origin, files }): (String, Thread)| ChildSource {
            child_info: child_info(&id, origin, Some(&session.id)),
            files,
            ..ChildSource::default()
        };
        threads.into_iter().map(child).collect()
    }
}

/// The threads that `files` hold, by their ids.
fn threads(files: Vec<PathBuf>, search: &mut SessionSearch) -> HashMap<String, Thread> {
    let mut threads: HashMap<String, Thread> = HashMap::new();
    for path in files {
        let origin = Origin::of(&path).map_err(|cause| search.errors.push(unreadable(&path, &cause)));
        let Ok(origin) = origin.map(Option::unwrap_or_default) else { continue };
        // A file whose first line is not recognised still has its thread's id at the end of its name.
        if let Some(id) = origin.id.clone().or_else(|| id_in_name(&path)) {
            threads.entry(id).or_insert_with(|| Thread { origin, files: Vec::new() }).files.push(path);
        }
    }
    threads
}

/// The id of the conversation at the top of the child that has `origin`.
fn root_of<'a>(origin: &'a Origin, threads: &'a HashMap<String, Thread>) -> Option<&'a String> {
    let parent_of = |id: &&String| threads.get(*id)?.origin.parent_thread_id.as_ref();
    let topmost =
        std::iter::successors(origin.parent_thread_id.as_ref(), parent_of).take(threads.len()).last();
    origin.session_id.as_ref().filter(|root| origin.id.as_ref() != Some(root)).or(topmost)
}
