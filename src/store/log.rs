//! A child's events from the history, for `show` and the page.
//!
//! An id can be used again, so the events of an earlier child that had the same id are left out.

use std::collections::HashMap;
use std::path::Path;

use super::history;
use crate::family::Family;
use crate::family::event::{Action, Event};
use crate::family::past::RowHistories;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Timestamp;

/// Events, oldest first. They are kept as their lines, which take a tenth of the memory, and parsed as they are asked for.
#[derive(Debug, Default)]
pub struct Log(Vec<(Timestamp, Box<str>)>);

impl Log {
    /// The log of the child `id`. `real` is the file of `family`.
    pub fn of(real: &Path, family: &Family, id: &Id) -> Self {
        Self::of_each(real, family, [id]).remove(id).unwrap_or_default()
    }

    /// The log of each of `ids`. `real` is the file of `family`.
    pub fn of_each<'a>(
        real: &Path,
        family: &Family,
        ids: impl IntoIterator<Item = &'a Id>,
    ) -> HashMap<Id, Self> {
        let mut logs = HashMap::<Id, Self>::new();
        let mut past = RowHistories::default();
        history::for_each_event(real, family.witnesses.timelines.of(ids), |line, event| {
            // Its time is that of a later write, and not of anything that happened to the child.
            if event.action != Action::Seen {
                past.learn(&event);
                logs.entry(event.id).or_default().0.push((event.at, line.into()));
            }
        });
        for (id, row_history) in &past.rows {
            let Some(Self(lines)) = logs.get_mut(id) else { continue };
            let is_replaced = family.get(id).is_some_and(|child| {
                !row_history.is_of(child.markdown(&Column::Brief), child.markdown(&Column::Spawned))
            });
            lines.drain(..if is_replaced { lines.len() } else { row_history.earlier_events });
            // A merge by union leaves each side's lines together, and not in the order of time.
            lines.sort_by_key(|(at, _)| *at);
        }
        logs
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = Event> {
        self.latest(self.0.len()).1
    }

    /// How many events come before the last `most`, and those last ones.
    pub fn latest(&self, most: usize) -> (usize, impl DoubleEndedIterator<Item = Event>) {
        let earlier = self.0.len().saturating_sub(most);
        // The row's cells are in the history only so that it can be put back.
        let event =
            |(_, line): &(Timestamp, Box<str>)| Some(Event { row: None, ..serde_json::from_str(line).ok()? });
        (earlier, self.0[earlier..].iter().filter_map(event))
    }
}

impl serde::Serialize for Log {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.events())
    }
}
