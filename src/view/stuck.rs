//! The planned rows that can never start, with the steps that would free them.

use serde::Serialize;

use crate::base::advice::{Advice, CallStyle};
use crate::family::Family;
use crate::family::op::stuck::{Blockage, blockages};
use crate::markdown::read::id::Id;
use crate::wording;

/// The stuck rows of a family, by cause. It stands in JSON as their ids.
#[derive(Debug, Default)]
pub struct Stuck(pub Vec<StuckRows>);

/// The rows that one thing holds up.
#[derive(Debug)]
pub struct StuckRows {
    pub rows: Vec<Id>,
    /// The cause, and the steps that would free them.
    pub advice: Advice,
}

impl Stuck {
    /// Those of the family's stuck rows that are wanted.
    pub fn of(family: &Family, call_style: &CallStyle, is_wanted: impl Fn(&Id) -> bool) -> Self {
        let mut groups = Vec::new();
        for Blockage { mut rows, cause } in blockages(family) {
            rows.retain(&is_wanted);
            if !rows.is_empty() {
                groups.push(StuckRows {
                    rows,
                    advice: wording::stuck::advice(&cause).with_call_style(call_style),
                });
            }
        }
        Self(groups)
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
