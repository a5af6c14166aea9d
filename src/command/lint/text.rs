//! `lint`: findings for a person, an editor or GitHub.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::checklist::PointOutcome;
use super::{LintFormat, LintReport, PlacedFinding};
use crate::base::advice::AdvicePart;
use crate::base::text::{count, printable};
use crate::render::Output;
use crate::tidy::lint::finding::{Finding, Severity};

pub(super) fn lint(report: &LintReport, format: LintFormat, with_checklist: bool) -> Output {
    if format == LintFormat::Json {
        return Output::json(report);
    }
    if let Some(diff) = &report.diff {
        return Output { notes: vec![tally(report)], ..Output::text(diff.clone()) };
    }
    let mut output = Output { has_annotations: format == LintFormat::Github, ..Output::default() };
    for PlacedFinding { path, finding } in &report.findings {
        let path = path.to_string_lossy();
        match format {
            LintFormat::Pretty => output.output += &pretty(&path, finding),
            LintFormat::Concise | LintFormat::Json => output.line(concise(&path, finding)),
            LintFormat::Github => output.line(github(&path, finding)),
        }
    }
    if with_checklist {
        for point in &report.checklist {
            let outcome = match point.outcome {
                PointOutcome::NotChecked(reason) => format!("not checked ({reason})"),
                outcome => outcome.name().to_owned(),
            };
            output.line(format!("{}. {}: {outcome}", point.point, point.name));
        }
    }
    for archive in &report.new_archives {
        output.line(format!("created {}: commit it too", archive.display()));
    }
    output.line(tally(report));
    output
}

/// A finding on one line, in the form that editors can jump to.
fn concise(path: &str, finding: &Finding) -> String {
    let line = finding.line();
    let column = finding.column();
    let rule = finding.rule();
    let severity = finding.severity().name();
    let mark = if finding.is_fixable() { " [*]" } else { "" };
    format!("{path}:{line}:{column}: {severity}[{rule}]{mark} {}; {}", finding.message(), finding.remedy())
}

/// A finding as an annotation for GitHub Actions.
fn github(path: &str, finding: &Finding) -> String {
    let line = finding.line();
    let column = finding.column();
    let rule = finding.rule();
    let severity = finding.severity().name();
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(path).replace(':', "%3A").replace(',', "%2C");
    let words = data(&format!("{}; {}", finding.message(), finding.remedy()));
    format!("::{severity} file={file},line={line},col={column},title=famfile ({rule})::{words}")
}

/// The last line: how many files were read, and how many findings were fixed and remain.
fn tally(report: &LintReport) -> String {
    let findings = || report.findings.iter().map(|placed| &placed.finding);
    let errors = findings().filter(|finding| finding.severity() == Severity::Error).count();
    let fixable = findings().filter(|finding| finding.is_fixable()).count();
    let mut line = format!("{} read: ", count(report.files, "file"));
    if report.fixed > 0 {
        line += &format!("{} fixed, leaving ", report.fixed);
    }
    if report.findings.is_empty() {
        line += "no findings";
    } else {
        line += &format!("{}, {}", count(errors, "error"), count(report.findings.len() - errors, "warning"));
    }
    if fixable > 0 {
        line += &format!("; {fixable} fixable with --fix");
    }
    line
}

/// A finding with its line of the file, underlined as a compiler would.
fn pretty(path: &str, finding: &Finding) -> String {
    let (excerpt, marked) = &finding.excerpt;
    let before = printable(&excerpt[..marked.start]);
    let inside = printable(&excerpt[marked.clone()]);
    let source = format!("{before}{inside}{}", printable(&excerpt[marked.end..]));
    let snippet = Snippet::source(source).line_start(finding.line()).path(printable(path));
    let level = if finding.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
    let is_fix = |part: &AdvicePart| matches!(part, AdvicePart::Call(call) if call.command == "lint");
    let needs_hint = finding.is_fixable() && !finding.remedy.parts().iter().any(is_fix);
    let remedy = finding.remedy() + if needs_hint { " (fixable with --fix)" } else { "" };
    let group = level
        .primary_title(printable(finding.message()))
        .id(finding.rule())
        .element(snippet.annotation(AnnotationKind::Primary.span(before.len()..before.len() + inside.len())))
        .element(Level::HELP.message(remedy));
    Renderer::styled().render(&[group]) + "\n\n"
}
