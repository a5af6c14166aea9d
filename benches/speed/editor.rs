//! How soon the language server's diagnostics follow an edit.

use std::io::{BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::families;
use crate::work::{FAMFILE, Work, median, medians, ratio};

pub fn diagnostics() {
    for rows in [50, 5000] {
        let text = families::wide(rows, &|_| false);
        let lint = Work::new(FAMFILE, "lint", &[("subagents.md", &text)]);
        let [lint_ms] = medians([&lint], ROUNDS);
        ratio(
            &format!("Diagnostics after an edit, {rows} rows, against `lint`"),
            after_an_edit(&lint, &text),
            lint_ms,
            "ms",
            2.0,
        );
    }
}

const ROUNDS: usize = 101;

/// The median milliseconds from sending a whole new text to having its diagnostics.
fn after_an_edit(work: &Work, text: &str) -> f64 {
    let mut server = work.famfile("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let uri = format!("file://{}", work.folder.path().join("subagents.md").display());
    let notification =
        |method: &str, params: Value| Message::from(Notification::new(method.to_owned(), params));
    let mut send = |messages: Vec<Message>| {
        let mut bytes = Vec::new();
        for message in messages {
            message.write(&mut bytes).unwrap();
        }
        let began = Instant::now();
        input.write_all(&bytes).unwrap();
        while !matches!(Message::read(&mut output).unwrap().unwrap(), Message::Notification(heard) if heard.method.ends_with("publishDiagnostics"))
        {
        }
        began.elapsed().as_secs_f64() * 1e3
    };
    send(vec![
        Request::new(1.into(), "initialize".to_owned(), json!({"capabilities": {}})).into(),
        notification("initialized", json!({})),
        notification(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "markdown", "version": 0, "text": text}}),
        ),
    ]);
    let edit = |version: usize| {
        let changes = json!([{"text": text.replacen("| open |", &format!("| opn{version} |"), 1)}]);
        vec![notification(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}),
        )]
    };
    let times: Vec<f64> = (1..=ROUNDS).map(|version| send(edit(version))).collect();
    drop(input);
    server.wait().unwrap();
    median(times)
}
