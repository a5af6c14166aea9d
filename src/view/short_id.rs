//! Shortens the long, random ids that hosts give their children, for lists that people read.
//!
//! A short id is the start of the whole one, and no other row of the family starts with it, so `show` finds the child by it.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::family::Family;
use crate::markdown::read::id::Id;

/// The least that is kept. It ends a UUID at its second group, which in a time-ordered one completes the millisecond.
const SHORT_BYTES: usize = 13;

/// The ids of one family, in order.
pub struct ShortIds(BTreeSet<Id>);

impl ShortIds {
    pub fn of(family: &Family) -> Self {
        Self(family.all_rows().map(|child| child.id().clone()).collect())
    }

    /// The start of `id` that stands for it, or all of it if it is short or a person chose it.
    pub fn shorten(&self, id: &Id) -> String {
        let whole = id.as_str();
        if !is_long(id) {
            return whole.to_owned();
        }
        // Of all the ids, its two neighbours in order share the most with it.
        let before = self.0.range::<Id, _>(..id).next_back();
        let after = self.0.range::<Id, _>((Bound::Excluded(id), Bound::Unbounded)).next();
        let shared_with =
            |other: &Id| whole.bytes().zip(other.as_str().bytes()).take_while(|(a, b)| a == b).count();
        let shared = before.into_iter().chain(after).map(shared_with).max().unwrap_or(0);
        whole[..whole.ceil_char_boundary(SHORT_BYTES.max(shared + 1))].to_owned()
    }
}

/// Whether `id` is one that lists shorten.
fn is_long(id: &Id) -> bool {
    id.as_str().len() > SHORT_BYTES + 2 && id.looks_random()
}

/// Whether `text` could be what a list shows for `id`.
pub fn is_short_for(text: &str, id: &Id) -> bool {
    text.len() >= SHORT_BYTES && id.as_str().starts_with(text) && is_long(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_random_id_is_shortened_and_never_to_the_start_of_another() {
        let ids = [
            "019a7c2e-4b1d-7f00-a2c4-5e6f70819203",
            "019a7c2e-4b1d-7e11-a2c4-5e6f70819203",
            "a04b7e6d51c29f8e3",
            "b04b7e6d51c29f8e3",
            "b04b7e6d51c29f8e3-2",
            "port-the-billing-module",
        ]
        .map(Id::from);
        let short_ids = ShortIds(ids.iter().cloned().collect());
        assert_eq!(
            ids.map(|id| short_ids.shorten(&id)),
            [
                "019a7c2e-4b1d-7f",
                "019a7c2e-4b1d-7e",
                "a04b7e6d51c29",
                "b04b7e6d51c29f8e3",
                "b04b7e6d51c29f8e3-",
                "port-the-billing-module"
            ]
        );
    }
}
