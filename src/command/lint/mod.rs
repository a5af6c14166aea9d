//! `lint`: findings for files and texts, and the checklist that they come to.

pub mod checklist;
mod run;

use std::path::{Path, PathBuf};

use serde::Serialize;

use self::checklist::Outcome;
use self::run::{Linted, Run};
use super::json::{self, Fault};
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace, diff};
use crate::base::advice::FamilyName;
use crate::base::error::{Error, Result};
use crate::family::warning::Warning;
use crate::store::{Store, family_of_archive, fs};
pub use crate::tidy::lint::Options;
use crate::tidy::lint::docs::explain;
use crate::tidy::lint::finding::{Finding, Severity};
use crate::tidy::lint::rule::{LintedFile, POINTS};
use crate::tidy::lint::rules;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Fixes {
    #[default]
    None,
    Save,
    /// They are worked out and given as a diff.
    Preview,
}

#[derive(Debug, Default)]
pub struct Lint {
    /// Files, or folders to search. With none and no text, the family in use is meant.
    pub paths: Vec<PathBuf>,
    /// The bytes of a family that is not on disk.
    pub text: Option<Vec<u8>>,
    pub options: Options,
    /// The names of the rules to silence.
    pub allowed: Vec<String>,
    /// Where the summary among the options came from.
    pub summary_path: PathBuf,
    pub fixes: Fixes,
    /// Whether a warning fails the run too.
    pub strict: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct LintReport {
    pub files: usize,
    pub findings: Vec<PlacedFinding>,
    pub checklist: Vec<Point>,
    pub fixed: usize,
    #[serde(serialize_with = "json::paths")]
    pub new_archives: Vec<PathBuf>,
    /// Files that are someone else's.
    #[serde(serialize_with = "json::paths")]
    pub skipped: Vec<PathBuf>,
    #[serde(serialize_with = "as_faults")]
    errors: Vec<Error>,
    pub diff: Option<String>,
    #[serde(skip)]
    warnings: Vec<Warning>,
    #[serde(skip)]
    exit: Exit,
}

#[derive(Debug, Serialize)]
pub struct Point {
    pub point: usize,
    pub outcome: Outcome,
    #[serde(skip)]
    pub name: &'static str,
}

/// A finding, with the file that it is in.
#[derive(Debug)]
pub struct PlacedFinding {
    pub path: PathBuf,
    pub finding: Finding,
}

impl Serialize for PlacedFinding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let finding = &self.finding;
        let mut fields = serializer.serialize_struct("Finding", 8)?;
        fields.serialize_field("path", &self.path.to_string_lossy())?;
        fields.serialize_field("line", &finding.line())?;
        fields.serialize_field("column", &finding.column())?;
        fields.serialize_field("rule", finding.rule())?;
        fields.serialize_field("severity", finding.severity().name())?;
        fields.serialize_field("message", finding.message())?;
        fields.serialize_field("remedy", &finding.remedy)?;
        fields.serialize_field("fixable", &finding.is_fixable())?;
        fields.end()
    }
}

fn as_faults<S: serde::Serializer>(errors: &[Error], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(Fault::from))
}

impl Request for Lint {
    type Report = LintReport;

    fn run(mut self, workspace: &Workspace) -> Result<LintReport> {
        for name in &self.allowed {
            self.options.allowed.push(rules::named(name)?.name);
        }
        self.options.max_lines = workspace.settings.max_lines;
        if self.fixes == Fixes::Save && workspace.settings.dry_run {
            self.fixes = Fixes::Preview;
        }
        if self.fixes != Fixes::None && self.text.is_some() {
            return Err(Error::usage("standard input cannot be fixed, since a fix may need the archive")
                .hint("give the file's path"));
        }
        let mut stores = if self.paths.is_empty() && self.text.is_some() {
            Vec::new()
        } else {
            workspace.families_at(&self.paths, self.options.is_final)?
        };
        if self.options.is_final && self.paths.is_empty() && self.text.is_none() {
            self.options.unclosed_threads = workspace.unclosed_threads();
        }
        if self.fixes == Fixes::Preview {
            stores = stores.into_iter().map(|store| store.map(Store::dry_run)).collect();
        }
        let mut run = Run::of(&workspace.project, stores, &self.options, self.fixes != Fixes::None);
        if let Some(bytes) = self.text.take() {
            run.add_text(workspace, Path::new("-"), bytes, &self.options);
        }
        let mut report = self.report(run);
        // A suggested command must reach the file that was linted, and not whichever family is nearest.
        let usual = workspace.family(Purpose::Use).ok();
        for PlacedFinding { path, finding } in &mut report.findings {
            let path = family_of_archive(path).unwrap_or_else(|| path.clone());
            let is_usual = |store: &&Store| {
                finding.place == LintedFile::Summary || store.path() == workspace.project.absolute(&path)
            };
            let store = usual
                .as_ref()
                .filter(is_usual)
                .cloned()
                .unwrap_or_else(|| Store::at(&path).called(FamilyName::File(path.clone())));
            if finding.remedy.has_call() && path != Path::new("-") {
                finding.remedy = finding.remedy.clone().voiced(&workspace.voice(&store));
            }
        }
        Ok(report)
    }
}

impl Lint {
    fn report(&self, run: Run) -> LintReport {
        let point =
            |(point, name)| Point { point, name, outcome: checklist::outcome(point, &run, &self.options) };
        let mut report = LintReport {
            files: run.files.len(),
            checklist: (1..).zip(POINTS).map(point).collect(),
            diff: (self.fixes == Fixes::Preview).then(String::new),
            ..LintReport::default()
        };
        for path in &run.skipped {
            report.warnings.push(Warning::NotAFamily(path.clone()));
        }
        for file in run.files {
            self.add_file(&mut report, file);
        }
        let fails = |placed: &PlacedFinding| self.strict || placed.finding.severity() == Severity::Error;
        let has_failed_point = report.checklist.iter().any(|point| point.outcome == Outcome::Failed);
        if report.findings.iter().any(fails) || (self.options.with_checklist && has_failed_point) {
            report.exit = Exit::No;
        }
        LintReport { skipped: run.skipped, errors: run.errors, ..report }
    }

    fn add_file(&self, report: &mut LintReport, file: Linted) {
        let archive = || {
            fs::resolve(&file.path).unwrap_or_else(|_| file.path.clone()).with_file_name(&file.archive_name)
        };
        if let Some((count, update)) = &file.fixed {
            report.warnings.extend(
                update
                    .warnings
                    .iter()
                    .map(|warning| Warning::InFile(file.path.clone(), Box::new(warning.clone()))),
            );
            if let Some(diff) = &mut report.diff {
                *diff += &diff::of_update(&file.path, update);
            } else {
                report.fixed += count;
                if update.family.archive.exists() && !update.before.archive.exists() {
                    report.new_archives.push(archive());
                }
            }
        }
        for finding in file.findings {
            let path = match finding.place {
                LintedFile::File => file.path.clone(),
                LintedFile::Archive => archive(),
                LintedFile::Summary => self.summary_path.clone(),
            };
            report.findings.push(PlacedFinding { path, finding });
        }
    }
}

impl Report for LintReport {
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
        self.fixed > 0
    }
}

/// `lint --explain`: the documentation of the rule with this name.
#[derive(Debug)]
pub struct Explain(pub String);

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub rule: String,
    pub explanation: String,
}

impl Request for Explain {
    type Report = Explanation;

    fn run(self, _: &Workspace) -> Result<Explanation> {
        Ok(Explanation { explanation: explain(rules::named(&self.0)?), rule: self.0 })
    }
}

impl Report for Explanation {}
