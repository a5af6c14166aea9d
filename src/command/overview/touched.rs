//! Tells whether a child had to do with a file, for `ps --touched`.
//!
//! An edit tool says which file it changed. A shell command does not, so one that names the file only may have changed it.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::base::error::{Error, Result};
use crate::base::secrets::masked_line;
use crate::family::Child;
use crate::view::snapshot::Snapshot;

/// The characters that end a path in a shell command, besides white space.
const SHELL_PUNCTUATION: &str = "'\"`;|&<>()=,";

/// What a child had to do with a file.
pub enum Touch {
    Edited,
    /// It has the start of the last such command, with secrets masked.
    NamedInCommand(String),
}

/// The files that were asked about.
#[derive(Clone)]
pub struct FilePattern(GlobMatcher);

impl FilePattern {
    /// As in `.gitignore`, a `glob` with no `/` in it matches a name in any folder.
    pub fn new(glob: &str) -> Result<Self> {
        let path = glob.strip_prefix("./").unwrap_or(glob).trim_end_matches('/');
        let pattern =
            if glob.trim_end_matches('/').contains('/') { path.to_owned() } else { format!("**/{path}") };
        let built = GlobBuilder::new(&pattern).literal_separator(true).build();
        let built = built.map_err(|error| Error::usage(format!("--touched: {}", error.kind())))?;
        Ok(Self(built.compile_matcher()))
    }

    /// What `child` had to do with these files, if anything.
    pub fn touch_by(&self, snapshot: &Snapshot, child: Child<'_>) -> Option<Touch> {
        const SHOWN_CHARS: usize = 120;
        let receipts = snapshot.receipts_of(child)?;
        let receipt = receipts.of(child)?;
        if receipt.files.iter().any(|file| self.matches(file, &receipt.checkout)) {
            return Some(Touch::Edited);
        }
        let (_, details) = receipts.with_details(child)?;
        let mut commands_run = details.commands.iter().filter(|command| !command.refused);
        let command = commands_run.rfind(|command| self.is_named_in(&command.text, &receipt.checkout))?;
        Some(Touch::NamedInCommand(masked_line(&command.text, SHOWN_CHARS)))
    }

    fn is_named_in(&self, command: &str, checkout: &str) -> bool {
        let mut words = command.split(|c: char| c.is_whitespace() || SHELL_PUNCTUATION.contains(c));
        words.any(|word| {
            let from_checkout = word.strip_prefix(checkout).and_then(|rest| rest.strip_prefix('/'));
            let path = from_checkout.or(word.strip_prefix("./")).unwrap_or(word);
            !path.is_empty() && self.matches(path, checkout)
        })
    }

    /// Whether `file`, which is given from the folder `checkout`, is one of these files or lies in one of these folders.
    fn matches(&self, file: &str, checkout: &str) -> bool {
        Path::new(file).ancestors().any(|path| self.0.is_match(path))
            || self.0.is_match(format!("{checkout}/{file}"))
    }
}
