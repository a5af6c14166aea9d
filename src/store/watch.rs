//! Notices when another process changes a family.
//!
//! It polls the files' lengths and times, which costs a few system calls. Unlike notifications, that works on network
//! and container mounts, and through an editor's rename. It may report a change where there was none, but misses none.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::sidecar::Sidecar;

/// Each file's length and time, or `None` if it is missing.
type Signature = Vec<Option<(u64, SystemTime)>>;

/// Watches some files for changes.
#[derive(Debug)]
pub struct Watch {
    paths: Vec<PathBuf>,
    /// `None` if the next look must count as a change whatever the files say.
    seen: Option<Signature>,
    was_damaged: bool,
}

impl Watch {
    pub fn new(paths: impl Into<Vec<PathBuf>>) -> Self {
        Self { paths: paths.into(), seen: None, was_damaged: false }
    }

    /// Watches the family at `path` and its queue. The archive is left out, since famfile never changes it alone.
    pub fn of_family(path: &Path) -> Self {
        Self::new([path.to_owned(), Sidecar::of(path).queue_folder()])
    }

    /// Whether the files may differ from when this was last asked.
    pub fn has_changed(&mut self) -> bool {
        let of =
            |path: &PathBuf| path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
        let signature: Signature = self.paths.iter().map(of).collect();
        let has_changed = self.seen.as_ref() != Some(&signature);
        let is_settled = signature.iter().flatten().all(|(_, modified)| is_past_its_tick(*modified));
        self.seen = is_settled.then_some(signature);
        has_changed
    }

    /// Makes the next look count as a change.
    pub fn look_again(&mut self) {
        self.seen = None;
    }

    /// Whether to pass over a reading that found the family missing, blank or unreadable. An editor's save can look like
    /// that for a moment, so such a reading is believed only if the next one agrees.
    pub fn may_be_mid_save(&mut self, is_damaged: bool) -> bool {
        let is_new_damage = !std::mem::replace(&mut self.was_damaged, is_damaged) && is_damaged;
        if is_new_damage {
            self.look_again();
        }
        is_new_damage
    }
}

/// Whether a file that was `modified` then is old enough that another save would change its time. Two saves within one
/// tick of the file system's clock can have the same time and length, and a clock without fractions of a second may
/// tick only every two seconds.
fn is_past_its_tick(modified: SystemTime) -> bool {
    let is_coarse =
        modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
    modified.elapsed().unwrap_or_else(|ahead| ahead.duration())
        > Duration::from_millis(if is_coarse { 2000 } else { 50 })
}

/// How long to rest after a look at many families that took `cost`, so that watching takes a hundredth of a core.
pub fn rest_after(cost: Duration) -> Duration {
    (cost * 100).clamp(Duration::from_millis(200), Duration::from_secs(3))
}
