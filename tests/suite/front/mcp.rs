//! The MCP server, spoken to over its standard streams.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

pub struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    sent: u64,
}

impl Client {
    fn without_handshake(project: &Project) -> Self {
        Self::started(project, "mcp --json")
    }

    pub fn started(project: &Project, words: &str) -> Self {
        Self::run_by(&mut project.command(words))
    }

    fn run_by(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server, sent: 0 }
    }

    fn of(project: &Project) -> Self {
        let mut client = Self::without_handshake(project);
        client.shake_hands();
        client
    }

    pub fn shake_hands(&mut self) {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
        assert_eq!(self.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        self.say(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
    }

    fn say(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.say(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}).to_string());
        self.sent
    }

    fn reply_to(&mut self, id: u64) -> Value {
        let mut replies =
            self.replies.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == id).expect("the server ended")
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.reply_to(id)
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
    }

    #[track_caller]
    fn refusal(&mut self, name: &str, arguments: Value) -> String {
        let result = self.call(name, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn the_tools_are_few_and_short_and_say_which_only_read() {
    let project = Project::new();
    let tools = Client::of(&project).ask("tools/list", json!({}))["result"]["tools"].take();
    assert!(tools.to_string().len() <= 6000);
    let reading = tools.as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        reading.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["check", "status", "digest", "show", "wait"]
    );
}

#[test]
fn a_reply_has_the_commands_text_and_json_and_an_open_family_is_no_error() {
    let project = Project::new();
    let mut client = Client::of(&project);
    client.call("spawn", json!({"id": "a", "brief": "Sort | count"}));
    let answer = client.call("check", json!({}));
    assert_eq!(answer["structuredContent"], project.run("check --json").exits(1).json());
    assert_eq!(
        (&answer["content"][0]["text"], &answer["isError"]),
        (&json!(project.run("check").out), &json!(false))
    );
    let resource = client.ask("resources/read", json!({"uri": "famfile://family"}));
    assert_eq!(resource["result"]["contents"][0]["text"], project.text());
}

#[test]
fn advice_names_tools_and_never_a_shell_command() {
    let project = Project::new();
    let mut client = Client::of(&project);
    let mut said = vec![client.refusal("status", json!({}))];
    client.call("batch", json!({"commands": "init"}));
    said.push(client.call("status", json!({})).to_string());
    client.call("batch", json!({"commands": "plan a A\nspawn b B"}));
    said.push(client.refusal("close", json!({"id": "nobody", "result": "ok"})));
    said.push(client.refusal("batch", json!({"commands": "lost a"})));
    said.push(client.call("status", json!({})).to_string());
    said.push(client.refusal("close", json!({"id": "a", "result": "ok"})));
    assert!(said.iter().all(|text| !text.contains("famfile ") && !text.contains("u001b")), "{said:#?}");
    assert!(said[5].ends_with("next for a: the `batch` tool with `start a`"), "{}", said[5]);
}

#[test]
fn without_its_thread_the_gate_cannot_tell_while_any_thread_is_open() {
    let project = Project::new();
    project.ok("spawn b B --thread s-1");
    let mut client = Client::of(&project);
    let mut verdict = |arguments| client.call("check", arguments)["structuredContent"]["verdict"].take();
    assert_eq!(verdict(json!({})), "unknown");
    project.write("subagents.md", family(&[closed("a")]));
    assert_eq!([verdict(json!({})), verdict(json!({"thread": "s-1"}))], ["unknown", "open"]);
    project.ok("close b ok --thread s-1");
    assert_eq!(verdict(json!({})), "closed");
}

#[test]
fn no_call_chooses_a_path() {
    let project = Project::new();
    let mut client = Client::of(&project);
    client.refusal("spawn", json!({"id": "a", "brief": "A", "thread": "../out"}));
    client.refusal("spawn", json!({"id": "a", "brief": "A", "file": "out.md"}));
    client.refusal("batch", json!({"commands": "spawn a A --file out.md"}));
    assert!(client.ask("resources/read", json!({"uri": "famfile://thread/../out"}))["error"].is_object());
    assert!(project.files().is_empty());
}

#[test]
fn calls_keep_their_order_and_a_wait_holds_up_none_and_ends_with_the_input() {
    let project = Project::new();
    let mut client = Client::of(&project);
    let mut begin = |name: &str, arguments: Value| {
        client.begin("tools/call", json!({"name": name, "arguments": arguments}))
    };
    begin("batch", json!({"commands": "spawn a A\nspawn b B"}));
    begin("close", json!({"id": "a", "result": "ok"}));
    let cancelled = begin("wait", json!({"timeout": "1h"}));
    let waiting = begin("wait", json!({"timeout": 3600}));
    assert_eq!(client.call("status", json!({}))["structuredContent"]["totals"]["closed"], 1);
    client.say(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": cancelled}})
            .to_string(),
    );
    project.ok("submit b ready");
    assert_eq!(client.reply_to(waiting)["result"]["structuredContent"]["results"][0]["result"], "ready");
    project.ok("revise b more");
    let last = client.begin("tools/call", json!({"name": "wait", "arguments": {"timeout": "1h"}}));
    drop(client.server.stdin.take());
    assert_eq!(client.reply_to(last)["result"]["structuredContent"]["timed_out"], true);
}

#[test]
fn bad_input_never_ends_the_server() {
    let project = Project::with(family(&[closed("a")]));
    let mut client = Client::without_handshake(&project);
    let bad: [&[u8]; 6] = [
        b"{",
        b"\xff\xfe",
        b"[]",
        b"null",
        br#"{"jsonrpc":"2.0","id":99,"result":{}}"#,
        br#"{"jsonrpc":"2.0","id":98,"method":"tools/call"}"#,
    ];
    for line in bad {
        client.say(line);
    }
    client.shake_hands();
    for line in bad {
        client.say(line);
    }
    client.refusal("wait", json!({"timeout": -1}));
    client.refusal("spawn", json!({"id": 7}));
    assert!(client.ask("tools/call", json!({"name": "fold"}))["error"].is_object());
    assert_eq!(client.call("check", json!({}))["structuredContent"]["verdict"], "closed");
}

#[test]
fn the_protocol_without_a_handshake_is_served_too() {
    let project = Project::with(family(&[open("a")]));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let reply =
        Client::without_handshake(&project).ask("tools/call", json!({"name": "check", "_meta": meta}));
    assert_eq!(reply["result"]["structuredContent"]["open"], json!(["a"]), "{reply}");
}

fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn a_reply_is_the_commands_text_alone_and_a_long_one_comes_in_parts() {
    let project = Project::with(family(&[open("a")]));
    let long = "é a line of the answer\n".repeat(5000);
    project.write("long.md", &long);
    project.ok("submit a Long --artifact long.md");
    let mut client = Client::started(&project, "mcp");
    client.shake_hands();
    let digest = client.call("digest", json!({}));
    assert_eq!(
        (text_of(&digest), &digest["structuredContent"]),
        (
            project
                .ok("digest")
                .out
                .replace("`famfile accept a`", "the `batch` tool with `accept a`")
                .as_str(),
            &Value::Null
        )
    );
    let mut whole = String::new();
    for part in 1..=5 {
        let reply = client.call("show", json!({"id": "a", "result": true, "part": part}));
        let (piece, note) = text_of(&reply).rsplit_once("\n[part ").unwrap();
        assert!(text_of(&reply).len() <= 32_000 && note.starts_with(&format!("{part} of 5")), "{note}");
        whole += piece;
    }
    assert_eq!(whole, project.ok("show a --result").out);
    assert!(client.refusal("show", json!({"id": "a", "result": true, "part": 6})).contains("1 to 5"));
    let plan: String = (0..400).map(|n| format!("plan t{n} '{n} {}'\n", "word ".repeat(30))).collect();
    let reply = client.call("batch", json!({"commands": plan + "start --ready"}));
    assert!(
        text_of(&reply).len() <= 32_000
            && text_of(&reply).contains("left out here")
            && text_of(&reply).contains("(401 open)")
    );
}

#[cfg(unix)]
#[test]
fn a_server_outside_the_clients_roots_uses_the_first_of_them() {
    let project = Project::with(family(&[open("real")]));
    for (is_inside, is_modern) in [(false, false), (true, false), (false, true)] {
        let stray = Project::with(family(&[open("stray")]));
        let roots = [&project.root].into_iter().chain(is_inside.then_some(&stray.root));
        let roots = json!({"roots": Vec::from_iter(roots.map(|root| json!({"uri": format!("file://{}", root.display())})))});
        let mut client = Client::started(&stray, "mcp");
        let mut call = json!({"name": "check", "arguments": {}});
        let id = if is_modern {
            call["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {"roots": {}}});
            assert_eq!(
                client.ask("tools/call", call.clone())["result"]["inputRequests"]["roots"]["method"],
                "roots/list"
            );
            call["inputResponses"] = json!({"roots": roots});
            client.begin("tools/call", call)
        } else {
            client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": {"name": "t", "version": "0"}}));
            client.say(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
            let id = client.begin("tools/call", call);
            let question: Value = serde_json::from_str(&client.replies.next().unwrap().unwrap()).unwrap();
            assert_eq!(question["method"], "roots/list");
            client.say(json!({"jsonrpc": "2.0", "id": question["id"], "result": roots}).to_string());
            id
        };
        let reply = client.reply_to(id);
        assert!(
            text_of(&reply["result"]).contains(if is_inside { "stray (running)" } else { "real (running)" }),
            "{reply}"
        );
    }
}

#[test]
fn half_an_emoji_gets_a_reply_and_a_word_for_nothing_names_no_thread() {
    let project = Project::new();
    let mut client = Client::of(&project);
    let params = r#"{"name": "spawn", "arguments": {"id": "a", "brief": "cut \ud83d", "thread": "null", "parent": "None"}}"#;
    client.say(format!(r#"{{"jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": {params}}}"#));
    client.reply_to(99);
    assert_eq!(project.show("a")["brief"], "cut");
    assert!(!project.root.join(".famfile").exists());
}

#[test]
fn an_artifact_is_found_from_the_clients_root() {
    for (folder, names_the_file) in [("../elsewhere", false), ("../elsewhere", true), ("src", false)] {
        let project = Project::with(family(&[open("a")]));
        project.write("notes.md", "the client's");
        project.write(&format!("{folder}/notes.md"), "the server's");
        let mut server = project.command("mcp");
        server.current_dir(project.root.join(folder));
        if names_the_file {
            server.arg("--file").arg(project.file());
        }
        let call = json!({
            "name": "batch",
            "arguments": {"commands": "close a fine --artifact notes.md"},
            "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {"roots": {}}},
            "inputResponses": {"roots": {"roots": [{"uri": format!("file://{}", project.root.display())}]}},
        });
        Client::run_by(&mut server).ask("tools/call", call);
        assert_eq!(project.ok("show a --result --json").json()["artifact_contents"], "the client's");
    }
}
