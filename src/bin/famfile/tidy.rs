//! The commands that keep the file in order.

use std::path::{Path, PathBuf};

use famfile::internal::lint::{Format, Presentation};
use famfile::internal::{FILE_BYTES, LintOptions, LintRun, Project, Report, Style, Three};
use famfile::internal::{
    explain, formatted::formatted, merge_files, merged::merged, read_text, rule_named, written::written,
};
use famfile::{Error, ErrorKind, Stamp, Store};
use serde_json::json;

use crate::args::{Global, Lint, Tidy};
use crate::input;

pub fn run(command: Tidy, global: &Global) -> Result<Report, Error> {
    match command {
        Tidy::Fold => {
            let store = global.store()?;
            Ok(written(&store, None, &store.fold()?, global.dry_run, global.json))
        }
        Tidy::Lint(arguments) => lint(&arguments, global),
        Tidy::Fmt { paths, align, compact, check } => {
            let style = align.then_some(Style::Padded).or(compact.then_some(Style::Compact));
            Ok(formatted(stores(&Project::current()?, &paths, check, global)?, style, check, global.json))
        }
        Tidy::Merge { base, ours, theirs, path } => {
            let (before, result) = merge_files(
                Three { base: &base, ours: &ours, theirs: &theirs },
                path.as_deref(),
                global.dry_run,
            )?;
            Ok(merged(path.as_ref().unwrap_or(&ours), &before, result, global.dry_run, global.json))
        }
    }
}

/// The families that `paths` name or hold; with no paths, the one in use.
fn stores(
    project: &Project,
    paths: &[PathBuf],
    is_dry: bool,
    global: &Global,
) -> Result<Vec<Result<Store, Error>>, Error> {
    let paths = match paths {
        [] => {
            let store = global.store()?;
            store.path().symlink_metadata().map_or_else(|_| store.read().map(drop), |_| Ok(()))?;
            vec![Ok(project.shortest(store.path()))]
        }
        paths => project.search(paths),
    };
    let open = |path: PathBuf| {
        global.configure(Store::at(path)).map(|store| if is_dry { store.dry_run() } else { store })
    };
    Ok(paths.into_iter().map(|path| path.and_then(open)).collect())
}

fn lint(arguments: &Lint, global: &Global) -> Result<Report, Error> {
    if let Some(name) = &arguments.explain {
        let text = explain(rule_named(name)?);
        return Ok(if global.json {
            Report::json(&json!({"rule": name, "explanation": text}))
        } else {
            Report::text(text)
        });
    }
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    let summary = |path: &PathBuf| if is_stdin(path) { input::whole_stdin() } else { read_text(path) };
    let options = LintOptions {
        allowed: arguments
            .allow
            .iter()
            .map(|name| Ok(rule_named(name)?.name))
            .collect::<Result<_, Error>>()?,
        stale_after: arguments.stale_after,
        expected: arguments.expect.as_deref().map(input::ids),
        summary: arguments.summary.as_ref().map(summary).transpose()?,
        is_final: arguments.is_final,
        max_lines: global.max_lines,
    };
    let (fixes, as_diff) =
        (arguments.fix || arguments.diff, arguments.diff || (arguments.fix && global.dry_run));
    let (piped, paths): (Vec<PathBuf>, Vec<PathBuf>) = arguments.paths.iter().cloned().partition(is_stdin);
    if fixes && !piped.is_empty() {
        return Err(Error::new(
            ErrorKind::Usage,
            "standard input cannot be fixed, since a fix may need the archive",
        )
        .hint("give the file's path"));
    }
    let project = Project::current()?;
    let stores = if paths.is_empty() && !piped.is_empty() {
        Vec::new()
    } else {
        stores(&project, &paths, as_diff, global)?
    };
    let mut run = LintRun::of(&project, stores, &options, fixes);
    if let Some(name) = piped.first() {
        run.add_bytes(name, input::stdin(FILE_BYTES)?, &options, input::clock()?.unwrap_or_else(Stamp::now));
    }
    let format = if global.json { Format::Json } else { arguments.format };
    let summary = arguments.summary.as_deref().unwrap_or(Path::new(""));
    Ok(Presentation { format, strict: arguments.strict, checklist: arguments.checklist, as_diff, summary }
        .report(&run, &options))
}
