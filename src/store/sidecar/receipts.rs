//! Each row's receipt: what its children did, as their transcripts tell.
//!
//! A receipt's file has two lines. The first has the counts, files and flags that lists and `--strict` need, and the second
//! has prompts and commands. The whole file is in the private folder, and a copy of the first line is beside the family.

use std::fs::OpenOptions;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Sidecar;
use super::private_folder::not_kept;
use crate::base::error::{Error, Result};
use crate::base::limits::FILE_BYTES;
use crate::base::names::file_stem;
use crate::family::receipt::{Receipt, ReceiptDetails};
use crate::markdown::read::id::Id;
use crate::store::env::variable;
use crate::store::fs::{self, private};

pub(super) const RECEIPT_ENDING: &str = ".receipt.jsonl";
pub(super) const CALLS_ENDING: &str = ".calls.jsonl";

/// The receipt of one of the host's children that have worked on a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReceiptPart {
    pub host_id: String,
    /// The length of the transcript when it was read.
    pub bytes: u64,
    pub receipt: Receipt,
}

/// Whether the user lets famfile read and keep what children did.
pub fn are_on() -> bool {
    variable("FAMFILE_RECEIPTS").is_none_or(|value| !value.as_os_str().eq_ignore_ascii_case("off"))
}

fn receipt_file(id: &Id) -> String {
    file_stem(id.as_str()) + RECEIPT_ENDING
}

/// The lines of the receipt at `path`.
fn lines_of(path: &Path) -> Option<impl Iterator<Item = io::Result<String>> + use<>> {
    let (file, _) = fs::open(path, OpenOptions::new().read(true)).ok()?;
    Some(BufReader::new(file.take(FILE_BYTES as u64)).lines())
}

fn parse_next<T: DeserializeOwned>(lines: &mut impl Iterator<Item = io::Result<String>>) -> Option<T> {
    serde_json::from_str(&lines.next()?.ok()?).ok()
}

impl Sidecar {
    /// The parts of the row's receipt, the oldest first.
    pub fn receipt_parts(&self, id: &Id) -> Vec<ReceiptPart> {
        let name = receipt_file(id);
        self.wherever_kept(&name).find_map(|path| parse_next(&mut lines_of(&path)?)).unwrap_or_default()
    }

    /// The parts whose prompts and commands were kept too, each with those.
    pub fn receipt_details(&self, id: &Id) -> Vec<(ReceiptPart, ReceiptDetails)> {
        let read = |path: PathBuf| {
            let mut lines = lines_of(&path)?;
            let parts: Vec<ReceiptPart> = parse_next(&mut lines)?;
            let details: Vec<ReceiptDetails> = parse_next(&mut lines)?;
            Some(parts.into_iter().zip(details).collect())
        };
        self.wherever_kept(&receipt_file(id)).find_map(read).unwrap_or_default()
    }

    /// Keeps `part` as the latest of the row's receipt, in place of any that the same child had.
    ///
    /// The first line is saved even if the private folder cannot be written, so that `--strict` still sees the flags.
    pub fn keep_receipt(&self, id: &Id, part: ReceiptPart, details: ReceiptDetails) -> Result<()> {
        self.create()?;
        let mut parts = self.receipt_parts(id);
        parts.retain(|other| other.host_id != part.host_id);
        let earlier = self.receipt_details(id);
        let details_of = |part: &ReceiptPart| {
            let found = earlier.iter().find(|(other, _)| other.host_id == part.host_id);
            found.map(|(_, details)| details.clone()).unwrap_or_default()
        };
        let all_details: Vec<ReceiptDetails> = parts.iter().map(details_of).chain([details]).collect();
        parts.push(part);

        let name = receipt_file(id);
        let save_whole = || {
            let lines = [serde_json::to_vec(&parts)?, serde_json::to_vec(&all_details)?];
            private::replace(&self.create_private_folder()?.join(&name), &lines.join(&b'\n'))
        };
        let whole =
            save_whole().map_err(|cause| not_kept(&format!("the prompt and commands of {id}"), &cause));

        let path = self.folder.join(&name);
        let save_first_line = || private::replace(&path, &serde_json::to_vec(&parts)?);
        save_first_line().map_err(|cause| Error::io("save the receipt", &path, &cause))?;
        whole
    }

    /// Adds a line to the transcript that famfile keeps of a child whose host has none on disk, and gives its path.
    pub fn log_call(&self, host_id: &str, line: &Value) -> Result<PathBuf> {
        let name = file_stem(host_id) + CALLS_ENDING;
        let append = || {
            // A log that is still to be migrated goes on where it is, so that it stays in one piece.
            let path = match self.find_kept(&name) {
                Some(path) => path,
                None => self.create_private_folder()?.join(&name),
            };
            private::append(&path, format!("{line}\n").as_bytes()).map(|()| path)
        };
        append().map_err(|cause| not_kept(&format!("the calls of {host_id}"), &cause))
    }

    /// Where the transcript that a note has at `path` is now. One that famfile keeps itself moves in a migration.
    pub(super) fn present_path_of_transcript(&self, path: &str) -> Option<String> {
        let name = path.rsplit(['/', '\\']).next().filter(|name| name.ends_with(CALLS_ENDING))?;
        Some(self.find_kept(name)?.to_string_lossy().into_owned())
    }
}
