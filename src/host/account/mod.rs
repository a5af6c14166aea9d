//! The account of a conversation: which children it had, and how each of their turns ended.
//!
//! There are two sources. A parent's transcript has the calls that start children and the results that come back, and
//! a child's own transcript has its work. `join` pairs the two, and `outcome` decides each turn from both. `import`
//! and the hooks ask this one account, so they cannot reach different conclusions.
//!
//! Every call that the host did not refuse gives a child, and so does every transcript that is not of one of the
//! host's own helpers.

mod join;
mod outcome;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use self::join::Joined;
pub use self::outcome::TurnOutcome;
use super::transcript::reader::{Reader, TranscriptLogs};
use super::transcript::search::{ChildSource, Session, unreadable};
use super::transcript::spawn::SpawnCall;
use super::transcript::work_log::WorkLog;
use super::transcript::{self, find_in_head};
use crate::base::error::Error;
use crate::family::op::observe::text::without_markup;
use crate::family::op::observe::{ChildActivity, ChildInfo, ChildSelector};
use crate::markdown::read::timestamp::Timestamp;

#[derive(Default)]
pub struct Account {
    /// The host's title of the conversation, or else the first thing that the user typed.
    pub title: Option<String>,
    /// Each parent comes before its children.
    pub children: Vec<AccountedChild>,
    /// The ids of the calls that started no child, and the transcripts that are the host's own.
    pub refused_calls: Vec<String>,
    pub helper_files: Vec<PathBuf>,
    /// The lines of the root's transcripts that may tell of a child and were not understood.
    pub unread_lines: u64,
    /// Whether children's lines lie in the root's transcript without their ids, so that they have no receipts.
    pub has_unattributed_lines: bool,
    /// Whether any parent's transcript could be read.
    pub has_read_a_parent: bool,
    pub errors: Vec<Error>,
}

/// One child of a conversation, with the outcome of each of its turns.
pub struct AccountedChild {
    pub child_info: ChildInfo,
    /// The ids that its other files have.
    pub other_ids: Vec<String>,
    /// Whether a parent's transcript has the call that started it.
    pub has_spawn: bool,
    /// `None` for one that has no transcript.
    pub log: Option<WorkLog>,
    /// The length of its transcript just before that was read.
    pub bytes: u64,
    /// There is at least one, and only the last can lack an ending.
    pub turns: Vec<TurnOutcome>,
}

impl AccountedChild {
    /// False if it has a transcript in which famfile recognises nothing.
    pub fn is_recognised(&self) -> bool {
        self.log.as_ref().is_none_or(|log| !log.turns.is_empty())
    }

    /// The time of the latest line by it or about it.
    pub fn last_line(&self) -> Option<Timestamp> {
        let own = self.log.as_ref().and_then(|log| log.last_line);
        own.max(self.turns.last().and_then(|turn| turn.ended))
    }
}

impl Account {
    /// The account of all of a session's children.
    pub fn of_session(reader: Reader<'_>, session: &Session) -> Self {
        let mut sides = AccountBuilder::new(reader);
        let sources = match &session.database {
            Some(database) => sides.read_database(&session.id, &database.file),
            None => {
                sides.read_parent(&session.roots);
                join::merge_teammates(reader.host.children(session), &sides.spawns)
            }
        };
        let used: HashSet<&PathBuf> = sources.iter().flat_map(|source| &source.files).collect();
        sides.account.helper_files =
            session.others.iter().filter(|file| !used.contains(file)).cloned().collect();
        sides.read_children(sources);
        let unjoined = sides.join();
        sides.add_children_without_files(join::without_copies(unjoined, session));
        let mut account = sides.balance();
        let first_typed = || {
            let typed =
                |line: transcript::TranscriptLine| Some(without_markup(&line.into_prompt()?)?.to_owned());
            find_in_head(reader.host, session.roots.first()?, typed).ok()?
        };
        if !account.children.is_empty() {
            account.title = account.title.or_else(first_typed);
        }
        account
    }

    /// The account of `children` alone, whose parents' transcripts are among `parents`.
    pub fn of_children(reader: Reader<'_>, parents: &[PathBuf], children: Vec<ChildSource>) -> Self {
        let mut sides = AccountBuilder::new(reader);
        for parent in parents {
            sides.read_parent(std::slice::from_ref(parent));
        }
        sides.read_children(children);
        let unjoined = sides.join();
        // Here all children cost one reading, and a closed one's figures can come after its row has closed.
        if reader.host.is_shared() {
            sides.add_children_without_files(unjoined);
        }
        sides.balance()
    }
}

/// Collects what the parents' and the children's transcripts say, and then makes an [`Account`] of it.
struct AccountBuilder<'a> {
    reader: Reader<'a>,
    account: Account,
    spawns: Vec<SpawnCall>,
    updates: Vec<(Option<Timestamp>, ChildActivity)>,
    children: Vec<Joined>,
    /// The logs in a transcript that all children share, and that transcript.
    shared_logs: BTreeMap<String, WorkLog>,
    shared_files: Vec<PathBuf>,
}

impl<'a> AccountBuilder<'a> {
    fn new(reader: Reader<'a>) -> Self {
        Self {
            reader,
            account: Account::default(),
            spawns: Vec::new(),
            updates: Vec::new(),
            children: Vec::new(),
            shared_logs: BTreeMap::new(),
            shared_files: Vec::new(),
        }
    }

    /// The `reading` of `files`. If that failed, the error is noted and the reading is empty.
    fn or_error(&mut self, reading: std::io::Result<TranscriptLogs>, files: &[PathBuf]) -> TranscriptLogs {
        reading.unwrap_or_else(|cause| {
            self.account.errors.extend(files.first().map(|file| unreadable(file, &cause)));
            TranscriptLogs::default()
        })
    }

    /// Takes in the spawns and the results in the root's transcript, which is in `files`.
    fn read_parent(&mut self, files: &[PathBuf]) {
        let reading = self.reader.read_children(files);
        self.account.has_read_a_parent |= reading.is_ok();
        let reading = self.or_error(reading, files);
        self.take_root(reading);
        if self.reader.host.is_shared() {
            self.shared_files = files.to_vec();
        }
    }

    /// Reads the whole conversation `root` from the database at `path`, and gives its children.
    fn read_database(&mut self, root: &str, path: &Path) -> Vec<ChildSource> {
        match self.reader.host.read_database(root, path) {
            Ok((reading, children)) => {
                self.account.has_read_a_parent = true;
                self.take_root(reading);
                children
            }
            Err(error) => {
                self.account.errors.push(error);
                Vec::new()
            }
        }
    }

    /// Takes in what a root's transcript says, with the logs of any children that share it.
    fn take_root(&mut self, mut reading: TranscriptLogs) {
        self.account.unread_lines += reading.unread_lines;
        self.account.has_unattributed_lines |= reading.own.has_unattributed_lines;
        self.account.title = reading.own.title.take().map(|title| title.text);
        self.take_parents_side(None, &mut reading.own);
        for (id, mut log) in reading.children {
            self.take_parents_side(Some(&id), &mut log);
            self.shared_logs.insert(id, log);
        }
    }

    /// Moves the spawns and the results out of `log`, which is that of the child `owner`, or of the root if that is
    /// `None`.
    fn take_parents_side(&mut self, owner: Option<&str>, log: &mut WorkLog) {
        self.updates.append(&mut log.updates);
        for mut spawn in std::mem::take(&mut log.spawns) {
            spawn.child.parent = owner.map(ChildSelector::id);
            self.spawns.push(spawn);
        }
    }

    /// Reads each child's own transcript. A child may be a parent too, so its spawns are taken in as well.
    fn read_children(&mut self, sources: Vec<ChildSource>) {
        for ChildSource { child_info, files, noted, other_ids, .. } in sources {
            let mut child =
                Joined { other_ids, bytes: transcript::length(&files), ..Joined::new(child_info) };
            if !files.is_empty() {
                let mut log = self.or_error(self.reader.read_all(&files), &files).own;
                self.take_parents_side(Some(&child.child_info.id), &mut log);
                child.log = Some(log);
                child.child_info.set_transcripts(&files);
            }
            self.updates
                .extend(noted.map(|activity| (None, ChildActivity::of(&child.child_info.id, activity))));
            self.children.push(child);
        }
    }

    /// Gives each child its spawn, and returns the spawns that have no child yet.
    fn join(&mut self) -> Vec<SpawnCall> {
        let mut spawns = std::mem::take(&mut self.spawns);
        spawns.sort_by_key(|spawn| spawn.at);
        join::join(&mut self.children, spawns)
    }

    /// Adds a child for each of `spawns` that was not refused, and for each log in a shared transcript that has none
    /// yet.
    fn add_children_without_files(&mut self, spawns: Vec<SpawnCall>) {
        // Two calls can name one child, if the second resumed it.
        let mut places: HashMap<String, usize> = HashMap::new();
        for spawn in spawns {
            if spawn.is_refused() {
                self.account.refused_calls.push(spawn.child.id);
                continue;
            }
            let place = *places.entry(spawn.child.id.clone()).or_insert_with_key(|id| {
                self.children.push(Joined::new(ChildInfo::of(id)));
                self.children.len() - 1
            });
            self.children[place].add_spawn(spawn);
        }
        for (id, log) in &self.shared_logs {
            if !log.turns.is_empty() && !self.children.iter().any(|child| child.is_named(id)) {
                self.children.push(Joined::new(ChildInfo::of(id)));
            }
        }
    }

    /// Decides how each child's turns ended.
    fn balance(mut self) -> Account {
        let shared_bytes = transcript::length(&self.shared_files);
        for child in self.children.iter_mut().filter(|child| child.log.is_none()) {
            let log = child.names().find_map(|name| self.shared_logs.remove(name));
            child.log = log.filter(|log| !log.turns.is_empty());
            child.bytes = shared_bytes;
            child.child_info.set_transcripts(&self.shared_files);
        }
        join::hand_out(self.updates, &mut self.children);
        let mut children: Vec<AccountedChild> = self.children.into_iter().map(accounted).collect();
        children.sort_by_key(|child| child.turns.first().and_then(|turn| turn.began));
        Account { children: parents_first(children), ..self.account }
    }
}

/// `child` with its turns decided. If no description was given, its prompt becomes its brief.
fn accounted(child: Joined) -> AccountedChild {
    let Joined { mut child_info, other_ids, log, bytes, has_spawn, spawned_at, prompt_start, updates } =
        child;
    let prompt = log.as_ref().and_then(|log| log.details.prompt.as_ref()).or(prompt_start.as_ref());
    let described = child_info.brief.take().filter(|brief| !brief.trim().is_empty());
    child_info.brief = described.or_else(|| Some(without_markup(prompt?)?.to_owned()));
    let turns = outcome::of_turns(log.as_ref(), spawned_at, &updates);
    AccountedChild { child_info, other_ids, has_spawn, log, bytes, turns }
}

/// Moves each parent ahead of its first child. A host may tell of a workflow only after its agents have begun.
fn parents_first(children: Vec<AccountedChild>) -> Vec<AccountedChild> {
    let mut places = HashMap::new();
    for (place, AccountedChild { child_info, .. }) in children.iter().enumerate() {
        places.extend(child_info.aliases.iter().chain([&child_info.id]).map(|name| (name.clone(), place)));
    }
    let mut left: Vec<Option<AccountedChild>> = children.into_iter().map(Some).collect();
    let mut ordered = Vec::new();
    for place in 0..left.len() {
        // The child at this place, and those of its ancestors that have not been placed yet.
        let mut lineage = Vec::new();
        let mut next = left[place].take();
        while let Some(child) = next {
            next = match &child.child_info.parent {
                Some(ChildSelector::Id(name) | ChildSelector::Alias(name)) => {
                    places.get(name).and_then(|&place| left[place].take())
                }
                _ => None,
            };
            lineage.push(child);
        }
        ordered.extend(lineage.into_iter().rev());
    }
    ordered
}
