//! An editor's end of the language server's streams.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

pub struct Editor {
    pub server: Child,
    heard: Receiver<Value>,
    requests: u32,
    version: u32,
    pub uri: String,
    /// The buffer, whose lines end in LF or CRLF.
    pub text: String,
}

impl Editor {
    /// A server that has not been initialized.
    pub fn start(project: &Project) -> Self {
        let mut server = project.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, heard) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let length: usize = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
                let mut rest = vec![0; "\r\n".len() + length];
                output.read_exact(&mut rest).unwrap();
                let _ = sender.send(serde_json::from_slice(&rest).unwrap());
                header.clear();
            }
        });
        Self {
            server,
            heard,
            requests: 0,
            version: 0,
            uri: uri(project, "subagents.md"),
            text: String::new(),
        }
    }

    pub fn with(project: &Project, capabilities: Value) -> Self {
        let mut editor = Self::start(project);
        editor.request("initialize", json!({"processId": null, "capabilities": capabilities}));
        editor
    }

    /// An editor that has `text` open, unsaved.
    pub fn on(project: &Project, text: &str) -> Self {
        let mut editor =
            Self::with(project, json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}}));
        editor.open(text);
        editor
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn frame(&mut self, body: &[u8]) {
        self.send(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.frame(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    #[track_caller]
    pub fn hear(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.heard.recv_timeout(Duration::from_secs(30)).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.frame(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().as_bytes(),
        );
        self.hear(|message| message["id"] == id)
    }

    /// The result of a request about the open document.
    #[track_caller]
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        let mut response = self.request(&format!("textDocument/{method}"), params.clone());
        assert!(response.get("error").is_none(), "{method} {params}: {response}\n{}", self.text);
        response["result"].take()
    }

    pub fn open(&mut self, text: &str) -> Vec<Value> {
        self.text = text.to_owned();
        let document =
            json!({"uri": self.uri, "languageId": "markdown", "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics()
    }

    pub fn change(&mut self, text: &str) -> Vec<Value> {
        self.text = text.to_owned();
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
        self.diagnostics()
    }

    /// The next that are published.
    #[track_caller]
    pub fn diagnostics(&self) -> Vec<Value> {
        let message = self.hear(|message| message["method"] == "textDocument/publishDiagnostics");
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The position of `offset`, in UTF-16.
    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()})
    }

    /// The position of the `^` in `words`, which the buffer has without it.
    pub fn at(&self, words: &str) -> Value {
        self.position(self.text.find(&words.replace('^', "")).unwrap() + words.find('^').unwrap())
    }

    pub fn ask_at(&mut self, method: &str, words: &str) -> Value {
        self.ask(method, json!({"position": self.at(words)}))
    }

    pub fn actions_at(&mut self, words: &str) -> Vec<Value> {
        let range = json!({"start": self.at(words), "end": self.at(words)});
        self.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}}))
            .as_array()
            .unwrap()
            .clone()
    }

    /// The buffer after the action at `words` whose title starts with `title`.
    #[track_caller]
    pub fn after_action(&mut self, words: &str, title: &str) -> String {
        let actions = self.actions_at(words);
        let action = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
        self.edited(
            &action.unwrap_or_else(|| panic!("no {title:?} in {actions:?}"))["edit"]["changes"][&self.uri],
        )
    }

    fn offset(&self, position: &Value) -> usize {
        let offsets = self.text.char_indices().map(|(at, _)| at).chain([self.text.len()]);
        offsets.into_iter().find(|&at| self.position(at) == *position).unwrap()
    }

    pub fn words_in(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    pub fn edited(&self, edits: &Value) -> String {
        let mut text = self.text.clone();
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub fn uri(project: &Project, name: &str) -> String {
    let path = project.root.join(name).to_str().unwrap().replace('\\', "/").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// The text of `key` in each of `items`.
pub fn each<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<&'a str> {
    items.into_iter().map(|item| item[key].as_str().unwrap()).collect()
}
