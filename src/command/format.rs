//! `fmt`: rewrites the tables of each family in the flat form.
//!
//! A file that cannot be formatted is reported and left as it is, and the other files are still done.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::{Exit, Report, Request, Workspace, diff};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::json;
use crate::base::json::ErrorReport;
use crate::base::text::count;
use crate::family::warning::Warning;
use crate::markdown::write::reflow::Style;
use crate::render::{Output, Render, Terminal};

/// Rewrite the tables in the flat form that GitHub renders
#[derive(Debug, Args)]
pub struct FormatArgs {
    /// Files, or folders to search [default: the file in use]
    pub paths: Vec<PathBuf>,
    /// Pad the cells, as prettier does
    #[arg(long)]
    pub align: bool,
    /// Take all padding out
    #[arg(long, conflicts_with = "align")]
    pub compact: bool,
    /// Write nothing, and exit 1 if a file would change
    #[arg(long)]
    pub check: bool,
}

impl Command for FormatArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "fmt --align",
        honours: &["file", "thread", "json", "dry_run", "lock_timeout"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Default, Serialize)]
pub struct FormatReport {
    /// The first of the errors.
    #[serde(flatten)]
    failure: Option<ErrorReport>,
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

impl Request for FormatArgs {
    type Report = FormatReport;

    fn run(self, workspace: &Workspace) -> Result<FormatReport> {
        let mut report =
            FormatReport { is_dry: self.check || workspace.settings.dry_run, ..FormatReport::default() };
        // With neither flag, each table stays compact or padded as it is.
        let style = match (self.align, self.compact) {
            (true, _) => Some(Style::Padded),
            (_, true) => Some(Style::Compact),
            _ => None,
        };
        for store in workspace.families_at(&self.paths, false)? {
            let store = store.map(|store| if self.check { store.dry_run() } else { store });
            let formatted = store.and_then(|store| Ok((store.format(style)?, store)));
            let (update, store) = match formatted {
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
        report.failure = report.errors.first().map(ErrorReport::from);
        if self.check && !report.changed.is_empty() {
            report.exit = Exit::No;
        }
        Ok(report)
    }
}

impl Report for FormatReport {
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

impl Render for FormatReport {
    fn render(&self, _: Terminal) -> Output {
        if let Some(diff) = &self.diff {
            return Output::text(diff.clone());
        }
        let mut output = Output::default();
        for path in &self.changed {
            output.line(format!(
                "{} {}",
                if self.is_dry { "would format" } else { "formatted" },
                path.display()
            ));
        }
        output.line(format!(
            "{} read: {} already formatted",
            count(self.files, "file"),
            self.files - self.changed.len()
        ));
        output
    }
}
