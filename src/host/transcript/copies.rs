//! Tells which lines a fork has copied from its source.
//!
//! A forked agent's transcript can begin with a copy of its parent's. Those lines keep their ids, so a line is a copy
//! if its id is in the source. They must not count as the fork's own work.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use super::lines::{self, Extent};

/// A short stand-in for an id. It is the same in every run of one build, so a bookmark can hold it.
pub fn hash_of(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

/// The ids in one source, as it was at one length.
struct KnownIds {
    files: Vec<PathBuf>,
    length: u64,
    ids: HashSet<u64>,
}

thread_local! {
    /// The forks of one parent are read one after another, so remembering the last source spares reading it for each.
    static LAST_SOURCE: RefCell<Option<KnownIds>> = const { RefCell::new(None) };
}

/// Whether `id` is in the transcripts `files`. `id_in` gives the id of a line, and is asked only of those that have `word`.
pub fn source_has(files: &[PathBuf], id: &str, word: &str, id_in: impl Fn(&str) -> Option<&str>) -> bool {
    let length = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    LAST_SOURCE.with_borrow_mut(|last| {
        last.take_if(|known| known.files != files || known.length != length);
        let known = last.get_or_insert_with(|| {
            let mut ids = HashSet::new();
            for file in files {
                let _ = lines::for_each(file, Extent { words: &[word], ..Extent::WHOLE }, |line| {
                    ids.extend(id_in(line).map(hash_of));
                    true
                });
            }
            KnownIds { files: files.to_vec(), length, ids }
        });
        known.ids.contains(&hash_of(id))
    })
}
