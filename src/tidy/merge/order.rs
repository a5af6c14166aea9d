//! Merges the order of a list of rows, columns or sections, once it is settled which items the list has.
//!
//! If one side has sorted the list on purpose, its order wins. Two different deliberate orders are an error.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::three::{Side, Three};
use crate::base::error::Result;
use crate::markdown::write::verify;

/// What a side has done to the order of the items that the base had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reordering {
    None,
    /// It has only moved items that may have been folded and unfolded. Unfolding puts an item last, as a side effect.
    Incidental,
    Deliberate,
}

/// The indices of `items` in their merged order, or `None` if they are in that order already. `lists` has each version's order.
///
/// The side that changed the order more deliberately decides it. An item that only the other side has stays behind the item
/// that it follows there. It fails if both sides have deliberately chosen different orders.
pub fn merge<T: Eq + Hash>(
    items: &[T],
    lists: Three<&[T]>,
    may_have_been_unfolded: impl Fn(Side, &T) -> bool,
) -> Result<Option<Vec<usize>>> {
    if lists.theirs == lists.base && items == lists.ours {
        return Ok(None);
    }
    let reordering = |side: Side| {
        if agree(lists.base, lists.side(side), |_| true) {
            Reordering::None
        } else if agree(lists.base, lists.side(side), |item| !may_have_been_unfolded(side, item)) {
            Reordering::Incidental
        } else {
            Reordering::Deliberate
        }
    };
    let ours = reordering(Side::Ours);
    let theirs = reordering(Side::Theirs);
    if ours.min(theirs) == Reordering::Deliberate && !agree(lists.ours, lists.theirs, |_| true) {
        return Err(verify::failure());
    }
    let leader = if theirs > ours { Side::Theirs } else { Side::Ours };
    let ranks = ranks(lists.side(leader), lists.side(leader.other()));
    let mut places: Vec<usize> = (0..items.len()).collect();
    places.sort_by_key(|&at| ranks.get(&items[at]).copied().unwrap_or((usize::MAX, usize::MAX)));
    Ok(if places.is_sorted() { None } else { Some(places) })
}

/// Whether the items that both lists have are in the same order, ignoring those for which `counts` is false.
fn agree<T: Eq + Hash>(one: &[T], other: &[T], counts: impl Fn(&T) -> bool) -> bool {
    let places: HashMap<&T, usize> = one.iter().zip(0..).collect();
    other.iter().filter(|item| counts(item)).filter_map(|item| places.get(item)).is_sorted()
}

/// A sort key for each item, which keeps the order of `leader`.
///
/// An item that only `follower` has goes after the nearest shared item above it, or last if no shared item is below it.
fn ranks<'a, T: Eq + Hash>(leader: &'a [T], follower: &'a [T]) -> HashMap<&'a T, (usize, usize)> {
    let mut ranks: HashMap<&T, (usize, usize)> = leader.iter().zip((1..).map(|rank| (rank, 0))).collect();
    let shared: HashSet<&T> = leader.iter().collect();
    let last_shared = follower.iter().rposition(|item| shared.contains(item));
    let mut above = 0;
    for (at, item) in follower.iter().enumerate() {
        if shared.contains(item) {
            above = ranks[item].0;
        } else {
            let is_at_the_end = last_shared.is_none_or(|last| last < at);
            ranks.insert(item, (if is_at_the_end { leader.len() } else { above }, at + 1));
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an item, and `u` may have been unfolded.
    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let items: Vec<u8> =
            ours.bytes().chain(theirs.bytes().filter(|item| !ours.as_bytes().contains(item))).collect();
        let places =
            merge(&items, Three { base, ours, theirs }.map(str::as_bytes), |_, item| *item == b'u').ok()?;
        let places = places.unwrap_or_else(|| (0..items.len()).collect());
        Some(places.into_iter().map(|at| char::from(items[at])).collect())
    }

    #[test]
    fn the_side_that_changed_the_order_decides_it_and_new_items_keep_their_places() {
        assert_eq!(merged("ab", "abx", "aby").unwrap(), "abxy");
        assert_eq!(merged("ab", "abx", "yazb").unwrap(), "yazbx");
        assert_eq!(merged("cab", "cxaby", "abc").unwrap(), "abcxy");
        assert_eq!(merged("cab", "abc", "abc").unwrap(), "abc");
    }

    #[test]
    fn two_orders_clash_unless_one_may_come_from_an_unfolding() {
        assert_eq!(merged("cab", "abc", "bac"), None);
        assert_eq!(merged("uba", "bau", "uab").unwrap(), "uab");
    }
}
