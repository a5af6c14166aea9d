//! Finds OpenCode's past conversations in its databases, and reads one of them for `import`.
//!
//! A conversation is a session with no parent, together with its descendants. Only those that have a child are listed.

use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::path::{Path, PathBuf};

use super::OpenCode;
use super::call_log::CallLogDialect;
use super::database::{Database, Schema, SessionRow, write_ahead_log};
use super::message::MessageReader;
use super::result::brief_in_title;
use crate::base::error::{Error, Result};
use crate::family::op::observe::{ChildInfo, ChildSelector};
use crate::host::setup::InstallSite;
use crate::host::transcript::reader::TranscriptLogs;
use crate::host::transcript::search::{ChildSource, InDatabase, Session, SessionSearch, name_of};
use crate::host::transcript::{Dialect, Transcripts};
use crate::store::env::variable;

impl Transcripts for OpenCode {
    fn dialect(&self, _: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(CallLogDialect)
    }

    fn resume_command(&self) -> &'static str {
        "opencode --session"
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let mut conversations: BTreeMap<String, Session> = BTreeMap::new();
        for path in database_files(site, search) {
            match conversations_in(&path) {
                Ok(found) => found.into_iter().for_each(|session| keep_latest(&mut conversations, session)),
                Err(error) => search.errors.push(error),
            }
        }
        search.sessions.extend(conversations.into_values());
    }

    fn read_database(&self, root: &str, path: &Path) -> Result<(TranscriptLogs, Vec<ChildSource>)> {
        let database = Database::open(path)?;
        let mut copies = Vec::new();
        for schema in database.schemas()? {
            copies.push((schema, database.session_tree(schema, root)?));
        }
        // Either version may have gone on with the conversation since version 2 copied it. If neither has, the original
        // is read, because the copy leaves out some calls. `max_by_key` takes the last of equals, hence `rev`.
        let last_update = |tree: &[SessionRow]| tree.iter().map(|session| session.updated).max();
        let latest = copies.into_iter().rev().max_by_key(|(_, tree)| last_update(tree));
        match latest {
            Some((schema, tree)) => read_tree(&database, schema, &tree, root),
            None => Ok(Default::default()),
        }
    }
}

/// The databases of all of OpenCode's release channels, with the main one first.
fn database_files(site: &InstallSite, search: &mut SessionSearch) -> Vec<PathBuf> {
    // OpenCode follows the XDG rule on every system.
    let default_data = || Some(site.home.as_ref()?.join(".local").join("share"));
    let Some(data) = variable("XDG_DATA_HOME").or_else(default_data) else { return Vec::new() };
    let folder = data.join("opencode");
    let mut files = search.list_host_folder(&folder);
    files.retain(|file| {
        let channel = name_of(file).strip_prefix("opencode").and_then(|rest| rest.strip_suffix(".db"));
        channel.is_some_and(|channel| channel.is_empty() || channel.starts_with('-'))
    });
    files.sort_by_key(|file| name_of(file) != "opencode.db");
    if let Some(chosen) = variable("OPENCODE_DB").map(|name| folder.join(name)).filter(|file| file.is_file())
    {
        search.host_folders.extend(chosen.parent().map(Path::to_owned));
        files.retain(|file| *file != chosen);
        files.insert(0, chosen);
    }
    let old_layout = folder.join("storage").join("session");
    if files.is_empty() && old_layout.is_dir() {
        let error = Error::usage("famfile does not read sessions from before OpenCode had a database");
        search
            .errors
            .push(error.in_file(&old_layout).hint("start a newer OpenCode once, which converts them"));
    }
    files
}

/// Adds `session` to `conversations`, unless a copy of it that is at least as recent is there.
fn keep_latest(conversations: &mut BTreeMap<String, Session>, session: Session) {
    let updated = |session: &Session| session.database.as_ref().and_then(|database| database.updated);
    if conversations.get(&session.id).is_none_or(|known| updated(known) < updated(&session)) {
        conversations.insert(session.id.clone(), session);
    }
}

/// The conversations with children in the database at `path`. One that is in both versions' tables is listed twice.
fn conversations_in(path: &Path) -> Result<Vec<Session>> {
    let database = Database::open(path)?;
    let mut conversations = Vec::new();
    for schema in database.schemas()? {
        let sessions = database.related_sessions(schema)?;
        for (root, members) in group_by_root(&sessions) {
            // If the root's row has been deleted, a child still says where the conversation ran.
            let Some(first) = members.iter().min_by_key(|member| (member.id != root, member.created)) else {
                continue;
            };
            conversations.push(Session {
                id: root.to_owned(),
                folder: Some(PathBuf::from(&first.directory)),
                began: first.created,
                database: Some(InDatabase {
                    file: path.to_owned(),
                    log: write_ahead_log(path),
                    updated: members.iter().filter_map(|member| member.updated).max(),
                }),
                ..Session::default()
            });
        }
    }
    Ok(conversations)
}

/// `sessions` by the id of their topmost ancestor.
fn group_by_root(sessions: &[SessionRow]) -> HashMap<&str, Vec<&SessionRow>> {
    let parents: HashMap<&str, &str> = sessions
        .iter()
        .filter_map(|session| Some((session.id.as_str(), session.parent.as_deref()?)))
        .collect();
    let mut groups: HashMap<&str, Vec<&SessionRow>> = HashMap::new();
    for session in sessions {
        let lineage = successors(Some(session.id.as_str()), |id| parents.get(id).copied());
        // The limit ends the walk in a damaged database whose parents form a cycle.
        let root = lineage.take(parents.len() + 1).last().unwrap_or(&session.id);
        groups.entry(root).or_default().push(session);
    }
    groups
}

/// Reads the messages of `tree`, which holds the session `root` and its descendants.
fn read_tree(
    database: &Database,
    schema: Schema,
    tree: &[SessionRow],
    root: &str,
) -> Result<(TranscriptLogs, Vec<ChildSource>)> {
    let mut reading = TranscriptLogs::default();
    let mut children = Vec::new();
    for session in tree {
        let mut reader = MessageReader::new(session, session.id == root);
        database.for_each_message(schema, &session.id, |message| reader.read(&message))?;
        let (log, unread_messages) = reader.finish();
        reading.unread_lines += unread_messages;
        if session.id == root {
            reading.own = log;
            continue;
        }
        reading.children.insert(session.id.clone(), log);
        let child_info = ChildInfo {
            brief: session.title.as_deref().map(|title| brief_in_title(title).to_owned()),
            parent: session.parent.as_deref().filter(|parent| *parent != root).map(ChildSelector::id),
            ..ChildInfo::of(&session.id)
        };
        children.push(ChildSource { child_info, ..ChildSource::default() });
    }
    Ok((reading, children))
}
