//! The doubts that come from outside the Markdown: from the history, the queue and the host. None of them closes a child.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::fold::summary;
use super::past::{Past, Recollection};
use super::timeline::{Timeline, Timelines};
use super::{Child, Family};
use crate::base::advice::{Advice, Call};
use crate::base::shell::quote;
use crate::base::text::{count, some_of};
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::{Cause, Doubt};
use crate::markdown::read::id::Id;
use crate::markdown::read::item::{Item, fields};
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::summary::is_closed_bullet;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::visible::after_list_marker;

/// The rows whose children a host lists as running, each with the conversation that said so.
pub type RunningInHosts = BTreeMap<Id, String>;

#[derive(Debug, Clone, Default)]
pub struct Witnesses {
    /// How many reports of hosts are queued and not yet in the file.
    pub queued: usize,
    /// A write leaves these empty until its verdict depends on them.
    pub timelines: Arc<Timelines>,
    pub past: Arc<Past>,
    pub listed: Arc<RunningInHosts>,
    /// Whether the folder with the queue and the host's list is closed to this user.
    pub is_shut_out: bool,
    /// The threads that the caller may have meant, having named no family, and whose families are not closed.
    pub unclosed_threads: Vec<String>,
}

impl<'a> Child<'a> {
    /// The past of its id, if the history has any.
    pub(crate) fn timeline(self) -> Option<&'a Timeline> {
        self.family.witnesses.timelines.rows.get(self.id())
    }

    /// What the history recalls of this very child, and not of another that had its id.
    pub(crate) fn recollection(self) -> Option<&'a Recollection> {
        let recollection = self.family.witnesses.past.rows.get(self.id())?;
        recollection
            .is_of(self.markdown(&Column::Brief), self.markdown(&Column::Spawned))
            .then_some(recollection)
    }

    /// Whether it is closed as it once was, though the history shows that it has been reopened since.
    pub(crate) fn has_gone_back(self) -> bool {
        let (standing, text) = self.document.standing(self.row);
        self.family.witnesses.past.rows.get(self.id()).is_some_and(|recollection| {
            recollection.latest.state.status() == Status::Open
                && recollection.has_ended_as(standing, &unescape(text))
        })
    }

    /// Whether its submission has replaced another in the same attempt, which a reviewer may have read instead.
    pub(crate) fn is_resubmitted(self) -> bool {
        self.recollection().is_some_and(|row| row.submissions > 1 && row.latest.attempt == self.attempt())
    }

    /// The result that the history has, if this row is open and lacks it, as after an old copy was written back.
    pub(crate) fn result_in_history(self) -> Option<&'a Recollection> {
        self.recollection().filter(|recollection| {
            let state = recollection.latest.state;
            self.is_open()
                && (state.status().is_closed() || (state == State::Submitted && self.state() != state))
        })
    }
}

impl Family {
    /// The rows that the history shows as open and that neither file has, less those that a person renamed or summarised.
    pub(crate) fn vanished(&self) -> Vec<&Id> {
        let past = &self.witnesses.past;
        let mut gone: Vec<(&Id, &Recollection)> = past.rows.iter().collect();
        gone.retain(|(id, recollection)| {
            recollection.latest.state.status() == Status::Open && self.get(id).is_none()
        });
        if gone.is_empty() {
            return Vec::new();
        }
        gone.sort_by_key(|(id, _)| *id);
        let summarised = self.ids_in_summary();
        let mut typed_in: Vec<Child<'_>> = self
            .all_rows()
            .filter(|child| !child.timeline().is_some_and(|timeline| timeline.was_added))
            .collect();
        let has_bullet = LazyCell::new(|| {
            summary::bullets(&self.document).iter().map(|bullet| &bullet.id).collect::<HashSet<_>>()
        });
        gone.retain(|(id, recollection)| {
            // The bullet of a row that was run again may be an old copy's, from when that row was folded.
            if summarised.contains(id.as_str())
                && !(recollection.latest.attempt > 1 && has_bullet.contains(id))
            {
                return false;
            }
            let is_renamed = |child: &Child<'_>| {
                let has_its_time = recollection.has_time(child.markdown(&Column::Spawned));
                has_its_time
                    && (recollection.cells.is_empty()
                        || recollection.has_brief(child.markdown(&Column::Brief)))
            };
            typed_in.iter().position(is_renamed).map(|at| typed_in.swap_remove(at)).is_none()
        });
        gone.into_iter().map(|(id, _)| id).collect()
    }

    /// What stands as an id in the summary's lines. An ordinary word counts only first in its line or as a field of its own.
    pub(super) fn ids_in_summary(&self) -> HashSet<String> {
        let mut ids = HashSet::new();
        for words in self
            .document
            .lines_of_summary()
            .map(after_list_marker)
            .filter(|words| !Item::read(words).says_open())
        {
            let is_in_an_id = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '*' | '`');
            let is_distinct =
                |word: &&str| !word.chars().all(char::is_alphabetic) || (word.len() == 1 && *word > "a");
            let mut tokens = words.split(|c| !is_in_an_id(c)).filter(|word| !word.is_empty());
            let first = tokens.next();
            // After its id, a generated bullet quotes a brief and a result, which may name any child.
            let others = tokens.filter(is_distinct).chain(fields(words)).filter(|_| !is_closed_bullet(words));
            ids.extend(
                first
                    .into_iter()
                    .chain(others)
                    .map(|word| unescape(word.trim_matches(['*', '`'])).into_owned()),
            );
        }
        ids
    }

    pub(super) fn doubts_of_witnesses(&self) -> Vec<Doubt> {
        let mut doubts: Vec<Doubt> =
            self.doubt_of_queue().into_iter().chain(self.doubt_of_threads()).collect();
        let lapse = |id: &Id, what: &str| {
            let message = format!(
                "`{id}` is open in the history, but its row {what}, as after an old copy was saved, a `git stash` or a change of branch"
            );
            let flags = if self.document.requires_review() { "RESULT --failed" } else { "RESULT" };
            let advice = Advice::words("once it has ended, ")
                .call(Call::on("close", id, flags))
                .and(" or `cancel` puts the row back and ends it");
            Doubt::of_file(Cause::VanishedRow, message).with_advice(advice)
        };
        doubts.extend(self.vanished().into_iter().map(|id| lapse(id, "is gone")));
        let mut gone_back: Vec<&Id> = self
            .witnesses
            .past
            .rows
            .keys()
            .filter(|id| self.get(id).is_some_and(Child::has_gone_back))
            .collect();
        gone_back.sort();
        doubts.extend(gone_back.into_iter().map(|id| lapse(id, "shows an earlier ending")));
        for id in self
            .witnesses
            .listed
            .keys()
            .filter(|id| self.get(id).is_some_and(|child| child.status().is_closed()))
        {
            let advice =
                Advice::words("stop it in the host, or wait for its end; if the host itself is gone, run ")
                    .call(Call::new("lost", "--all REASON"));
            let message = format!("the row of `{id}` is closed, but the host still lists it as running");
            doubts.push(Doubt::of_file(Cause::StillRunning, message).with_advice(advice));
        }
        doubts
    }

    fn doubt_of_threads(&self) -> Option<Doubt> {
        let threads = &self.witnesses.unclosed_threads;
        let advice = Advice::words("name the family that you mean, as in ")
            .call(Call::new("check", &format!("--thread {}", quote(threads.first()?))))
            .and(", or give --file for the project's own");
        let message =
            format!("no family was named, and these threads' families are not closed: {}", some_of(threads));
        Some(Doubt::of_file(Cause::UnrecordedChild, message).with_advice(advice))
    }

    fn doubt_of_queue(&self) -> Option<Doubt> {
        if self.witnesses.is_shut_out {
            let message = "what hosts have reported is in a `.kept` folder that only another user can read";
            return Some(Doubt::of_file(Cause::UnrecordedChild, message).with_remedy("ask as that user"));
        }
        let queued = Some(self.witnesses.queued).filter(|&queued| queued > 0)?;
        let message = format!("{} from a host could not be saved yet", count(queued, "report"));
        let advice = Advice::words("mend any other doubt, then run ").call(Call::new("init", "")).and(
            " or any other write, which takes it in; \
             if it stays, it is damaged, so record its child by hand and delete it from the `.kept/queue` folder",
        );
        Some(Doubt::of_file(Cause::UnrecordedChild, message).with_advice(advice))
    }
}
