//! A text in an editor, read as a family, and what lint finds in it.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use super::beside::SidecarFiles;
use crate::base::error::Result;
use crate::command::Workspace;
use crate::family::Family;
use crate::markdown::edit::{self, Edit};
use crate::markdown::read::Document;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::Line;
use crate::store::{FILE_NAME, Store, archive_path, family_of_archive, fs};
use crate::tidy::format::format;
use crate::tidy::lint::finding::{Finding, Severity};
use crate::tidy::lint::violation::LintedFile;
use crate::tidy::lint::{FileContext, LintInput, LintOptions};

/// A text that may be unsaved. It is parsed and linted once for each version, and only when something is asked of it.
pub struct Buffer {
    pub(super) workspace: Workspace,
    /// Where it is saved, if anywhere.
    pub(super) store: Option<Store>,
    text: Arc<String>,
    /// Read only once the text has turned out to be a family.
    beside: OnceCell<SidecarFiles>,
    reading: OnceCell<Result<Option<ParsedBuffer>>>,
}

/// One version of a text that is a family.
pub(super) struct ParsedBuffer {
    pub family: Family,
    pub context: FileContext,
    pub findings: Vec<Finding>,
}

/// A finding of lint, placed in the buffer.
#[derive(Debug)]
pub struct Diagnostic<'a> {
    pub span: Span,
    pub rule: &'static str,
    pub severity: Severity,
    /// The cause and the remedy.
    pub message: String,
    /// Where the problem is, if that is in the archive.
    pub source: Option<ArchiveLocation<'a>>,
}

/// A place in the archive.
#[derive(Debug)]
pub struct ArchiveLocation<'a> {
    pub path: PathBuf,
    pub text: &'a str,
    pub span: Span,
}

impl Buffer {
    pub fn new(workspace: &Workspace, path: Option<PathBuf>, text: String) -> Self {
        let workspace =
            path.as_ref().map_or_else(|| workspace.clone(), |path| workspace.around(fs::folder_of(path)));
        let store = path.map(|path| workspace.configure(Store::at(path)));
        Self { workspace, store, text: Arc::new(text), beside: OnceCell::new(), reading: OnceCell::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn set_text(&mut self, text: String) {
        self.text = Arc::new(text);
        self.reading.take();
    }

    /// Looks at the archive and the history again, and says whether a change to them may have changed the diagnostics.
    pub fn refresh(&mut self) -> bool {
        let Some(old) = self.beside.get_mut().and_then(|beside| beside.is_stale().then_some(beside)) else {
            return false;
        };
        let new = SidecarFiles::read(self.store.as_ref().map(Store::path));
        let has_changed = !new.is_like(old);
        *old = new;
        if has_changed {
            self.reading.take();
        }
        has_changed
    }

    /// What `famfile lint` finds. There is nothing for Markdown that is no family.
    pub fn diagnostics(&self) -> Vec<Diagnostic<'_>> {
        match self.reading.get_or_init(|| self.read()) {
            Ok(Some(reading)) => {
                reading.findings.iter().map(|finding| self.diagnostic(reading, finding)).collect()
            }
            Err(error) if self.has_family_name() => vec![Diagnostic {
                span: self.first_line(),
                rule: error.kind().code(),
                severity: Severity::Error,
                message: error.to_string(),
                source: None,
            }],
            _ => Vec::new(),
        }
    }

    /// The edits that `famfile fmt` would make, or why it would refuse.
    pub fn format(&self) -> Result<Vec<Edit>> {
        let Some(reading) = self.reading() else { return Ok(Vec::new()) };
        Ok(edit::between(&self.text, format(&reading.family, None)?.text()))
    }

    pub(super) fn reading(&self) -> Option<&ParsedBuffer> {
        self.reading.get_or_init(|| self.read()).as_ref().ok()?.as_ref()
    }

    pub(super) fn beside(&self) -> &SidecarFiles {
        self.beside.get_or_init(|| SidecarFiles::read(self.store.as_ref().map(Store::path)))
    }

    pub(super) fn diagnostic<'a>(&self, reading: &'a ParsedBuffer, finding: &Finding) -> Diagnostic<'a> {
        let rule = finding.rule();
        let severity = finding.severity();
        let message = format!("{}; {}", finding.message(), finding.remedy());
        if finding.place == LintedFile::File {
            return Diagnostic { span: finding.span, rule, severity, message, source: None };
        }
        // A problem in the archive is shown on the line that links to it.
        let summary = reading.family.document.summary.as_ref();
        Diagnostic {
            span: summary.map_or_else(|| self.first_line(), |summary| summary.span),
            rule,
            severity,
            message: format!("line {} of the archive: {message}", finding.line()),
            source: self.in_archive(&reading.family, finding.span),
        }
    }

    pub(super) fn in_archive<'a>(&self, family: &'a Family, span: Span) -> Option<ArchiveLocation<'a>> {
        Some(ArchiveLocation {
            path: archive_path(self.beside().real.as_ref()?),
            text: family.archive.text()?,
            span,
        })
    }

    /// Parses and lints the text. `None` if it is Markdown about something else.
    fn read(&self) -> Result<Option<ParsedBuffer>> {
        let document = Document::parse(Arc::clone(&self.text))?;
        // An editor opens every kind of Markdown, so a table alone does not make a family here.
        let says_so = document.title.is_some() || document.fields.get(FieldLabel::Parent).is_some();
        let is_family = says_so || (self.has_family_name() && !document.is_someone_elses(FILE_NAME));
        if !is_family {
            return Ok(None);
        }
        let mut family = Family::new(document, Arc::clone(&self.beside().archive))?;
        family.witnesses.timelines = Arc::clone(&self.beside().timelines);
        family.witnesses.past = Arc::clone(&self.beside().past);
        let context = self.context();
        let findings =
            LintInput::new(&family, &LintOptions::default(), Some(&context), self.workspace.now()).findings();
        Ok(Some(ParsedBuffer { family, context, findings }))
    }

    /// What lint needs to know of where the file is saved.
    fn context(&self) -> FileContext {
        let Some(store) = &self.store else {
            return FileContext { name: "untitled".to_owned(), ..FileContext::default() };
        };
        FileContext {
            name: store.name(),
            thread: self.workspace.project.thread_of(store.path()),
            citation: store.path().to_string_lossy().into_owned(),
            is_named_archive: family_of_archive(store.path()).is_some(),
            ..FileContext::default()
        }
    }

    fn has_family_name(&self) -> bool {
        let name = self.store.as_ref().and_then(|store| store.path().file_name());
        name.is_some_and(|name| name.eq_ignore_ascii_case(FILE_NAME))
    }

    fn first_line(&self) -> Span {
        Line::first(&self.text).map_or(Span::default(), |line| line.span)
    }
}
