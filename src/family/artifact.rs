//! Artifacts: the files that hold children's full results.
//!
//! A row cites its artifact by path and digest, as in `map.md sha256:1f0c…`, so that a change after submission can be
//! noticed. This layer opens no files itself, and asks through the `ArtifactFiles` trait.

use std::fmt;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::family::Child;
use crate::markdown::read::column::Column;

const ALGORITHM: &str = " sha256:";

/// The citation in a row's `artifact` cell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Artifact {
    /// The path, relative to the family file's folder.
    pub path: String,
    /// The first twelve hex digits. A citation typed by hand may have none.
    pub digest: Option<String>,
}

/// Access to artifact files. An error is a phrase that can follow the path in a sentence, such as "is not a regular
/// file".
pub trait ArtifactFiles {
    /// The citation for the file at `path`, which is relative to the working directory.
    fn cite(&self, path: &Path) -> Result<Artifact, String>;

    /// The whole digest of a cited file, in hex.
    fn digest(&self, cited: &str) -> Result<String, String>;

    /// If `_path` is absolute and inside the project, the same path relative to the project's root.
    fn within_project(&self, _path: &str) -> Option<String> {
        None
    }
}

/// Opens nothing. It serves a family that exists only in memory.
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

    /// A phrase that says how the file differs from its citation, or `None` if it does not.
    pub fn mismatch(&self, files: &dyn ArtifactFiles) -> Option<String> {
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

/// A short hash of exactly what `child` has submitted: its attempt, its summary, and its artifact's path and digest.
/// A reviewer passes it to `accept`, so that nothing else can be accepted by mistake.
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
