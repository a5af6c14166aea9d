//! Answers the language server's requests about one document, by converting what its `Buffer` says to the protocol's
//! types.

use std::collections::HashMap;

use super::client::Client;
use super::positions::Positions;
use crate::base::text::{printable, shorten};
use crate::command::editor;
use crate::command::editor::{
    ActionKind, ArchiveLocation, Buffer, CompletionKind, Definition, HoverInfo, SnippetPart, Symbol,
};
use crate::front::uri;
use crate::render::words::{event_line, short_age};
use crate::tidy::lint::finding::Severity;
use crate::view::child::ChildView;
use crate::view::row::RowView;

use gen_lsp_types::{
    BaseSymbolInformation, Code, CodeAction, CodeActionKind, CompletionItem, CompletionItemKind,
    CompletionItemTextEdit, Contents, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    DocumentSymbol, Hover, InsertTextFormat, Location, MarkupContent, MarkupKind, Message, Position, Range,
    SymbolInformation, SymbolKind, TextEdit, Uri, WorkspaceEdit,
};

/// One version of an open document, as one client sees it.
pub struct DocumentHandler<'a> {
    uri: &'a Uri,
    buffer: &'a Buffer,
    client: &'a Client,
    positions: Positions<'a>,
}

impl<'a> DocumentHandler<'a> {
    pub fn new(uri: &'a Uri, buffer: &'a Buffer, client: &'a Client) -> Self {
        Self { uri, buffer, client, positions: Positions::new(buffer.text(), client.encoding) }
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found = self.buffer.diagnostics();
        let archive = found.iter().find_map(|found| found.source.as_ref());
        let archive = archive.map(|source| Positions::new(source.text, self.client.encoding));
        found.into_iter().map(|found| self.diagnostic(found, archive.as_ref())).collect()
    }

    fn diagnostic(&self, found: editor::Diagnostic<'_>, archive: Option<&Positions<'_>>) -> Diagnostic {
        let source = found.source.zip(archive).and_then(|(source, positions)| location(&source, positions));
        let is_error = found.severity == Severity::Error;
        Diagnostic {
            range: self.positions.range(found.span),
            severity: Some(if is_error { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning }),
            code: Some(Code::String(found.rule.to_owned())),
            source: Some("famfile".to_owned()),
            message: Message::String(printable(&found.message).into_owned()),
            related_information: source.map(|location| {
                vec![DiagnosticRelatedInformation { location, message: "in the archive".to_owned() }]
            }),
            ..Diagnostic::default()
        }
    }

    /// The code actions for `range`. `only` are the kinds that the client asks for, each of which includes its
    /// subkinds.
    pub fn actions(&self, range: Range, only: Option<&[String]>) -> Vec<CodeAction> {
        let is_wanted = |kind| {
            let name = action_kind(kind).0;
            only.is_none_or(|only| {
                only.iter()
                    .any(|asked| asked.is_empty() || format!("{name}.").starts_with(&format!("{asked}.")))
            })
        };
        let actions =
            self.buffer.actions(self.positions.span(range), is_wanted).into_iter().map(|action| CodeAction {
                title: printable(&action.title).into_owned(),
                kind: Some(action_kind(action.kind).1),
                diagnostics: action.diagnostic.map(|found| vec![self.diagnostic(found, None)]),
                is_preferred: (action.kind == ActionKind::Fix).then_some(true),
                edit: Some(WorkspaceEdit {
                    changes: Some(HashMap::from([(self.uri.clone(), self.positions.edits(action.edits))])),
                    ..WorkspaceEdit::default()
                }),
                ..CodeAction::default()
            });
        actions.collect()
    }

    pub fn completions(&self, position: Position) -> Vec<CompletionItem> {
        let offset = self.positions.offset(position);
        let mut items = Vec::new();
        for (place, completion) in self.buffer.completions(offset).into_iter().enumerate() {
            let is_row = completion.kind == CompletionKind::Row;
            let is_snippet = is_row && self.client.takes_snippets;
            let new_text = if is_snippet { snippet(&completion.parts) } else { plain(&completion.parts) };
            items.push(CompletionItem {
                label: printable(&completion.label).into_owned(),
                kind: Some(match completion.kind {
                    CompletionKind::Status => CompletionItemKind::EnumMember,
                    CompletionKind::Id => CompletionItemKind::Reference,
                    CompletionKind::Row => CompletionItemKind::Snippet,
                }),
                detail: Some(completion.detail),
                sort_text: Some(format!("{place:08}")),
                // A client keeps only the items that match what has been typed, which for a row is a pipe and not its label.
                filter_text: is_row.then(|| plain(&completion.parts)),
                insert_text_format: is_snippet.then_some(InsertTextFormat::Snippet),
                text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit {
                    range: self.positions.range(completion.span),
                    new_text,
                })),
                ..CompletionItem::default()
            });
        }
        items
    }

    /// What is known of the child at `position`. It is plain text, so that nothing in a brief is taken for markup.
    pub fn hover(&self, position: Position) -> Option<Hover> {
        let facts = self.buffer.facts(self.positions.offset(position))?;
        let value = printable(&hover_lines(&facts).join("\n")).into_owned();
        Some(Hover {
            contents: Contents::MarkupContent(MarkupContent { kind: MarkupKind::PlainText, value }),
            range: Some(self.positions.range(facts.span)),
        })
    }

    pub fn definition(&self, position: Position) -> Option<Location> {
        match self.buffer.definition(self.positions.offset(position))? {
            Definition::Here(span) => {
                Some(Location { uri: self.uri.clone(), range: self.positions.range(span) })
            }
            Definition::Folded(place) => location(&place, &Positions::new(place.text, self.client.encoding)),
        }
    }

    #[expect(deprecated, reason = "the type has no default, so its deprecated field must be named")]
    pub fn nested_symbols(&self) -> Vec<DocumentSymbol> {
        // Going backwards, each row finds its children as the deeper rows on top of the stack.
        let mut stack: Vec<(usize, DocumentSymbol)> = Vec::new();
        for Symbol { child, line, id } in self.buffer.outline().into_iter().rev() {
            let mut children = Vec::new();
            while let Some((_, symbol)) = stack.pop_if(|(depth, _)| *depth > child.depth()) {
                children.push(symbol);
            }
            let symbol = DocumentSymbol {
                name: printable(child.id().as_str()).into_owned(),
                detail: Some(format!("{}: {}", child.state(), shorten(&child.brief(), 60))),
                kind: SymbolKind::Object,
                tags: None,
                deprecated: None,
                range: self.positions.range(line),
                selection_range: self.positions.range(id),
                children: Some(children),
            };
            stack.push((child.depth(), symbol));
        }
        stack.into_iter().rev().map(|(_, symbol)| symbol).collect()
    }

    #[expect(deprecated, reason = "the type has no default, so its deprecated field must be named")]
    pub fn flat_symbols(&self) -> Vec<SymbolInformation> {
        let symbols = self.buffer.outline().into_iter().map(|Symbol { child, line, .. }| SymbolInformation {
            deprecated: None,
            location: Location { uri: self.uri.clone(), range: self.positions.range(line) },
            base_symbol_information: BaseSymbolInformation {
                name: printable(child.id().as_str()).into_owned(),
                kind: SymbolKind::Object,
                tags: None,
                container_name: child.parent().map(|parent| printable(parent.id().as_str()).into_owned()),
            },
        });
        symbols.collect()
    }

    pub fn formatting(&self) -> Result<Vec<TextEdit>, crate::base::error::Error> {
        Ok(self.positions.edits(self.buffer.format()?))
    }
}

fn location(place: &ArchiveLocation<'_>, positions: &Positions<'_>) -> Option<Location> {
    Some(Location { uri: uri::of_path(&place.path)?.into(), range: positions.range(place.span) })
}

fn action_kind(kind: ActionKind) -> (&'static str, CodeActionKind) {
    match kind {
        ActionKind::Fix | ActionKind::Choice => ("quickfix", CodeActionKind::QuickFix),
        ActionKind::Step => ("refactor.rewrite", CodeActionKind::RefactorRewrite),
        ActionKind::FixAll => ("source.fixAll", CodeActionKind::SourceFixAll),
    }
}

/// `parts` as plain text, for a client that takes no snippets.
fn plain(parts: &[SnippetPart]) -> String {
    parts.iter().map(|(SnippetPart::Text(text) | SnippetPart::Blank(text))| text.as_str()).collect()
}

/// `parts` in the protocol's snippet syntax, with a tab stop for each blank.
fn snippet(parts: &[SnippetPart]) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
    let mut snippet = String::new();
    let mut blanks = 0;
    for part in parts {
        match part {
            SnippetPart::Text(text) => snippet += &escaped(text),
            SnippetPart::Blank(text) => {
                blanks += 1;
                snippet += &format!("${{{blanks}:{}}}", escaped(text));
            }
        }
    }
    snippet
}

fn hover_lines(facts: &HoverInfo<'_>) -> Vec<String> {
    let child = facts.child;
    let view = facts.view.as_ref();
    let standing = view.map_or_else(|| RowView::from(child).standing(), ChildView::standing);
    let mut state = format!("{}: {standing} ({})", child.id(), child.status());
    if let Some(age) = view.and_then(|view| view.age) {
        state += &format!(", started {} ago", short_age(age));
    }
    if child.is_archived() {
        state += ", folded";
    }
    let mut lines = vec![state, format!("brief: {}", shorten(&child.brief(), 200))];
    if let Some(result) = child.result() {
        lines.push(format!("result: {}", shorten(&result, 200)));
    }
    if let Some(next) = view.and_then(|view| view.next.as_ref()) {
        lines.push(format!("next: {next}"));
    }
    if !facts.history.is_empty() {
        lines.push(String::new());
    }
    if facts.earlier_events > 0 {
        lines.push(format!("… and {} before these", facts.earlier_events));
    }
    lines.extend(facts.history.iter().map(event_line));
    lines
}
