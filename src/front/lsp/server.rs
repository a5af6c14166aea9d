//! The open documents, and what each request and notification does with them.

use std::collections::HashMap;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidOpenTextDocumentParams, Position, PublishDiagnosticsParams, Range,
    TextDocumentContentChangeEvent, Uri,
};
use lsp_server::{ErrorCode, Notification, ResponseError};
use serde::Deserialize;
use serde_json::{Value, json};

use super::answers::DocumentHandler;
use super::client::Client;
use super::positions::Positions;
use crate::command::Workspace;
use crate::command::editor::Buffer;
use crate::front::uri;

struct OpenDocument {
    buffer: Buffer,
    version: i32,
    /// Whether the client has yet to get this version's diagnostics.
    is_due: bool,
}

pub struct LanguageServer {
    workspace: Workspace,
    /// `None` until `initialize`.
    pub client: Option<Client>,
    pub is_shut_down: bool,
    documents: HashMap<Uri, OpenDocument>,
    /// Notifications that are yet to be sent.
    pub outbox: Vec<Notification>,
}

impl LanguageServer {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, client: None, is_shut_down: false, documents: HashMap::new(), outbox: Vec::new() }
    }

    /// Answers one request. A request about a document that is not open gets null.
    pub fn request(&mut self, method: &str, params: &Value) -> Result<Value, ResponseError> {
        match (method, &self.client) {
            ("initialize", None) => Ok(self.client.insert(Client::new(params)).greeting()),
            (_, None) => Err(error(ErrorCode::ServerNotInitialized, "send `initialize` first")),
            ("initialize", _) => Err(error(ErrorCode::InvalidRequest, "the server is initialized already")),
            _ if self.is_shut_down => Err(error(ErrorCode::InvalidRequest, "the server is shut down")),
            ("shutdown", _) => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            (_, Some(client)) => {
                let answer = answerer(method).ok_or_else(|| {
                    error(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))
                })?;
                let uri: Uri = parameter(&params["textDocument"]["uri"])?;
                match self.documents.get(&uri) {
                    Some(document) => {
                        answer(&DocumentHandler::new(&uri, &document.buffer, client), client, params)
                    }
                    None => Ok(Value::Null),
                }
            }
        }
    }

    /// Takes in a notification. One that is unknown or malformed is dropped, since it cannot be answered.
    pub fn notify(&mut self, notification: Notification) {
        let Some(client) = &self.client else { return };
        let Notification { method, params } = notification;
        match method.as_str() {
            "textDocument/didOpen" => {
                let Ok(DidOpenTextDocumentParams { text_document: opened }) = serde_json::from_value(params)
                else {
                    return;
                };
                let path = uri::to_path(&opened.uri.0);
                let buffer = Buffer::new(&self.workspace, path, opened.text);
                self.documents
                    .insert(opened.uri, OpenDocument { buffer, version: opened.version, is_due: true });
            }
            "textDocument/didChange" => {
                let Ok(changed) = serde_json::from_value::<DidChangeTextDocumentParams>(params) else {
                    return;
                };
                let Some(document) =
                    self.documents.get_mut(&changed.text_document.text_document_identifier.uri)
                else {
                    return;
                };
                for change in changed.content_changes {
                    document.buffer.set_text(changed_text(document.buffer.text(), change, client));
                }
                document.version = changed.text_document.version;
                document.is_due = true;
            }
            "textDocument/didClose" => {
                if let Ok(uri) = parameter::<Uri>(&params["textDocument"]["uri"])
                    && self.documents.remove(&uri).is_some()
                {
                    self.outbox.push(publication(PublishDiagnosticsParams {
                        uri,
                        version: None,
                        diagnostics: Vec::new(),
                    }));
                }
            }
            _ => {}
        }
    }

    /// Notices what agents have done to the files beside each document.
    pub fn refresh(&mut self) {
        for document in self.documents.values_mut() {
            document.is_due |= document.buffer.refresh();
        }
    }

    /// Puts the diagnostics that are due into the outbox.
    pub fn diagnose(&mut self) {
        let Some(client) = &self.client else { return };
        for (uri, document) in self.documents.iter_mut().filter(|(_, document)| document.is_due) {
            document.is_due = false;
            document.buffer.refresh();
            let diagnostics = DocumentHandler::new(uri, &document.buffer, client).diagnostics();
            self.outbox.push(publication(PublishDiagnosticsParams {
                uri: uri.clone(),
                version: Some(document.version),
                diagnostics,
            }));
        }
    }
}

type RequestHandler = fn(&DocumentHandler<'_>, &Client, &Value) -> Result<Value, ResponseError>;

/// The handler of the request `method`, if the server has one.
fn answerer(method: &str) -> Option<RequestHandler> {
    Some(match method.strip_prefix("textDocument/")? {
        "codeAction" => |answers, client, params| {
            if !client.takes_actions {
                return Ok(json!([]));
            }
            let only: Option<Vec<String>> = parameter(&params["context"]["only"])?;
            Ok(json!(answers.actions(parameter::<Range>(&params["range"])?, only.as_deref())))
        },
        "completion" => |answers, _, params| Ok(json!(answers.completions(position(params)?))),
        "hover" => |answers, _, params| Ok(json!(answers.hover(position(params)?))),
        "definition" => |answers, _, params| Ok(json!(answers.definition(position(params)?))),
        "documentSymbol" => |answers, client, _| {
            Ok(if client.nests_symbols {
                json!(answers.nested_symbols())
            } else {
                json!(answers.flat_symbols())
            })
        },
        "formatting" => |answers, _, _| match answers.formatting() {
            Ok(edits) => Ok(json!(edits)),
            Err(refusal) => Err(error(ErrorCode::RequestFailed, format!("not formatted: {refusal}"))),
        },
        _ => return None,
    })
}

/// The server asks for whole texts, but takes a change to a range from a client that sends one anyway.
fn changed_text(text: &str, change: TextDocumentContentChangeEvent, client: &Client) -> String {
    match change {
        TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => whole.text,
        TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
            let span = Positions::new(text, client.encoding).span(part.range);
            [&text[..span.start()], &part.text, &text[span.end()..]].concat()
        }
    }
}

fn position(params: &Value) -> Result<Position, ResponseError> {
    parameter(&params["position"])
}

fn parameter<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, ResponseError> {
    T::deserialize(value).map_err(|cause| error(ErrorCode::InvalidParams, cause.to_string()))
}

fn publication(params: PublishDiagnosticsParams) -> Notification {
    Notification::new("textDocument/publishDiagnostics".to_owned(), params)
}

pub fn error(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}
