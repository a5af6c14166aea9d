//! Opens artifacts: the files that rows cite as their children's full results.
//!
//! A row in a cloned repository could cite any path, so only a regular file inside the project or the family's folder
//! is opened. An error here is a phrase to follow the path in a sentence, such as "does not exist".

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::locate::{Project, git_folder};
use crate::base::limits;
use crate::base::names::with_slashes;
use crate::base::text::one_line;
use crate::family::artifact::{Artifact, ArtifactFiles};
use crate::store::fs;

/// The artifacts of one family.
pub struct Artifacts<'a> {
    /// The folder of the real family file.
    folder: &'a Path,
    /// Where the caller works, if that is not the process's own working directory.
    caller_folder: Option<&'a Path>,
}

fn why(cause: &io::Error) -> String {
    if cause.kind() == io::ErrorKind::NotFound {
        "does not exist".to_owned()
    } else {
        format!("cannot be opened: {cause}")
    }
}

impl<'a> Artifacts<'a> {
    /// Those of the family at `real`. Its rows cite them from its folder.
    pub fn beside(real: &'a Path) -> Self {
        Self { folder: fs::folder_of(real), caller_folder: None }
    }

    /// The same, for a caller whose relative paths start in `caller_folder`.
    pub fn for_caller_in(self, caller_folder: Option<&'a Path>) -> Self {
        Self { caller_folder, ..self }
    }

    fn callers_project(&self) -> Option<Project> {
        self.caller_folder.map(Project::around).or_else(|| Project::current().ok())
    }

    /// Opens `path` if it is in an allowed folder, and also gives it with its symlinks resolved.
    fn open(&self, path: &Path) -> Result<(File, PathBuf), String> {
        let real = path.canonicalize().map_err(|cause| why(&cause))?;
        let projects = self
            .callers_project()
            .into_iter()
            .chain([Project::around(self.folder)])
            .map(|project| project.top);
        let mut roots = projects.chain([self.folder.to_owned()]).filter_map(|root| root.canonicalize().ok());
        if !roots.any(|root| real.starts_with(root)) {
            return Err("is outside the project and the family's folder".to_owned());
        }
        Ok((fs::open(&real, OpenOptions::new().read(true)).map_err(|cause| why(&cause))?.0, real))
    }

    /// The first `most` bytes of a cited file as text, and whether there is more.
    pub fn start(&self, cited: &str, most: usize) -> Result<(String, bool), String> {
        let (file, _) = self.open(&self.folder.join(cited))?;
        let bytes = fs::read_past(file, most, most).map_err(|cause| why(&cause))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(most)]);
        // The cut may fall inside a character.
        Ok((text.trim_end_matches(char::REPLACEMENT_CHARACTER).to_owned(), bytes.len() > most))
    }

    /// The text of a cited file.
    pub fn contents(&self, cited: &str) -> Result<String, String> {
        let (file, _) = self.open(&self.folder.join(cited))?;
        let bytes = fs::read_past(file, 0, limits::FILE_BYTES).map_err(|cause| why(&cause))?;
        match encoding_rs::UTF_8.decode(&bytes) {
            _ if bytes.len() > limits::FILE_BYTES => {
                Err(format!("is over the limit of {} MiB", limits::FILE_BYTES >> 20))
            }
            (_, _, true) => Err("is not UTF-8 text".to_owned()),
            (text, ..) => Ok(text.into_owned()),
        }
    }
}

fn digest(mut file: File) -> Result<String, String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    loop {
        match file.read(&mut buffer).map_err(|cause| why(&cause))? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            length => hasher.update(&buffer[..length]),
        }
    }
}

impl ArtifactFiles for Artifacts<'_> {
    fn cite(&self, path: &Path) -> Result<Artifact, String> {
        const DIGITS: usize = 12;
        let (file, real) = self.open(&self.caller_folder.unwrap_or(Path::new("")).join(path))?;
        let relative = pathdiff::diff_paths(&real, self.folder.canonicalize().map_err(|cause| why(&cause))?)
            .unwrap_or(real);
        let path = relative.to_str().map(with_slashes).filter(|path| *path == one_line(path));
        Ok(Artifact {
            path: path.ok_or("has a name that cannot stand in a table")?,
            digest: Some(digest(file)?[..DIGITS].to_owned()),
        })
    }

    fn within_project(&self, path: &str) -> Option<String> {
        let path = Some(Path::new(path)).filter(|path| path.is_absolute())?;
        // The working directory has no say, unless it is a worktree of the same repository, whose files are the same ones.
        let own = Project::around(self.folder).top;
        let worktree =
            self.callers_project().map(|project| project.top).filter(|top| top.join(".git").is_file());
        let same = worktree
            .filter(|top| git_folder(top).canonicalize().ok() == git_folder(&own).canonicalize().ok());
        let inside = same.into_iter().chain([own]).find_map(|top| path.strip_prefix(top).ok())?.to_str()?;
        Some(if inside.is_empty() { "." } else { inside }.to_owned())
    }

    fn digest(&self, cited: &str) -> Result<String, String> {
        digest(self.open(&self.folder.join(cited))?.0)
    }
}
