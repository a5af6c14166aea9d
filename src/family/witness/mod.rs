//! The doubts that come from outside the rows: from the history, the queue, a host's list, the summary, the state
//! folder and the files that outlast a family file.
//!
//! A witness can raise a doubt and never closes a child. Each doubt has a way out, which its advice gives.

pub mod history;
pub mod summary;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Family;
use super::past::RowHistories;
use super::timeline::Timelines;
use crate::base::advice::{Advice, Call};
use crate::base::shell::quote;
use crate::base::text::{count, some_of};
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::Id;

/// The rows whose children a host lists as running, each with the conversation that said so.
pub type RunningInHosts = BTreeMap<Id, String>;

/// What is left of a family whose file is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leftovers {
    /// There is no such family.
    Nothing,
    /// Only what hosts have reported.
    Reports,
    /// An archive or a history, so the file once had rows.
    Past,
}

/// What the store has found out about a family from outside its Markdown.
#[derive(Debug, Clone, Default)]
pub struct Witnesses {
    /// Set if a reader found the family file missing.
    pub remains: Option<Leftovers>,
    /// How many reports of hosts are queued and not yet in the file.
    pub queued: usize,
    /// A write leaves these empty until its verdict depends on them.
    pub timelines: Arc<Timelines>,
    pub past: Arc<RowHistories>,
    /// The rows in `past` of which the history knows nothing, and that the user's state folder remembers.
    pub only_in_state_folder: BTreeSet<Id>,
    pub listed: Arc<RunningInHosts>,
    /// The accepted rows whose receipts show that they cannot have done their work. Only `--strict` loads these.
    pub ruled_out: BTreeSet<Id>,
    /// Whether the folder with the queue and the host's list is closed to this user.
    pub is_access_denied: bool,
    /// The threads that the caller may have meant, having named no family, and whose families are not closed.
    pub unclosed_threads: Vec<String>,
}

pub fn doubts(family: &Family) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(doubt_of_queue(family));
    doubts.extend(doubt_of_threads(family));
    doubts.extend(history::doubts(family));
    doubts.extend(doubts_of_hosts(family));
    doubts.extend(summary::doubts(family));
    doubts.extend(doubt_of_missing_file(family));
    doubts
}

/// The ids that the history shows as open or a host lists as running, and that have no row.
pub fn known_only_to_witnesses(family: &Family) -> BTreeSet<&Id> {
    let listed = family.witnesses.listed.keys().filter(|id| family.get(id).is_none());
    history::vanished(family).into_iter().chain(listed).collect()
}

/// The doubt for a family whose file is missing.
fn doubt_of_missing_file(family: &Family) -> Option<Doubt> {
    let (message, remedy) = match family.witnesses.remains? {
        // The caller may have meant one of those threads, and is told of them instead.
        Leftovers::Nothing if !family.witnesses.unclosed_threads.is_empty() => return None,
        Leftovers::Nothing => {
            ("there is no family file", "check the path, or pass --allow-missing if no child was started")
        }
        Leftovers::Reports => (
            "there is no family file, though a host has reported children",
            "restore the file, or start it with any write",
        ),
        Leftovers::Past => (
            "the family file is gone, though its history or its archive shows that it had children",
            "restore the file or go back to its branch; if its work is over, delete those too",
        ),
    };
    Some(Doubt::of_file(DoubtCause::MissingTable, message).with_remedy(remedy))
}

/// A doubt for each child that a host lists as running, and whose row is closed or missing.
fn doubts_of_hosts(family: &Family) -> impl Iterator<Item = Doubt> {
    let vanished = LazyCell::new(|| history::vanished(family));
    family.witnesses.listed.keys().filter_map(move |id| {
        let message = match family.get(id) {
            Some(child) if child.status().is_closed() => {
                format!("the row of `{id}` is closed, but the host still lists it as running")
            }
            // One doubt is enough for a row that has vanished.
            None if !vanished.contains(&id) => {
                format!("the host lists `{id}` as running, but this family has no row for it")
            }
            _ => return None,
        };
        let mut advice =
            Advice::words("stop it in the host, or wait for its end; if the host itself is gone, run ")
                .call(Call::new("lost", "--all REASON"));
        if family.get(id).is_none() {
            advice = advice.and(" or ").call(Call::on("dismiss", id, "--reason TEXT"));
        }
        Some(Doubt::of_file(DoubtCause::StillRunning, message).with_advice(advice))
    })
}

/// The doubt for a caller who named no family while some thread's family is not closed. The caller may be that
/// thread's agent.
fn doubt_of_threads(family: &Family) -> Option<Doubt> {
    let threads = &family.witnesses.unclosed_threads;
    let advice = Advice::words("name the family that you mean, as in ")
        .call(Call::new("check", &format!("--thread {}", quote(threads.first()?))))
        .and(", or give --file for the project's own");
    let message =
        format!("no family was named, and these threads' families are not closed: {}", some_of(threads));
    Some(Doubt::of_file(DoubtCause::UnrecordedChild, message).with_advice(advice))
}

/// The doubt for reports from hosts that are not in the file yet, or cannot be read.
fn doubt_of_queue(family: &Family) -> Option<Doubt> {
    if family.witnesses.is_access_denied {
        let message = "what hosts have reported is in a `.kept` folder that only another user can read";
        return Some(Doubt::of_file(DoubtCause::UnrecordedChild, message).with_remedy("ask as that user"));
    }
    let queued = Some(family.witnesses.queued).filter(|&queued| queued > 0)?;
    let message = format!("{} from a host could not be saved yet", count(queued, "report"));
    let advice = Advice::words("fix any other doubt, then run ").call(Call::new("init", "")).and(
        " or any other write, which takes it in; \
         if it stays, it is damaged, so record its child by hand and delete it from the `.kept/queue` folder",
    );
    Some(Doubt::of_file(DoubtCause::UnrecordedChild, message).with_advice(advice))
}
