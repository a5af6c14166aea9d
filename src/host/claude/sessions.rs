//! Where Claude Code keeps its sessions, and which of their files are children.
//!
//! A child belongs to one session, even where a fork has copied its files into another. The host's own helpers are no
//! children.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Claude;
use super::delegation::TEAMMATE_MESSAGE;
use super::event::{as_teammate, sighting_of, teammate_alias};
use super::files::{ChildFiles, JournalEntry, TranscriptHead, id_of, is_helper, journal, meta_of};
use super::transcript::{ClaudeDialect, FORK_PROMPT};
use crate::family::op::observe::Activity;
use crate::host::setup::{InstallScope, InstallSite};
use crate::host::transcript::search::{ChildSource, Session, SessionSearch, Teammate, name_of};
use crate::host::transcript::spawn::call_alias;
use crate::host::transcript::{
    Dialect, TranscriptLine, Transcripts, find_beginning, find_in_head, last_written,
};

impl Transcripts for Claude {
    fn dialect(&self, files: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(ClaudeDialect::of(files))
    }

    fn resume_command(&self) -> &'static str {
        "claude --resume"
    }

    fn worktree(&self, path: &Path) -> Option<String> {
        meta_of(path)?.worktree_path
    }

    fn signs_of_children(&self) -> &'static [&'static str] {
        &[
            "\"Agent\"",
            "\"Task\"",
            "\"Skill\"",
            "\"agentId\"",
            "\"resumedAgentId\"",
            "\"runId\"",
            "\"task_id\"",
            "\"remote_launched\"",
            "\"teammate_spawned\"",
            "<task-notification>",
            TEAMMATE_MESSAGE,
            FORK_PROMPT,
            "\"aiTitle\"",
            "\"customTitle\"",
            "\"leafUuid\"",
        ]
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let Ok(home) = site.folder(InstallScope::User, ".claude", "CLAUDE_CONFIG_DIR") else { return };
        // After a session has entered a worktree, its files lie in the folders of two projects.
        let mut by_id: BTreeMap<String, Session> = BTreeMap::new();
        for project in search.list_host_folder(&home.join("projects")) {
            for path in search.list(&project) {
                let Some(part) = part_of_session(path, search) else { continue };
                let session = by_id
                    .entry(part.id.clone())
                    .or_insert_with(|| Session { id: part.id, ..Session::default() });
                session.roots.extend(part.roots);
                session.others.extend(part.others);
                session.folder_names.push(name_of(&project).to_owned());
                session.folder_names.dedup();
            }
        }
        let mut sessions: Vec<Session> = by_id.into_values().collect();
        sessions.iter_mut().for_each(|session| find_beginning(self, session));
        drop_copied_files(&mut sessions);
        find_sources(&mut sessions);
        search.sessions.extend(sessions);
    }

    fn children(&self, session: &Session) -> Vec<ChildSource> {
        // A background child that outlives `/clear` goes on in a file of the same name, in the next session's folder.
        let mut files_by_id: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
        for path in &session.others {
            if let Some(id) = id_of(path).filter(|id| !is_helper(id)) {
                files_by_id.entry(id).or_default().push(path.clone());
            }
        }
        let mut journals = HashMap::new();
        files_by_id.into_iter().filter_map(|(id, files)| child(id, files, &mut journals)).collect()
    }
}

/// The child `id`, whose transcript is in `files`. `None` if it is the host's own. `journals` holds those already read.
fn child(
    id: &str,
    files: Vec<PathBuf>,
    journals: &mut HashMap<PathBuf, HashMap<String, JournalEntry>>,
) -> Option<ChildSource> {
    let path = files.first()?;
    let meta = meta_of(path);
    let first_prompt = |line: TranscriptLine| {
        let at = line.at;
        line.into_prompt().map(|prompt| (prompt, at))
    };
    let (prompt, began) = find_in_head(&Claude, path, first_prompt).ok().flatten().unwrap_or_default();
    if prompt.trim() == "Warmup" || meta.as_ref().is_some_and(|meta| meta.is_side_question()) {
        return None;
    }
    let call = meta.as_ref().and_then(|meta| meta.tool_use_id.as_deref()).map(call_alias);
    let is_whole_turn = meta.as_ref().is_some_and(|meta| meta.is_whole_turn);
    let teammate = meta.as_ref().and_then(|meta| match prompt.starts_with(TEAMMATE_MESSAGE) {
        true => meta.name.clone().or(meta.agent_type.clone()),
        false => meta.teammate_name().map(str::to_owned),
    });
    let run =
        path.parent().filter(|folder| folder.parent().is_some_and(|above| above.ends_with("workflows")));
    let on_disk = ChildFiles { transcript: path.clone(), meta, run: run.map(|run| name_of(run).to_owned()) };
    let mut source =
        ChildSource { child_info: sighting_of(id, None, Some(on_disk)), ..ChildSource::default() };
    source.child_info.aliases.extend(call);
    // The answer of a skill that the user has called is the conversation's own, so it needs no delivery.
    source.noted = is_whole_turn.then(|| Activity::Reported(String::new()));
    if let Some(run) = run {
        let journal = journals.entry(run.to_owned()).or_insert_with(|| journal(run));
        let JournalEntry { label, result } = journal.remove(id).unwrap_or_default();
        source.child_info.brief = source.child_info.brief.or(label);
        source.noted = result.map(|result| Activity::Delivered(Some(result)));
    }
    if let Some(name) = teammate {
        source.child_info = as_teammate(source.child_info, &name);
        source.teammate = Some(Teammate { alias: teammate_alias(&name), began });
    }
    Some(ChildSource { files, ..source })
}

/// The session that a file or a folder in a project's folder belongs to, with the files that it adds.
fn part_of_session(path: PathBuf, search: &mut SessionSearch) -> Option<Session> {
    if id_of(&path).is_some() {
        // In 2.0, children lay beside their sessions.
        let id = TranscriptHead::of(&path).map(|first| first.session_id).filter(|id| !id.is_empty())?;
        return Some(Session { id, others: vec![path], ..Session::default() });
    }
    if let Some(id) = name_of(&path).strip_suffix(".jsonl") {
        return Some(Session { id: id.to_owned(), roots: vec![path], ..Session::default() });
    }
    let subagents = path.join("subagents");
    let mut others = search.list(&subagents);
    if others.iter().any(|path| path.ends_with("workflows")) {
        for run in search.list(&subagents.join("workflows")) {
            others.extend(search.list(&run));
        }
    }
    others.retain(|path| id_of(path).is_some());
    (!others.is_empty()).then(|| Session { id: name_of(&path).to_owned(), others, ..Session::default() })
}

/// A session that is resumed as a fork can copy its children's files. Each child stays with the session in which it began:
/// the one that its first line names, or else the one whose own transcript stopped first.
fn drop_copied_files(sessions: &mut [Session]) {
    let mut holders: HashMap<String, Vec<(usize, PathBuf)>> = HashMap::new();
    for (place, session) in sessions.iter().enumerate() {
        for path in &session.others {
            holders.entry(name_of(path).to_owned()).or_default().push((place, path.clone()));
        }
    }
    for mut holders in holders.into_values().filter(|holders| holders.len() > 1) {
        holders.sort_by_cached_key(|(place, path)| {
            let session = &sessions[*place];
            let first = TranscriptHead::of(path).unwrap_or_default();
            let stopped = session.roots.first().and_then(|root| last_written(&Claude, root));
            (first.parent_uuid.is_some(), first.session_id != session.id, first.timestamp, stopped)
        });
        for (place, path) in &holders {
            sessions[*place].others.retain(|other| other != path);
        }
        // A later file may be no copy, but where the child went on after `/clear`. Lines that repeat are read once.
        sessions[holders[0].0].others.extend(holders.iter().map(|(_, path)| path.clone()));
    }
}

/// Tells each session where it may have copied calls from. A fork begins with the same line as its source, at the same time.
fn find_sources(sessions: &mut [Session]) {
    let ids = sessions.iter().flat_map(|session| &session.others).filter_map(|path| id_of(path));
    let children_with_files = Arc::new(ids.map(str::to_owned).collect::<HashSet<String>>());
    let mut alike: HashMap<_, Vec<&mut Session>> = HashMap::new();
    for session in sessions {
        session.children_with_files = Arc::clone(&children_with_files);
        alike.entry((session.began, session.folder.clone())).or_default().push(session);
    }
    for mut sessions in alike.into_values().filter(|sessions| sessions.len() > 1) {
        let created =
            |session: &Session| session.roots.first().and_then(|root| root.metadata().ok()?.created().ok());
        sessions.sort_by_cached_key(|session| (session.others.is_empty(), created(session)));
        let mut earlier = Vec::new();
        for session in sessions {
            session.sources.clone_from(&earlier);
            earlier.extend(session.roots.iter().cloned());
        }
    }
}
