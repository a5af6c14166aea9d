//! How soon a running MCP server answers a call, against the command that does the same.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::families;
use crate::work::{FAMFILE, Work, median, medians, ratio};

const ROUNDS: usize = 51;

pub fn calls() {
    let plan = families::plan(100);
    let calls = [
        ("check", json!({})),
        ("status", json!({})),
        ("digest", json!({})),
        ("show task-10", json!({"id": "task-10"})),
        ("wait --timeout 0 --results", json!({"timeout": 0})),
        ("spawn task-new Work", json!({"id": "task-new", "brief": "Work"})),
        ("close task-10 Ported", json!({"id": "task-10", "result": "Ported"})),
        ("batch", json!({"commands": plan})),
    ];
    for rows in [50, 5000] {
        let text = families::wide(rows, &|_| false);
        let files = [("subagents.md", text.as_str()), ("subagents.history.jsonl", ""), ("stdin", &plan)];
        for (words, arguments) in &calls {
            let tool = words.split(' ').next().unwrap();
            let command = Work::new(FAMFILE, words, &files);
            let [command_ms] = medians([&command], ROUNDS);
            let call_ms = time_calls(&command, tool, arguments);
            let name = format!("The MCP tool `{tool}`, {rows} rows, against the command");
            ratio(&name, call_ms, command_ms, "ms", 1.2);
        }
    }
}

/// The median milliseconds from sending a call to having its reply. The files of `work` are put back before each.
fn time_calls(work: &Work, tool: &str, arguments: &Value) -> f64 {
    let mut server = work.famfile("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let request = |id: usize, method: &str, params: Value| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    };
    let client = json!({"name": "bench", "version": "0"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    input.write_all(request(0, "initialize", hello).as_bytes()).unwrap();
    replies.next().unwrap().unwrap();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();

    let mut times = Vec::new();
    for id in 1..=ROUNDS {
        work.reset();
        let call = request(id, "tools/call", json!({"name": tool, "arguments": arguments}));
        let began = Instant::now();
        input.write_all(call.as_bytes()).unwrap();
        let reply = replies.next().unwrap().unwrap();
        times.push(began.elapsed().as_secs_f64() * 1e3);
        let reply: Value = serde_json::from_str(&reply).unwrap();
        assert!(reply["result"].is_object() && reply["result"]["isError"] != true, "{reply}");
    }
    drop(input);
    server.wait().unwrap();
    median(times)
}
