//! Each row's receipt, in a file that only its owner can read. The first line is what lists show, and the second can hold secrets.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Side;
use crate::base::error::{Error, Result};
use crate::base::limits::FILE_BYTES;
use crate::base::names::file_stem;
use crate::family::receipt::{Details, Receipt};
use crate::markdown::read::id::Id;
use crate::store::env::variable;
use crate::store::fs::{self, private};

pub(super) const RECEIPT_ENDING: &str = ".receipt.jsonl";
pub(super) const CALLS_ENDING: &str = ".calls.jsonl";

/// The receipt of one of the host's children that have worked on a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub host_id: String,
    /// The length of the transcript when it was read.
    pub bytes: u64,
    pub receipt: Receipt,
}

/// Whether the user lets famfile read and keep what children did.
pub fn are_on() -> bool {
    variable("FAMFILE_RECEIPTS").is_none_or(|value| !value.as_os_str().eq_ignore_ascii_case("off"))
}

impl Side {
    /// The oldest first.
    pub fn receipt_parts(&self, id: &Id) -> Vec<Part> {
        self.receipt_line(id, 0).unwrap_or_default()
    }

    /// One for each of the parts.
    pub fn receipt_details(&self, id: &Id) -> Vec<Details> {
        self.receipt_line(id, 1).unwrap_or_default()
    }

    fn receipt_line<T: DeserializeOwned>(&self, id: &Id, number: usize) -> Option<T> {
        let path = self.readable(&(file_stem(id.as_str()) + RECEIPT_ENDING))?;
        let (file, _) = fs::open(&path, OpenOptions::new().read(true)).ok()?;
        serde_json::from_str(&BufReader::new(file.take(FILE_BYTES as u64)).lines().nth(number)?.ok()?).ok()
    }

    /// Keeps `part` as the latest of the row's receipt, in place of any that the same child had.
    pub fn keep_receipt(&self, id: &Id, part: Part, details: Details) -> Result<()> {
        self.create()?;
        let earlier = self.receipt_parts(id).into_iter().zip(self.receipt_details(id));
        let (parts, details): (Vec<Part>, Vec<Details>) = earlier
            .filter(|(other, _)| other.host_id != part.host_id)
            .chain([(part.clone(), details)])
            .unzip();
        let path = self.folder.join(file_stem(id.as_str()) + RECEIPT_ENDING);
        let save = || {
            private::replace(
                &path,
                &[serde_json::to_vec(&parts)?, serde_json::to_vec(&details)?].join(&b'\n'),
            )
        };
        save().map_err(|cause| Error::io("save the receipt", &path, &cause))
    }

    /// Adds a line to the transcript that famfile keeps of a child whose host has none on disk, and gives its path.
    pub fn log_call(&self, host_id: &str, line: &Value) -> Result<PathBuf> {
        self.create()?;
        let path = self.folder.join(file_stem(host_id) + CALLS_ENDING);
        private::append(&path, format!("{line}\n").as_bytes())
            .map_err(|cause| Error::io("write the file", &path, &cause))?;
        Ok(path)
    }
}
