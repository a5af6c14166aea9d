//! Counts open children over many families, by what each asks of a person.

use serde::Serialize;

use super::attention::Attention;
use super::family::FamilyView;

/// Each open child is counted once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct OpenCounts {
    pub running: usize,
    pub planned: usize,
    pub review: usize,
    pub lost: usize,
    pub stuck: usize,
    pub stale: usize,
    /// This one counts families: those that have a doubt or cannot be read.
    pub in_doubt: usize,
}

impl OpenCounts {
    pub fn of<'a>(families: impl IntoIterator<Item = &'a FamilyView>) -> Self {
        let mut tally = Self::default();
        for family in families {
            tally.in_doubt += usize::from(family.is_in_doubt());
            for child in family.open() {
                match child.attention {
                    Attention::Review => tally.review += 1,
                    Attention::Lost => tally.lost += 1,
                    Attention::Stuck => tally.stuck += 1,
                    Attention::Stale => tally.stale += 1,
                    Attention::Ready | Attention::Waiting => tally.planned += 1,
                    _ => tally.running += 1,
                }
            }
        }
        tally
    }
}
