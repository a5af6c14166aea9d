//! The server's life: it outlives any message, and ends with its client.

use serde_json::json;

use super::client::Editor;
use crate::support::*;

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    editor.request("initialize", json!({"capabilities": {"general": 7}}));
    editor.open(&family(&[open("a")]));
    for (body, code) in [
        (&b"{\"id\": "[..], -32700),
        (b"\xff", -32700),
        (b"", -32700),
        (b"[1]", -32600),
        (br#"{"id": 1.5, "method": "x"}"#, -32600),
    ] {
        editor.frame(body);
        assert_eq!(editor.hear(|message| message.get("error").is_some())["error"]["code"], code);
    }
    for stray in [
        "no header\r\n\r\n",
        "Content-Length: many\r\n\r\n",
        "Content-Length: 99999999999999\r\n\r\n",
        "Content-Length: 1\r\n\r\n{}",
    ] {
        editor.send(stray.as_bytes());
    }
    editor.notify("textDocument/didChange", json!({"textDocument": null}));
    assert_eq!(editor.request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(
        editor.request("textDocument/hover", json!({"textDocument": {"uri": editor.uri}}))["error"]["code"],
        -32602
    );
    assert!(editor.ask_at("hover", "| ^a").to_string().contains("running"));
}

#[test]
fn no_request_fails_anywhere_in_a_half_typed_text() {
    let text = "\u{feff}# Sub-agent family\r\n| id | status | after | parent |\n|-|\n| 字 | op😀 | a,`b, |\n|\n| a | open |  \nb | open | , \n\
                <!-- c -->| d | x\n\n## Children of  \n  ## Children of 字 (é): x #\n- [ ] e: 字";
    let project = Project::new();
    let mut editor = Editor::on(&project, text);
    for (offset, _) in text.char_indices() {
        let position = editor.position(offset);
        for method in ["completion", "hover", "definition"] {
            editor.ask(method, json!({"position": position}));
        }
        editor.ask(
            "codeAction",
            json!({"range": {"start": position, "end": position}, "context": {"diagnostics": []}}),
        );
    }
    for (length, _) in text.char_indices() {
        editor.change(&text[..length]);
        editor.ask("completion", json!({"position": editor.position(length)}));
    }
}

#[test]
fn exit_is_a_success_only_after_shutdown() {
    let project = Project::new();
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::with(&project, json!({}));
        if shuts_down {
            assert_eq!(editor.request("shutdown", json!(null)).get("result"), Some(&json!(null)));
        }
        editor.notify("exit", json!(null));
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn it_exits_when_its_input_ends() {
    let project = Project::new();
    let mut editor = Editor::on(&project, &family(&[]));
    editor.send(b"Content-Length: 50\r\n\r\n{");
    drop(editor.server.stdin.take());
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
#[cfg(target_os = "linux")]
fn it_exits_when_its_clients_process_ends() {
    let project = Project::new();
    let mut client = project.program("sleep").arg("60").spawn().unwrap();
    let mut editor = Editor::start(&project);
    editor.request("initialize", json!({"processId": client.id(), "capabilities": {}}));
    let still_open = editor.server.stdin.take();
    client.kill().unwrap();
    client.wait().unwrap();
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    drop(still_open);
}

#[test]
fn a_client_that_takes_no_literal_actions_is_sent_none() {
    let project = Project::new();
    let mut editor = Editor::with(&project, json!({}));
    editor.open(&family(&[row("a", "done", "ok")]));
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 20, "character": 0}});
    let params = json!({"textDocument": {"uri": editor.uri}, "range": range, "context": {"diagnostics": []}});
    assert_eq!(editor.request("textDocument/codeAction", params)["result"], json!([]));
}
