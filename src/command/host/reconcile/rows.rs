//! Finds the row that a family already has for each child of an account, and the rows that should not be there.

use std::collections::{HashMap, HashSet};

use super::author::Author;
use crate::family::Child;
use crate::family::note::Note;
use crate::family::op::observe::text::gist;
use crate::family::op::observe::{ChildInfo, ConversationRows};
use crate::host::account::{Account, AccountedChild};
use crate::host::transcript::spawn::call_alias;
use crate::markdown::read::id::Id;

pub struct Matches<'a> {
    /// One for each of the account's children.
    pub rows: Vec<Option<Child<'a>>>,
    /// The rows that famfile made up, and that nobody has changed since.
    pub invented: Vec<Child<'a>>,
}

/// Finds the row of each child of `account`.
///
/// It tries the child's ids first. Some hosts give hooks no id, so it then tries the call, the transcript, the name and
/// the brief, in that order. Each row is given to one child at most.
pub fn match_rows<'a>(
    view: ConversationRows<'a>,
    account: &Account,
    authors: &HashMap<Id, Author>,
) -> Matches<'a> {
    let by_any_id = |child: &AccountedChild| {
        [&child.child_info.id].into_iter().chain(&child.other_ids).find_map(|id| view.by_id(id))
    };
    let mut rows: Vec<Option<Child<'a>>> = account.children.iter().map(by_any_id).collect();
    let taken: HashSet<_> = rows.iter().flatten().map(|row| row.id()).collect();
    let others =
        view.family.all_rows().filter(|row| !taken.contains(row.id())).map(|row| (row, view.note(row)));
    let mut free: Vec<(Child<'a>, Note)> = others.filter(|(_, note)| view.is_own(note)).collect();
    let is_removable = |row: Child<'_>| {
        let is_untouched = authors.get(row.id()).is_some_and(|author| *author != Author::Person);
        is_untouched && !view.family.all_rows().any(|other| other.parent() == Some(row))
    };
    let invented = free.extract_if(.., |(row, note)| is_no_child(account, note) && is_removable(*row));
    let invented = invented.map(|(row, _)| row).collect();
    for is_it in [stands_for_its_call, has_its_transcript, has_its_name, has_its_brief] {
        for (child, row) in account.children.iter().zip(&mut rows).filter(|(_, row)| row.is_none()) {
            let found = free.iter().position(|(row, note)| is_it(&child.child_info, *row, note));
            *row = found.map(|place| free.remove(place).0);
        }
    }
    Matches { rows, invented }
}

/// Whether the account shows that the row with `note` stands for no child: it is a refused call, one of the host's own
/// helpers, or a second row of a child that has one.
fn is_no_child(account: &Account, note: &Note) -> bool {
    let Some(id) = &note.host_id else { return false };
    let call = call_alias(id);
    let is_second_row =
        |child: &AccountedChild| child.other_ids.contains(id) || child.child_info.aliases.contains(&call);
    account.refused_calls.contains(id)
        || note
            .transcripts()
            .any(|file| account.helper_files.iter().any(|helper| helper.as_os_str() == file.as_str()))
        || account.children.iter().any(is_second_row)
}

/// Whether the row was made for the child's call, before the host had named the child.
fn stands_for_its_call(child: &ChildInfo, _: Child<'_>, note: &Note) -> bool {
    note.host_id.as_ref().is_some_and(|id| child.aliases.contains(&call_alias(id)))
}

fn has_its_transcript(child: &ChildInfo, _: Child<'_>, note: &Note) -> bool {
    !note.is_imported && note.transcript.is_some() && note.transcript == child.transcript
}

fn has_its_name(child: &ChildInfo, _: Child<'_>, note: &Note) -> bool {
    is_unidentified(note) && child.aliases.first().is_some_and(|alias| note.aliases.contains(alias))
}

fn has_its_brief(child: &ChildInfo, row: Child<'_>, note: &Note) -> bool {
    is_unidentified(note) && gist(child.brief.as_deref()).is_some_and(|brief| brief == row.brief())
}

fn is_unidentified(note: &Note) -> bool {
    !note.is_imported && note.transcript.is_none()
}
