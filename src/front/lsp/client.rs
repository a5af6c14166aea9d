//! The editor's capabilities, and the server's own in reply.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::positions::Encoding;

#[derive(Debug, Default)]
pub struct Client {
    pub encoding: Encoding,
    pub takes_snippets: bool,
    pub nests_symbols: bool,
    /// Whether it takes code actions that carry their own edits. If not, it is offered none.
    pub takes_actions: bool,
    /// Its entry in `/proc`, where there is one to watch.
    process: Option<PathBuf>,
}

impl Client {
    /// Reads the parameters of `initialize` one by one, so that an odd one costs only its own feature.
    pub fn new(params: &Value) -> Self {
        let can = |path: &str| {
            params.pointer(&format!("/capabilities/textDocument/{path}")) == Some(&Value::Bool(true))
        };
        let encodings = params.pointer("/capabilities/general/positionEncodings").and_then(Value::as_array);
        let process = params["processId"].as_u64().map(|id| PathBuf::from(format!("/proc/{id}")));
        Self {
            encoding: encodings
                .into_iter()
                .flatten()
                .find_map(|name| Encoding::named(name.as_str()?))
                .unwrap_or_default(),
            takes_snippets: can("completion/completionItem/snippetSupport"),
            nests_symbols: can("documentSymbol/hierarchicalDocumentSymbolSupport"),
            takes_actions: params
                .pointer("/capabilities/textDocument/codeAction/codeActionLiteralSupport")
                .is_some_and(Value::is_object),
            process: process.filter(|entry| entry.exists()),
        }
    }

    /// Whether the editor's process has ended. The server's input may still be open, if another process has inherited
    /// it.
    pub fn has_gone(&self) -> bool {
        self.process.as_ref().is_some_and(|entry| !entry.exists())
    }

    /// The result of `initialize`.
    pub fn greeting(&self) -> Value {
        // With whole texts, a change that is lost or malformed cannot put the server out of step for good.
        const WHOLE_TEXTS: u8 = 1;
        let kinds = json!({"codeActionKinds": ["quickfix", "refactor.rewrite", "source.fixAll"]});
        json!({
            "serverInfo": {"name": "famfile", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": WHOLE_TEXTS},
                "codeActionProvider": if self.takes_actions { kinds } else { false.into() },
                "completionProvider": {"triggerCharacters": ["|", " ", ","]},
                "hoverProvider": true,
                "definitionProvider": true,
                "documentSymbolProvider": true,
                "documentFormattingProvider": true,
            },
        })
    }
}
