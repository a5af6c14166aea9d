//! The moment at which a `wait` returned, from which the next can tell what has ended since.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::family::timeline::is_pending;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// A place in the history, and the rows that were pending. The history shows a row that began and ended between two waits.
/// The pending rows show one that was ended by hand, which leaves no event.
#[derive(Debug, Clone, Default)]
pub struct WaitCursor {
    history_length: u64,
    pending: BTreeSet<IdHash>,
}

/// A short hash of an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IdHash(u32);

const MARK_DIGITS: usize = 7;

/// A cursor costs an agent tokens, so it names at most this many rows. The others are found through the history alone.
const MOST_MARKS: usize = 64;

impl From<&Id> for IdHash {
    fn from(id: &Id) -> Self {
        let hash = Sha256::digest(id.as_str());
        Self(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 4)
    }
}

impl WaitCursor {
    /// The cursor for `family` as it is now. `unreported` are rows that have ended, and that the next wait must report.
    ///
    /// The history was measured before the family was read, so no event can fall between the two.
    pub fn at<'a>(family: &'a Family, unreported: Vec<Child<'a>>) -> Self {
        let mut pending = unreported;
        for state in [State::Running, State::Allocated] {
            pending.extend(family.rows().filter(|child| child.state() == state));
        }
        Self {
            history_length: family.witnesses.timelines.end,
            pending: pending.iter().take(MOST_MARKS).map(|child| child.id().into()).collect(),
        }
    }

    /// The rows of `family` that have ended since this cursor was made.
    pub fn endings<'a>(&self, family: &'a Family) -> Vec<Child<'a>> {
        // A history that ends before this place has been replaced, and all of it is then new.
        let is_replaced = family.witnesses.timelines.end < self.history_length;
        let has_ended = |child: &Child<'_>| {
            let activity = child.timeline().and_then(|timeline| timeline.last_update_for_parent);
            activity.is_some_and(|line| is_replaced || line >= self.history_length)
                || self.pending.contains(&child.id().into())
        };
        family.all_rows().filter(|child| !is_pending(child.state())).filter(has_ended).collect()
    }
}

impl fmt::Display for WaitCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.history_length)?;
        for IdHash(mark) in &self.pending {
            write!(f, "{mark:0MARK_DIGITS$x}")?;
        }
        Ok(())
    }
}

impl FromStr for WaitCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let (length, digits) = text.trim().split_once('.')?;
            if digits.len() % MARK_DIGITS != 0 {
                return None;
            }
            let mut pending = BTreeSet::new();
            for start in (0..digits.len()).step_by(MARK_DIGITS) {
                let hash = digits.get(start..start + MARK_DIGITS)?;
                pending.insert(IdHash(u32::from_str_radix(hash, 16).ok()?));
            }
            Some(Self { history_length: length.parse().ok()?, pending })
        };
        read().ok_or_else(|| {
            Error::usage("this is not a cursor").hint("give the one that the last wait gave, whole")
        })
    }
}
