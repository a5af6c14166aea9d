//! Where Gemini CLI keeps its sessions.
//!
//! A project's `chats` folder has a file for each root conversation, and a folder with the same session's children.
//! Either may be missing.

use std::path::{Path, PathBuf};

use super::transcript::{GeminiDialect, session_id};
use super::{Gemini, base};
use crate::family::op::observe::ChildInfo;
use crate::host::setup::{InstallScope, InstallSite};
use crate::host::transcript::search::{ChildSource, Session, SessionSearch, name_of};
use crate::host::transcript::{Dialect, Transcripts};
use crate::store::fs;

impl Transcripts for Gemini {
    fn dialect(&self, _: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(GeminiDialect)
    }

    fn resume_command(&self) -> &'static str {
        "gemini --resume"
    }

    fn signs_of_children(&self) -> &'static [&'static str] {
        &["\"invoke_agent\""]
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let Ok(base) = base(site, InstallScope::User) else { return };
        // The second is where its sandbox on macOS keeps them.
        for home in [base.join(".gemini"), base.join(".cache").join(".gemini")] {
            for project in search.list_host_folder(&home.join("tmp")) {
                let sessions = sessions_in(&project, search);
                search.sessions.extend(sessions);
            }
        }
    }

    fn children(&self, session: &Session) -> Vec<ChildSource> {
        let child = |path: &PathBuf| Some(ChildSource::new(ChildInfo::of(path.file_stem()?.to_str()?), path));
        session.others.iter().filter_map(child).collect()
    }
}

/// The sessions in the host's folder for one project.
fn sessions_in(project: &Path, search: &mut SessionSearch) -> Vec<Session> {
    let folder = PathBuf::from(fs::read_text(&project.join(".project_root")).unwrap_or_default().trim());
    let blank = Session {
        folder: Some(folder).filter(|folder| folder.is_absolute()),
        folder_names: vec![name_of(project).to_owned()],
        ..Session::default()
    };
    let chats = search.list(&project.join("chats"));
    let mut roots = in_one_form(chats.clone());
    let mut sessions = Vec::new();
    for children in chats.iter().filter(|path| path.extension().is_none()) {
        let id = name_of(children).to_owned();
        // The name of a root's file ends in the start of its session's id.
        let ending = format!("-{}", id.chars().take(8).collect::<String>());
        let is_its_own = |root: &mut PathBuf| name_of(&root.with_extension("")).ends_with(&ending);
        let roots = roots.extract_if(.., is_its_own).collect();
        sessions.push(Session { id, roots, others: in_one_form(search.list(children)), ..blank.clone() });
    }
    for root in roots {
        sessions.extend(session_id(&root).map(|id| Session { id, roots: vec![root], ..blank.clone() }));
    }
    // The host runs these for its own memory.
    sessions.retain(|session| !session.id.starts_with("skill-extraction-"));
    sessions
}

/// The transcripts among `files`. Of one that exists both as lines and as one JSON value, the lines are taken.
fn in_one_form(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_taken = |file: &&PathBuf| {
        name_of(file).ends_with(".jsonl")
            || (name_of(file).ends_with(".json") && !files.contains(&file.with_extension("jsonl")))
    };
    files.iter().filter(is_taken).cloned().collect()
}
