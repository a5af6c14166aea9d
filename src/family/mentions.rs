//! Decides which mentions are doubts. A *mention* is a line outside the tables that names what may be a child.
//!
//! A mentioned id that has no row may be an open child that was never recorded. But `- docs: update the guide` may be
//! just a to-do, so a word counts as an id only if it resembles the ids that the family already has.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::Family;
use crate::base::error::Result;
use crate::base::text::shorten;
use crate::markdown::edit::Edit;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::{Document, Mention};
use crate::markdown::write::verify::ExpectedRows;

const REMEDY: &str = "make it a row, or put `<!-- famfile: not children -->` above its list or table";

/// A feature that a word can share with an id. Sharing one makes the word look like an id.
#[derive(PartialEq, Eq, Hash)]
enum IdPattern<'a> {
    /// The kinds of character in it.
    Shape {
        is_one_character: bool,
        starts_lower_case: bool,
        has_letter: bool,
        has_digit: bool,
        has_joiner: bool,
    },
    /// The letters that it starts with, as `task` in `task-7`.
    Stem(&'a str),
}

fn shape(id: &str) -> IdPattern<'_> {
    IdPattern::Shape {
        is_one_character: id.chars().nth(1).is_none(),
        starts_lower_case: !id.starts_with(char::is_uppercase),
        has_letter: id.contains(char::is_alphabetic),
        has_digit: id.contains(char::is_numeric),
        has_joiner: id.contains(['-', '_']),
    }
}

fn stem(id: &str) -> Option<IdPattern<'_>> {
    id.split(|c: char| !c.is_alphabetic()).next().filter(|stem| !stem.is_empty()).map(IdPattern::Stem)
}

/// A doubt for each mention of an id that has no row, and for each that calls a child open.
pub fn doubts(family: &Family, mentions: &[Mention]) -> Vec<Doubt> {
    let known = LazyCell::new(|| {
        let ids = family.all_rows().map(|child| child.id().as_str());
        ids.flat_map(|id| [Some(shape(id)), stem(id)]).flatten().collect::<HashSet<_>>()
    });
    // The name of a file is no id, though it may start like one.
    let looks_like_an_id = |word: &str| {
        let is_a_path = word.contains('/')
            || word.rsplit_once('.').is_some_and(|(_, end)| !end.starts_with(char::is_numeric));
        !is_a_path
            && (known.is_empty()
                || known.contains(&shape(word))
                || stem(word).is_some_and(|stem| known.contains(&stem)))
    };
    let doubt = |mention: &Mention| {
        let id = shorten(mention.id.as_str(), 40);
        let message = match family.get(&mention.id) {
            Some(_) if mention.is_called_open => {
                format!("this line calls `{id}` open, and is not its row")
            }
            None if mention.is_certainly_an_id || looks_like_an_id(mention.id.as_str()) => {
                format!(
                    "`{id}` may be an open child: it has no row, and this line does not say that it is closed"
                )
            }
            _ => return None,
        };
        Some(Doubt::new(DoubtCause::UnreadableRow, mention.line, message).with_remedy(REMEDY))
    };
    mentions.iter().filter_map(doubt).collect()
}

/// Returns the family with `document` as its live file, where that may add its first rows.
///
/// While a family has no rows, every mentioned word counts as an id. Adding rows must not make such a doubt
/// vanish, so a line that would stop counting gets a [`Mention::MARK`].
pub fn with_new_rows(family: &Family, document: Document) -> Result<Family> {
    let after = family.with_document(document)?;
    let has_folded_rows = || family.archive.document().is_some_and(|archive| !archive.rows.is_empty());
    if !family.document.rows.is_empty() || family.document.mentions.is_empty() || has_folded_rows() {
        return Ok(after);
    }
    let mentions = &after.document.mentions;
    let doubted: HashSet<usize> = doubts(&after, mentions).iter().map(Doubt::line).collect();
    let marks = mentions
        .iter()
        .filter(|mention| after.get(&mention.id).is_none() && !doubted.contains(&mention.line.number))
        .map(|mention| Edit::insert(mention.line.end(), format!(" {}", Mention::MARK)));
    family
        .with_document(ExpectedRows::same_as(&after.document).check(after.document.edited(marks.collect())?)?)
}
