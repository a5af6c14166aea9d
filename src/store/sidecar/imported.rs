//! What `import` last read of a session, so that the next one can skip it if nothing has changed.
//!
//! It is written after the rows and the receipts, so an import that was cut off is done again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Sidecar, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::file_stem;
use crate::store::fs::private;

pub(super) const IMPORT_ENDING: &str = ".import.json";

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastImport {
    /// A digest of the names, lengths and times of the session's files. `None` if they must be read again in any case.
    pub files: Option<String>,
    /// The host's ids of the children that have had a row. One whose row a person has deleted gets no other.
    pub children: BTreeSet<String>,
}

impl Sidecar {
    pub fn last_import(&self, session: &str) -> LastImport {
        let path = self.readable(&(file_stem(session) + IMPORT_ENDING));
        path.and_then(|path| last_line(&path)).unwrap_or_default()
    }

    pub fn save_import(&self, session: &str, import: &LastImport) -> Result<()> {
        self.create()?;
        let path = self.folder.join(file_stem(session) + IMPORT_ENDING);
        let save = || private::replace(&path, &serde_json::to_vec(import)?);
        save().map_err(|cause| Error::io("write the file", &path, &cause))
    }
}
