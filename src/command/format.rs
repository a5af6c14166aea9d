//! `fmt`: rewrites the tables of each family in the flat form.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::json::{self, Failure};
use super::{Exit, Report, Request, Workspace, diff};
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::warning::Warning;
pub use crate::markdown::write::reflow::Style;

#[derive(Debug)]
pub struct Format {
    /// Files, or folders to search. None means the family in use.
    pub paths: Vec<PathBuf>,
    /// `None` keeps each table compact or padded as it is.
    pub style: Option<Style>,
    /// Whether to write nothing, and take a change as a failure.
    pub check: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Formatted {
    /// The first of the errors.
    #[serde(flatten)]
    failure: Option<Failure>,
    pub files: usize,
    #[serde(serialize_with = "json::paths")]
    pub changed: Vec<PathBuf>,
    pub diff: Option<String>,
    #[serde(skip)]
    pub is_dry: bool,
    #[serde(skip)]
    exit: Exit,
    #[serde(skip)]
    warnings: Vec<Warning>,
    #[serde(skip)]
    errors: Vec<Error>,
}

impl Request for Format {
    type Report = Formatted;

    fn run(self, workspace: &Workspace) -> Result<Formatted> {
        let mut report =
            Formatted { is_dry: self.check || workspace.settings.dry_run, ..Formatted::default() };
        for store in workspace.families_at(&self.paths, false)? {
            let store = store.map(|store| if self.check { store.dry_run() } else { store });
            let (update, store) = match store.and_then(|store| Ok((store.format(self.style)?, store))) {
                Ok(formatted) => formatted,
                Err(error) if error.kind() == ErrorKind::ForeignFile => {
                    report
                        .warnings
                        .push(Warning::NotAFamily(error.path().unwrap_or(Path::new("")).to_owned()));
                    continue;
                }
                Err(error) => {
                    report.errors.push(error);
                    continue;
                }
            };
            report.files += 1;
            if update.changed {
                report.changed.push(store.path().to_owned());
            }
            if update.changed && report.is_dry && !self.check {
                *report.diff.get_or_insert_default() += &diff::of_update(store.path(), &update);
            }
            report.warnings.extend(update.warnings);
        }
        report.failure = report.errors.first().map(Failure::from);
        if self.check && !report.changed.is_empty() {
            report.exit = Exit::No;
        }
        Ok(report)
    }
}

impl Report for Formatted {
    fn exit(&self) -> Exit {
        self.exit
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn errors(&self) -> &[Error] {
        &self.errors
    }

    fn has_written(&self) -> bool {
        !self.is_dry && !self.changed.is_empty()
    }
}
