//! The planned rows that can never start, as `wait` and `start --ready` report them.

use serde::Serialize;

use crate::base::advice::Voice;
use crate::family::Family;
use crate::family::op::stuck::{Blockage, blockages};
use crate::markdown::read::id::Id;

/// It stands in JSON as the ids.
#[derive(Debug, Default)]
pub struct Stuck(pub Vec<Blockage>);

impl Stuck {
    /// Those of the family's stuck rows that are wanted.
    pub fn of(family: &Family, voice: &Voice, is_wanted: impl Fn(&Id) -> bool) -> Self {
        let wanted = |Blockage { mut rows, advice }| {
            rows.retain(&is_wanted);
            (!rows.is_empty()).then(|| Blockage { rows, advice: advice.voiced(voice) })
        };
        Self(blockages(family).into_iter().filter_map(wanted).collect())
    }

    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.0.iter().flat_map(|blockage| &blockage.rows)
    }
}

impl Serialize for Stuck {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ids())
    }
}
