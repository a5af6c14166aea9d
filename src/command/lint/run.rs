//! Lint over files on disk: in parallel, with fixes saved like any other write.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::parallel::in_parallel;
use crate::command::Workspace;
use crate::command::workspace::Purpose;
use crate::family::Family;
use crate::markdown::read::Document;
use crate::markdown::read::timestamp::Timestamp;
use crate::markdown::source::DecodedText;
use crate::store::locate::Project;
use crate::store::save::{Rewrite, rewrite_family};
use crate::store::tracking::archive_left_out;
use crate::store::update::Update;
use crate::store::{Store, family_of_archive};
use crate::tidy::lint::finding::Finding;
use crate::tidy::lint::fix::fix;
use crate::tidy::lint::rules::{ALL, DUPLICATE_FAMILY};
use crate::tidy::lint::{FileContext, LintInput, LintOptions};
use crate::view::life::Liveness;

/// The point of the checklist that is about a context-compaction summary.
pub const SUMMARY_POINT: usize = 7;

/// One file that was read.
pub struct LintedFamily {
    pub path: PathBuf,
    pub archive_name: String,
    pub findings: Vec<Finding>,
    /// How many findings were fixed, and the write that did it.
    pub fixed: Option<(usize, Update)>,
    /// Under `--final`, whether the gate passes.
    pub is_closed: bool,
    /// Whether the summary is known to be in order, which it is not where a rule that would say otherwise could not run.
    pub is_summary_checked: bool,
    /// Its parent thread, and the finding to make if an earlier file has it too.
    claim: Option<(String, Finding)>,
}

/// What lint has found in all the files that it was given.
#[derive(Default)]
pub struct LintRun {
    pub files: Vec<LintedFamily>,
    /// Files that are someone else's.
    pub skipped: Vec<PathBuf>,
    /// Files that could not be read or saved.
    pub errors: Vec<Error>,
}

impl LintRun {
    pub fn findings(&self) -> impl Iterator<Item = (&LintedFamily, &Finding)> {
        self.files.iter().flat_map(|file| file.findings.iter().map(move |finding| (file, finding)))
    }

    /// Lints each store, and fixes it too if `fixes`. A store that is a dry run keeps the findings that it has.
    pub fn of(project: &Project, stores: Vec<Result<Store>>, options: &LintOptions, fixes: bool) -> Self {
        let mut run = Self::default();
        let one = |store: &Result<Store>| {
            lint_store(project, store.as_ref().map_err(Error::clone)?, options, fixes)
        };
        for (store, linted) in stores.iter().zip(in_parallel(&stores, one)) {
            run.add(store.as_ref().map_or(Path::new(""), Store::path), linted);
        }
        let mut first_of = HashMap::new();
        for file in &mut run.files {
            let Some((thread, mut finding)) = file.claim.take() else { continue };
            match first_of.entry(thread) {
                Entry::Vacant(free) => _ = free.insert(file.path.clone()),
                Entry::Occupied(first) => {
                    finding.message =
                        format!("`{}` is the parent in {} too", first.key(), first.get().display());
                    file.findings.insert(0, finding);
                }
            }
        }
        run
    }

    /// Lints `bytes`, which are not on disk, under the name `path`. They are taken to be a version of the family in
    /// use.
    pub fn add_text(&mut self, workspace: &Workspace, path: &Path, bytes: Vec<u8>, options: &LintOptions) {
        let in_use = workspace.family(Purpose::Use).ok();
        let parse = || {
            let document = Document::parse(DecodedText::decode(bytes)?.text)?;
            // Only a text that tells of folded rows has an archive; any other may be a different family altogether.
            let in_use = if document.summary.is_some() { in_use.as_ref() } else { None };
            match in_use.and_then(|store| store.load().ok()) {
                Some(loaded) => Family::new(document, loaded.family.archive),
                None => Family::without_archive(document),
            }
        };
        let project = &workspace.project;
        let citation = in_use.as_ref().map(|store| citation(project, &project.absolute(store.path())));
        let lint = |family: Family| {
            let linted = lint_family(path, &family, options, None, workspace.now())?;
            Some(LintedFamily {
                is_summary_checked: is_summary_checked(&family, options, citation.as_deref()),
                ..linted
            })
        };
        self.add(path, parse().map(lint).map_err(|error| error.in_file(path)));
    }

    fn add(&mut self, path: &Path, linted: Result<Option<LintedFamily>>) {
        match linted {
            Ok(Some(linted)) => self.files.push(linted),
            Ok(None) => self.skipped.push(path.to_owned()),
            Err(error) => self.errors.push(error),
        }
    }
}

/// The findings of `family`. `None` if its file is about something else.
fn lint_family(
    path: &Path,
    family: &Family,
    options: &LintOptions,
    context: Option<&FileContext>,
    now: Timestamp,
) -> Option<LintedFamily> {
    if family.document.is_someone_elses(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return None;
    }
    let input = LintInput::new(family, options, context, now);
    let hit = if input.is_silenced(&DUPLICATE_FAMILY) { None } else { input.at_parent(String::new()) };
    Some(LintedFamily {
        path: path.to_owned(),
        archive_name: family.archive.name.clone(),
        findings: input.findings(),
        fixed: None,
        is_closed: options.is_final && (input.is_archive() || family.verdict().gate().is_closed()),
        is_summary_checked: input.is_archive()
            || is_summary_checked(family, options, context.map(|context| context.citation.as_str())),
        claim: family
            .thread()
            .zip(hit)
            .map(|(thread, hit)| (thread.into_owned(), Finding::new(&input, &DUPLICATE_FAMILY, hit))),
    })
}

/// The path of a family as a summary would cite it.
fn citation(project: &Project, absolute: &Path) -> String {
    absolute.strip_prefix(&project.top).unwrap_or(absolute).to_string_lossy().replace('\\', "/")
}

/// Whether the summary cites the family and copies no table, whichever rules are silenced.
fn is_summary_checked(family: &Family, options: &LintOptions, citation: Option<&str>) -> bool {
    let (Some(_), Some(citation)) = (&options.summary, citation) else { return false };
    let context = FileContext { citation: citation.to_owned(), ..FileContext::default() };
    let input = LintInput::new(family, options, Some(&context), Timestamp::now());

    ALL.iter().filter(|rule| rule.point == SUMMARY_POINT).all(|rule| (rule.check)(&input).is_empty())
}

/// Lints the family in `store`. If `fixes`, it also saves what can be fixed, and gives the findings that remain.
fn lint_store(
    project: &Project,
    store: &Store,
    options: &LintOptions,
    fixes: bool,
) -> Result<Option<LintedFamily>> {
    let path = store.path();
    let now = store.now();
    let mut loaded = store.load()?;
    loaded.family.witnesses.unclosed_threads.clone_from(&options.unclosed_threads);
    if loaded.metadata.is_none() {
        return Err(store.missing());
    }
    let stale = |limit| {
        let is_stale = |&child: &_| {
            Liveness::of(child, loaded.sidecar.as_ref()).is_some_and(|life| life.is_stale(now, limit))
        };
        loaded.family.all_rows().filter(is_stale).map(|child| child.id().clone()).collect()
    };
    let absolute = project.absolute(path);
    let mut context = FileContext {
        name: store.name(),
        thread: project.thread_of(&absolute),
        citation: citation(project, &absolute),
        is_named_archive: family_of_archive(path).is_some(),
        archive_left_out: archive_left_out(&loaded.real, &loaded.family),
        stale: options.stale_after.map(stale).unwrap_or_default(),
    };
    let linted = lint_family(path, &loaded.family, options, Some(&context), now);
    if !fixes || !linted.iter().flat_map(|linted| &linted.findings).any(Finding::is_fixable) {
        return Ok(linted);
    }
    let mut count = 0;
    let mut update = rewrite_family(store, |loaded| {
        let fixed = fix(&loaded.family, options, Some(&context), now);
        count = fixed.count;
        Ok(Rewrite { warnings: fixed.warnings, ..Rewrite::to(fixed.family) })
    })?;
    let remaining = if store.is_dry() {
        linted
    } else {
        update.family.witnesses.unclosed_threads.clone_from(&options.unclosed_threads);
        // A fix may have made the archive.
        context.archive_left_out = archive_left_out(&loaded.real, &update.family);
        lint_family(path, &update.family, options, Some(&context), now)
    };
    Ok(remaining.map(|linted| LintedFamily { fixed: Some((count, update)), ..linted }))
}
