//! The file that holds a child's full result, cited by its path and digest.

use std::fmt;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::family::Child;
use crate::markdown::read::column::Column;

const ALGORITHM: &str = " sha256:";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Artifact {
    /// From the family file's folder.
    pub path: String,
    /// The first twelve hex digits. A citation typed by hand may have none.
    pub digest: Option<String>,
}

/// Opens artifacts. An error is the reason why one cannot be opened, to follow its path in a sentence.
pub trait ArtifactFiles {
    /// The citation of a file that is named from the working directory.
    fn cite(&self, path: &Path) -> Result<Artifact, String>;

    /// The whole digest of a cited file, in hex.
    fn digest(&self, cited: &str) -> Result<String, String>;

    /// An absolute path from the project's root, if it is inside the project.
    fn within_project(&self, _path: &str) -> Option<String> {
        None
    }
}

/// For a family that is only in memory.
pub struct NoFiles;

impl NoFiles {
    const WHY: &str = "cannot be opened without a store";
}

impl ArtifactFiles for NoFiles {
    fn cite(&self, _: &Path) -> Result<Artifact, String> {
        Err(Self::WHY.to_owned())
    }

    fn digest(&self, _: &str) -> Result<String, String> {
        Err(Self::WHY.to_owned())
    }
}

impl Artifact {
    pub fn of(child: Child<'_>) -> Option<Self> {
        child.optional(&Column::Artifact).map(|cell| Self::parse(&cell))
    }

    pub fn parse(cell: &str) -> Self {
        let cell = cell.trim_matches('`');
        let (path, digest) = cell
            .rsplit_once(ALGORITHM)
            .map_or((cell, None), |(path, digest)| (path, Some(digest.to_ascii_lowercase())));
        Self { path: path.trim_end().trim_matches('`').to_owned(), digest }
    }

    /// How the file differs from what was cited, if it does.
    pub fn fault(&self, files: &dyn ArtifactFiles) -> Option<String> {
        let cited = self.digest.as_ref()?;
        match files.digest(&self.path) {
            Ok(digest) if digest.starts_with(cited) => None,
            Ok(_) => Some(format!("{} has changed since it was submitted", self.path)),
            Err(why) => Some(format!("{} {why}", self.path)),
        }
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.digest.as_ref().map_or(Ok(()), |digest| write!(f, "{ALGORITHM}{digest}"))
    }
}

/// A short name for exactly what a row has submitted: its attempt, its summary, and its artifact's path and bytes.
pub fn candidate(child: Child<'_>, files: &dyn ArtifactFiles) -> String {
    const BYTES: usize = 6;
    let artifact = Artifact::of(child).map(|artifact| {
        // A citation typed by hand has no digest, so the file as it is now stands in.
        let digest = artifact.digest.clone().or_else(|| files.digest(&artifact.path).ok());
        Artifact { digest, ..artifact }.to_string()
    });
    let result = child.result().unwrap_or_default();
    let identity = format!("{}\n{}\n{result}\n{}", child.id(), child.attempt(), artifact.unwrap_or_default());
    Sha256::digest(identity)[..BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}
