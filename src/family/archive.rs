//! The archive beside a family, which holds its folded rows.
//!
//! An archive can have tens of thousands of rows, and an ordinary write must not pay for them. So it is parsed only
//! when its rows are needed, and the `may_*` methods search its raw text to find out whether they are.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::wording;
use crate::base::error::{Error, Result};
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::outcome_list::OutcomeList;
use crate::markdown::read::summary::{Bullet, CARRIED};
use crate::markdown::syntax::line::lines;

pub const USUAL_NAME: &str = "subagents.archive.md";

/// The text of an archive, if there is one, and its rows once they have been parsed.
#[derive(Debug)]
pub struct Archive {
    /// Its file name, for the summary's link.
    pub name: String,
    text: Option<Result<Arc<String>>>,
    document: OnceLock<Result<Document>>,
    /// The keys of whatever stands between two pipes.
    keys: OnceLock<HashSet<String>>,
    /// How often its text has been searched for a cell.
    searches: AtomicUsize,
    /// The last id that a search did not find. A spawn asks about its new id several times.
    absent_id: Mutex<Option<Id>>,
}

impl Archive {
    /// `text` is `None` if there is no archive, and an error if there is one that cannot be read.
    pub fn new(name: impl Into<String>, text: Option<Result<String>>) -> Self {
        Self {
            name: name.into(),
            text: text.map(|text| text.map(Arc::new)),
            document: OnceLock::new(),
            keys: OnceLock::new(),
            searches: AtomicUsize::new(0),
            absent_id: Mutex::default(),
        }
    }

    /// The archive of the same name with other contents.
    pub fn with_document(&self, document: Document) -> Self {
        Self {
            name: self.name.clone(),
            text: Some(Ok(document.shared_text())),
            document: OnceLock::from(Ok(document)),
            keys: OnceLock::new(),
            searches: AtomicUsize::new(0),
            absent_id: Mutex::default(),
        }
    }

    /// Whether a cell may have the words of `words`, in any order. It searches the text, so that a spawn need not parse the archive.
    pub fn may_have_cell(&self, words: &str) -> bool {
        const SHORT: usize = 16 << 10;
        const MANY_SEARCHES: usize = 100;
        let Some(text) = self.text() else { return false };
        // An escaped pipe cuts a cell in two here, so only the rows can tell.
        if self.is_parsed() || words.contains('|') {
            return true;
        }
        if text.len() > SHORT && self.searches.fetch_add(1, Ordering::Relaxed) < MANY_SEARCHES {
            return wording::is_in_a_cell(text, words);
        }
        let known = self.keys.get_or_init(|| text.split('|').flat_map(wording::keys).collect());
        wording::keys(words).iter().any(|key| known.contains(key))
    }

    pub fn exists(&self) -> bool {
        self.text.is_some()
    }

    fn parsed(&self) -> Option<&Result<Document>> {
        let text = self.text.as_ref()?;
        Some(self.document.get_or_init(|| Document::parse(text.clone()?)))
    }

    /// Its rows, which this parses on first use. `None` if it is missing or unreadable.
    pub fn document(&self) -> Option<&Document> {
        self.parsed()?.as_ref().ok()
    }

    /// Why an archive that is there cannot be read or parsed.
    pub fn error(&self) -> Option<&Error> {
        self.parsed()?.as_ref().err()
    }

    /// Whether anything has needed its rows so far.
    pub fn is_parsed(&self) -> bool {
        self.document.get().is_some()
    }

    /// Its text, if it is there and can be read.
    pub fn text(&self) -> Option<&str> {
        Some(self.text.as_ref()?.as_ref().ok()?)
    }

    /// Whether `id` is named in the summary that this archive copied from an earlier one that went missing. That copy
    /// is above the table, so the table is not parsed.
    pub fn carries(&self, id: &Id) -> bool {
        let text = self.text().unwrap_or_default();
        let head = lines(text).take_while(|line| !line.trimmed(text).starts_with('|'));
        let mut note = head.skip_while(|line| !line.trimmed(text).starts_with(CARRIED));
        note.any(|line| {
            Bullet::read(text, line).is_some_and(|bullet| bullet.id == *id)
                || OutcomeList::read(text, line).is_some_and(|list| list.ids().any(|listed| listed == *id))
        })
    }

    /// False only if no row can have this id. It searches the bytes, so that a write's cost does not follow the archive's size.
    pub fn may_hold(&self, id: &Id) -> bool {
        let Some(Ok(text)) = &self.text else { return false };
        if self.is_parsed() {
            return true;
        }
        let Ok(mut absent_id) = self.absent_id.lock() else { return true };
        if absent_id.as_ref() == Some(id) {
            return false;
        }
        let is_found = may_fill_a_cell(text.as_bytes(), id.as_str());
        if !is_found {
            *absent_id = Some(id.clone());
        }
        is_found
    }
}

/// False only if no cell in `bytes` can be `id`.
fn may_fill_a_cell(bytes: &[u8], id: &str) -> bool {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    let fills_a_cell = |at: usize| {
        !is_word(bytes[..at].iter().rfind(|&&byte| byte != b' '))
            && !is_word(bytes[at + id.len()..].iter().find(|&&byte| byte != b' '))
    };
    let may_be_escaped = || {
        memchr::memchr_iter(b'\\', bytes).any(|at| {
            bytes.get(at + 1).is_some_and(|next| next.is_ascii_punctuation() && id.as_bytes().contains(next))
        })
    };
    !id.is_empty() && (memchr::memmem::find_iter(bytes, id).any(fills_a_cell) || may_be_escaped())
}
