//! `lint`: findings for files and texts, and the checklist that they come to.
//!
//! The rules are in `tidy::lint`. This folder chooses the files, saves the fixes and words the findings.

pub mod checklist;
mod run;
mod text;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde::Serialize;

use self::checklist::PointOutcome;
use self::run::{LintRun, LintedFamily};
use super::input::duration;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace, diff, input};
use crate::base::advice::FamilyName;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::json::JsonError;
use crate::base::limits::FILE_BYTES;
use crate::family::warning::Warning;
use crate::render::{Output, Render, Terminal};
use crate::store::{Store, family_of_archive, fs};
use crate::tidy::lint::docs::explain;
use crate::tidy::lint::finding::{Finding, Severity};
use crate::tidy::lint::rule::{LintedFile, POINTS};
use crate::tidy::lint::{LintOptions, rules};

/// Check family files against the convention's checklist
#[derive(Debug, Args)]
pub struct LintArgs {
    /// Files, folders to search, or - for standard input [default: the file in use]
    paths: Vec<PathBuf>,
    /// Fix what is certain
    #[arg(long)]
    fix: bool,
    /// Print the fixes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// Exit 1 for warnings too
    #[arg(long)]
    strict: bool,
    /// Silence a rule, though never a doubt
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Print a rule's documentation
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    /// How to print findings
    #[arg(long, default_value = "pretty", value_enum)]
    format: LintFormat,
    /// Report open children that have given no sign of life for this long
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    stale_after: Option<Duration>,
    /// Ids that must have a row
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    expect: Option<Vec<String>>,
    /// A context-compaction summary to check
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// The fan-out is over, so an open child is an error
    #[arg(long = "final")]
    is_final: bool,
    /// Print each point of the checklist as passed, failed or not checked
    #[arg(long)]
    checklist: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum LintFormat {
    Pretty,
    Concise,
    Github,
    Json,
}

impl Command for LintArgs {
    const USAGE: CommandUsage = CommandUsage::writing("lint --fix .");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        if let Some(rule) = self.explain {
            return cli.respond(Explain(rule));
        }
        let format = self.format;
        let with_checklist = self.checklist;
        cli.respond_with(self, |report| text::lint(report, format, with_checklist))
    }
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
    #[serde(serialize_with = "as_errors")]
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
    pub outcome: PointOutcome,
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

fn as_errors<S: serde::Serializer>(errors: &[Error], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(JsonError::from))
}

impl Request for LintArgs {
    type Report = LintReport;

    fn run(self, workspace: &Workspace) -> Result<LintReport> {
        let mut options = self.options(workspace)?;
        let (piped, paths): (Vec<PathBuf>, Vec<PathBuf>) =
            self.paths.iter().cloned().partition(|path| is_stdin(path));
        let has_stdin = !piped.is_empty();
        let fixes = self.fix || self.diff;
        let is_preview = self.diff || (self.fix && workspace.settings.dry_run);
        if fixes && has_stdin {
            return Err(Error::usage("standard input cannot be fixed, since a fix may need the archive")
                .hint("give the file's path"));
        }
        let mut stores = if paths.is_empty() && has_stdin {
            Vec::new()
        } else {
            workspace.families_at(&with_families_of_archives(&paths), self.is_final)?
        };
        if self.is_final && self.paths.is_empty() {
            options.unclosed_threads = workspace.unclosed_threads();
        }
        if is_preview {
            stores = stores.into_iter().map(|store| store.map(Store::dry_run)).collect();
        }
        let mut run = LintRun::of(&workspace.project, stores, &options, fixes);
        if has_stdin {
            run.add_text(workspace, Path::new("-"), input::stdin(FILE_BYTES)?, &options);
        }
        let mut report = self.report(run, &options, is_preview);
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
            if finding.remedy.has_call() && !is_stdin(&path) {
                finding.remedy = finding.remedy.clone().with_call_style(&workspace.call_style(&store));
            }
        }
        Ok(report)
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

impl LintArgs {
    /// What the rules need to know of the flags.
    fn options(&self, workspace: &Workspace) -> Result<LintOptions> {
        let read_summary =
            |path: &Path| if is_stdin(path) { input::whole_stdin() } else { fs::read_text(path) };
        Ok(LintOptions {
            allowed: self.allow.iter().map(|name| Ok(rules::named(name)?.name)).collect::<Result<_>>()?,
            max_lines: workspace.settings.max_lines,
            stale_after: self.stale_after,
            expected: self.expect.as_deref().map(input::ids),
            summary: self.summary.as_deref().map(read_summary).transpose()?,
            is_final: self.is_final,
            with_checklist: self.checklist,
            ..LintOptions::default()
        })
    }

    /// The report of `run`. If it `is_preview`, the fixes are given as a diff.
    fn report(&self, run: LintRun, options: &LintOptions, is_preview: bool) -> LintReport {
        let point = |(point, name)| Point { point, name, outcome: checklist::outcome(point, &run, options) };
        let mut report = LintReport {
            files: run.files.len(),
            checklist: (1..).zip(POINTS).map(point).collect(),
            diff: is_preview.then(String::new),
            ..LintReport::default()
        };
        for path in &run.skipped {
            report.warnings.push(Warning::NotAFamily(path.clone()));
        }
        for file in run.files {
            self.add_file(&mut report, file);
        }
        let fails = |placed: &PlacedFinding| self.strict || placed.finding.severity() == Severity::Error;
        let has_failed_point = report.checklist.iter().any(|point| point.outcome == PointOutcome::Failed);
        if report.findings.iter().any(fails) || (self.checklist && has_failed_point) {
            report.exit = Exit::No;
        }
        LintReport { skipped: run.skipped, errors: run.errors, ..report }
    }

    fn add_file(&self, report: &mut LintReport, file: LintedFamily) {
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
                LintedFile::Summary => self.summary.clone().unwrap_or_default(),
            };
            report.findings.push(PlacedFinding { path, finding });
        }
    }
}

/// `paths`, and the family of each archive among them, since only its summary can show that an archive has lost rows.
fn with_families_of_archives(paths: &[PathBuf]) -> Vec<PathBuf> {
    let families = paths.iter().filter_map(|path| family_of_archive(path)).filter(|family| family.is_file());
    paths.iter().cloned().chain(families).collect()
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

impl Render for Explanation {
    fn render(&self, _: Terminal) -> Output {
        Output::text(self.explanation.clone())
    }
}
