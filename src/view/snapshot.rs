//! A family as it was read at one moment, from which its views are made.
//!
//! Whatever takes another file or a pass over all rows is worked out when it is first asked for, and then kept.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gate::{PlacedDoubt, SHOWN_WARNINGS, doubt_warnings};
use super::receipts::Receipts;
use super::short_id::ShortIds;
use super::stuck::{Stuck, StuckRows};
use crate::base::advice::CallStyle;
use crate::family::verdict::Gate;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::Doubt;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::timestamp::Timestamp;
use crate::store::index::Location;
use crate::store::sidecar::Sidecar;
use crate::store::{Loaded, recall};

/// How long a running child may give no sign of life before it is stale, unless `--stale-after` says otherwise.
const STALE_AFTER: Duration = Duration::from_hours(1);

pub struct Snapshot {
    pub family: Family,
    pub location: Location,
    /// The family file, with its symlinks resolved.
    pub real: PathBuf,
    pub now: Timestamp,
    pub call_style: CallStyle,
    /// When the family last changed.
    pub updated: Option<Timestamp>,
    pub stale_after: Duration,
    verdict: OnceCell<(Gate, Vec<Doubt>)>,
    sidecar: Option<Sidecar>,
    host: OnceCell<Option<String>>,
    receipts: OnceCell<Option<Receipts>>,
    short_ids: OnceCell<ShortIds>,
    /// The inputs of the planned rows.
    awaited: OnceCell<HashSet<Id>>,
    /// What holds up planned rows for good, and for each stuck row, the place of its cause in that list.
    blockages: OnceCell<(Vec<StuckRows>, HashMap<Id, usize>)>,
}

impl Snapshot {
    /// `loaded` is the family at `location`. Its advice will be spelt in `call_style`.
    pub fn new(location: Location, mut loaded: Loaded, now: Timestamp, call_style: CallStyle) -> Self {
        // The next step for a submission depends on whether it has replaced another, which only the history tells.
        let submitted = loaded.family.rows().filter(|child| child.state() == State::Submitted);
        let submitted = submitted.map(|child| child.id().clone()).collect();
        recall::for_rows(&loaded.real, &mut loaded.family, submitted);
        Self {
            updated: loaded.last_change(),
            family: loaded.family,
            location,
            real: loaded.real,
            now,
            call_style,
            stale_after: STALE_AFTER,
            verdict: OnceCell::new(),
            sidecar: loaded.sidecar,
            host: OnceCell::new(),
            receipts: OnceCell::new(),
            short_ids: OnceCell::new(),
            awaited: OnceCell::new(),
            blockages: OnceCell::new(),
        }
    }

    #[must_use]
    pub fn with_stale_after(self, stale_after: Option<Duration>) -> Self {
        Self { stale_after: stale_after.unwrap_or(STALE_AFTER), ..self }
    }

    pub fn path(&self) -> &Path {
        self.location.path()
    }

    /// The folder of what hooks have kept, if there is one.
    pub fn sidecar(&self) -> Option<&Sidecar> {
        self.sidecar.as_ref()
    }

    /// The name of the host whose hooks last wrote the family.
    pub fn host(&self) -> Option<&str> {
        self.host.get_or_init(|| self.sidecar()?.about().host).as_deref()
    }

    fn receipts(&self) -> Option<&Receipts> {
        self.receipts.get_or_init(|| self.sidecar().cloned().map(Receipts::in_folder)).as_ref()
    }

    /// The receipts in which to look `child` up. They are kept by id, so a folded row whose id was taken again has none.
    pub fn receipts_of(&self, child: Child<'_>) -> Option<&Receipts> {
        let receipts = self.receipts()?;
        let has_lost_its_id = child.is_archived() && self.family.get(child.id()) != Some(child);
        if has_lost_its_id { None } else { Some(receipts) }
    }

    /// The id of `child` as a list for people shows it.
    pub fn short_id(&self, child: Child<'_>) -> String {
        self.short_ids.get_or_init(|| ShortIds::of(&self.family)).shorten(child.id())
    }

    /// The tokens of all the children, if any has a figure.
    pub fn tokens(&self) -> Option<u64> {
        self.receipts()?.total_tokens(self.family.all_rows())
    }

    /// Whether each child that has started has a receipt that counts all of its tokens.
    pub fn has_counted_every_child(&self) -> bool {
        let mut started = self.family.all_rows().filter(|child| child.spawned_at().is_some());
        started.all(|child| {
            let receipt = self.receipts_of(child).and_then(|receipts| receipts.of(child));
            receipt.is_some_and(|receipt| receipt.tokens.is_some() && receipt.unread_lines == 0)
        })
    }

    /// Whether the family's title may be the start of the user's prompt, which other people should not see unasked.
    pub fn has_private_title(&self) -> bool {
        let title = self.family.title();
        self.sidecar().zip(title).is_some_and(|(sidecar, title)| sidecar.about().may_be_prompt(&title))
    }

    fn verdict(&self) -> &(Gate, Vec<Doubt>) {
        self.verdict.get_or_init(|| {
            let verdict = self.family.verdict();
            (verdict.gate(), verdict.doubts)
        })
    }

    pub fn gate(&self) -> Gate {
        self.verdict().0
    }

    pub fn doubts(&self) -> Vec<PlacedDoubt> {
        PlacedDoubt::all(&self.verdict().1, &self.family, self.path(), &self.call_style)
    }

    /// The first doubts in both files, and the ids that two children share.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = doubt_warnings(&self.verdict().1, &self.family, self.path(), &self.call_style);
        for child in self.family.namesakes().take(SHOWN_WARNINGS) {
            warnings.push(Warning::SharedId { id: child.id().clone(), archive_line: child.line() });
        }
        warnings.extend(self.family.unlinked_archive());
        warnings
    }

    /// Whether `child` is closed as failed, and a planned row has it as an input.
    pub fn is_awaited(&self, child: Child<'_>) -> bool {
        let inputs = || {
            let planned = self.family.all_rows().filter(|row| row.state() == State::Allocated);
            planned.flat_map(Child::inputs).collect()
        };
        child.status() == Status::ClosedFailed && self.awaited.get_or_init(inputs).contains(child.id())
    }

    /// What keeps `child` from ever starting, if it is stuck.
    pub fn blockage_of(&self, child: Child<'_>) -> Option<&StuckRows> {
        if child.state() != State::Allocated {
            return None;
        }
        let (all, places) = self.blockages.get_or_init(|| {
            let Stuck(all) = Stuck::of(&self.family, &self.call_style, |_| true);
            let mut places = HashMap::new();
            for (place, blockage) in all.iter().enumerate() {
                places.extend(blockage.rows.iter().map(|id| (id.clone(), place)));
            }
            (all, places)
        });
        all.get(*places.get(child.id())?)
    }

    /// The rows of a picture, in tree order: the live ones, or all if `with_folded`.
    ///
    /// A folded row is drawn anyway if it is not closed, is awaited, or has a drawn row below it.
    pub fn drawn_rows(&self, with_folded: bool) -> Vec<Child<'_>> {
        let rows: Vec<Child<'_>> = self.family.all_rows().collect();
        let mut drawn: Vec<Child<'_>> = Vec::new();
        for child in rows.into_iter().rev() {
            let has_drawn_descendant = drawn.last().is_some_and(|below| child.depth() < below.depth());
            let is_done = child.status().is_closed() && !self.is_awaited(child);
            if with_folded || !child.is_archived() || !is_done || has_drawn_descendant {
                drawn.push(child);
            }
        }
        drawn.reverse();
        drawn
    }
}
