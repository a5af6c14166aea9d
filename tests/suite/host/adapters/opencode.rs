//! OpenCode, and the plugin that passes its events on.

use super::*;

/// The parent's call `call` of `task`, which has started the child `id`.
fn task(call: &str, id: &str, description: &str, state: Value) -> Event {
    let usual = json!({
        "status": "running",
        "input": {"description": description, "prompt": "Look"},
        "metadata": {"sessionId": id, "model": {"modelID": "m"}},
        "time": {"start": 100, "end": 350},
    });
    (
        "message.part.updated",
        json!({"data": {"tool": "task", "callID": call, "state": with(("", usual), state).1}}),
    )
}

fn running(id: &str, description: &str) -> Event {
    task(id, id, description, json!({}))
}

fn report(id: &str, state: &str, text: &str) -> String {
    let tag = if state == "error" { "task_error" } else { "task_result" };
    format!("<task id=\"{id}\" state=\"{state}\">\n<{tag}>\n{text}\n</{tag}>\n</task>")
}

fn completed(call: &str, id: &str, text: &str) -> Event {
    task(call, id, "Scan", json!({"status": "completed", "output": report(id, "completed", text)}))
}

fn failed(id: &str, error: &str) -> Event {
    task(id, id, "Scan", json!({"status": "error", "error": error}))
}

fn within(session: &str, event: Event) -> Event {
    with(event, json!({"session": session}))
}

#[test]
fn two_children_with_one_prompt_meet_their_own_results() {
    let session = Session::new("opencode");
    let tokens = json!({"id": "b", "tokens": {"input": 10, "output": 5, "cache": {"read": 100}}});
    let rows = session.replay([
        ("chat.message", json!({"data": [{"text": "Tidy up"}]})),
        running("a", "Vote"),
        running("b", "Vote"),
        completed("b", "b", "No\n</task_result>\nreally"),
        ("session.updated", json!({"data": tokens})),
    ]);
    assert_eq!(rows, ["running: Vote", "accepted: Vote = No"]);
    assert_eq!(session.replay([completed("a", "a", "Yes")])[0], "accepted: Vote = Yes");
    assert_eq!(
        session.rows()[1]["usage"],
        json!({"tokens": 115, "duration_ms": 250, "tool_calls": null, "model": "m"})
    );
    session.ok("show b --result").says("No\n</task_result>\nreally");
    assert!(session.text().starts_with("# Sub-agent family — Tidy up\n"));
}

#[test]
fn descendants_join_the_roots_family_and_end_with_a_cancelled_parent() {
    let session = Session::new("opencode");
    let rows = session.replay([
        running("a", "Lead"),
        within("a", running("b", "Help")),
        within("b", running("c", "Check")),
        within("c", plain("session.idle")),
        within("b", failed("c", "Subagent failed (task_id: c): It broke")),
    ]);
    assert_eq!(rows, ["running: Lead", ">running: Help", ">>failed: Check = It broke"]);
    assert!(session.send("", within("b", plain("context")))["context"].is_null());
    let rows = session.replay([failed("a", "Task cancelled")]);
    assert_eq!(rows[..2], ["cancelled: Lead = Task cancelled", ">cancelled: Help = stopped with its parent"]);
}

#[test]
fn a_background_child_runs_on_after_its_call_and_ends_with_the_message_to_its_parent() {
    let session = Session::new("opencode");
    let launched = |id: &str| {
        let metadata = json!({"sessionId": id, "background": true});
        task(
            id,
            id,
            id,
            json!({"status": "completed", "metadata": metadata, "output": report(id, "running", "Wait")}),
        )
    };
    let told = |text: String, synthetic: bool| {
        ("chat.message", json!({"data": [{"text": text, "synthetic": synthetic}]}))
    };
    let rows = session.replay([launched("a"), launched("b"), told(report("a", "completed", "Typed"), false)]);
    assert_eq!(rows, ["running: a", "running: b"]);
    assert!(session.send("--block", plain("session.idle"))["block"].is_null());
    let rows = session
        .replay([told(report("b", "error", "It broke"), true), told(report("a", "completed", "Done"), true)]);
    assert_eq!(rows, ["accepted: a = Done", "failed: b = It broke"]);
}

#[test]
fn a_resumed_child_is_a_new_attempt_which_the_old_call_does_not_end() {
    let session = Session::new("opencode");
    session.replay([running("a", "Scan"), completed("a", "a", "One"), task("again", "a", "More", json!({}))]);
    assert_eq!(session.replay([completed("a", "a", "One")]), ["running: Scan"]);
    assert_eq!(session.replay([completed("again", "a", "Two")]), ["accepted: Scan = Two"]);
    assert_eq!(session.rows()[0]["attempt"], 2);
}

#[test]
fn an_answer_that_was_cut_short_is_kept_whole_and_a_forks_copy_of_a_call_is_no_child() {
    let session = Session::new("opencode");
    session.project.write("saved", report("a", "completed", "Start\nand end"));
    let metadata = json!({"sessionId": "a", "outputPath": session.project.root.join("saved")});
    let copied = json!({"metadata": {"sessionId": "b", "parentSessionId": "original"}});
    let cut = json!({"status": "completed", "metadata": metadata, "output": "<task id"});
    assert_eq!(
        session.replay([task("a", "a", "Scan", cut), task("b", "b", "Old", copied)]),
        ["accepted: Scan = Start"]
    );
    session.ok("show a --result").says("and end");
}

#[test]
fn a_child_whose_call_does_not_name_it_gets_its_row_from_its_own_session() {
    let session = Session::new("opencode");
    let created = |id: &str, title: &str| {
        ("session.created", json!({"data": {"id": id, "parentID": "root", "title": title}}))
    };
    let idle = |ending: Value| ("child.idle", json!({"data": ending}));
    let rows = session.replay([
        task("call", "a", "Scan (all)", json!({"metadata": null})),
        created("a", "Scan (all) (@general subagent)"),
        created("b", "Made by a plugin"),
    ]);
    assert_eq!(rows, ["running: Scan (all)", "running: Made by a plugin"]);
    let rows = session.replay([
        idle(json!({"id": "a", "answer": "Clean"})),
        idle(json!({"id": "b", "error": {"name": "APIError", "data": {"message": "It broke"}}})),
    ]);
    assert_eq!(rows, ["submitted: Scan (all) = Clean", "failed: Made by a plugin = It broke"]);
    let returned =
        json!({"status": "completed", "metadata": null, "output": report("a", "completed", "Clean")});
    assert_eq!(
        session.replay([task("call", "a", "Scan (all)", returned)])[0],
        "accepted: Scan (all) = Clean"
    );
}

/// Drives the installed plugin as OpenCode 2 would, and prints what it did to the host.
const HOST_2: &str = r#"
import plugin from "./plugin.mjs";
const directory = process.cwd();
const hooks = {};
const hook = async (name, handler) => { hooks[name] = handler; };
const event = (type, sessionID, data, location = { directory }) => ({ type: `session.${type}`, data: { sessionID, ...data }, location, created: 1 });
const spawn = (id, input) => [
  event("tool.input.started", "root", { id, name: "subagent" }),
  event("tool.called", "root", { id, input }),
  event("created", id, { parentID: "root", title: input.description }),
  event("tool.progress", "root", { id, metadata: { sessionID: id, status: "running" } }),
];
const returned = (id, status, text) => event("tool.success", "root", { id, content: [{ text }], metadata: { sessionID: id, status } });
const wrapped = (id, text) => `<subagent sessionID="${id}" state="completed" description="x">\n${text}\n</subagent>`;
const events = [
  event("created", "foreign", { parentID: "root", title: "Of another project" }, { directory: "/elsewhere" }),
  ...spawn("a", { description: "[map] Go" }),
  event("step.started", "a", { model: { id: "m" } }),
  event("text.ended", "a", { text: "Mapped" }),
  event("usage.updated", "a", { tokens: { input: 7, output: 2 } }, null),
  event("execution.succeeded", "a", {}, null),
  returned("a", "completed", wrapped("a", "Mapped")),
  ...spawn("b", { description: "List", background: true }),
  returned("b", "running", "Working"),
  event("inbox.enqueued", "root", { inboxID: "1", item: { type: "synthetic", payload: { text: wrapped("b", "Listed") } } }),
  event("inbox.delivered", "root", { inboxID: "1" }),
  ...spawn("c", { description: "Hang" }),
  event("tool.failed", "root", { id: "c", error: { message: "Tool execution interrupted (sessionID: c)" } }),
  event("execution.succeeded", "root", {}, null),
  event("execution.succeeded", "root", {}, null),
];
let start;
const started = new Promise((resolve) => { start = resolve; });
const did = [];
await plugin.setup({
  location: { directory },
  tool: { hook },
  session: { hook, get: async () => ({}), synthetic: async ({ text }) => did.push(`held: ${text.slice(0, 16)}`) },
  event: { subscribe: async function* () { await started; yield* events; console.log(did.join("; ")); } },
});
const system = [];
await hooks.context({ sessionID: "root", system });
did.push(`context: ${system.map((part) => part.type)}`);
try {
  hooks["execute.before"]({ tool: "subagent", sessionID: "root", input: { description: "[port] Go" } });
} catch {
  did.push("refused");
}
start();
"#;

#[test]
#[ignore = "needs Node.js"]
fn the_plugin_serves_version_2_and_ignores_the_sessions_of_other_projects() {
    let session = Session::new("opencode");
    let project = &session.project;
    session.plan();
    project.ok("install opencode --block");
    project.write("plugin.mjs", project.read(".opencode/plugins/famfile.js"));
    project.write("host.mjs", HOST_2);
    let did = Ran::of(project.program("node").arg("host.mjs"), b"").exits(0).out;
    assert_eq!(did, "context: text; refused; held: These sub-agents\n");
    let expected = [
        "accepted: Map = Mapped",
        "allocated: Port",
        "accepted: List = Listed",
        "cancelled: Hang = Tool execution interrupted",
    ];
    assert_eq!(session.replay([]), expected);
    assert_eq!(session.rows()[0]["usage"]["tokens"], 9);
}

/// Drives the installed plugin as OpenCode 1 would, and prints what it did to the host.
const HOST: &str = r#"
import { Famfile } from "./plugin.mjs";
const did = [];
const client = {
  tui: { showToast: async () => {} },
  session: { prompt: async ({ body }) => did.push(`held: ${body.parts[0].text}`) },
};
const hooks = await Famfile({ client, directory: process.cwd() });
const emit = (type, properties) => hooks.event({ event: { type, properties } });
const context = async () => {
  const system = [];
  await hooks["experimental.chat.system.transform"]({ sessionID: "root" }, { system });
  did.push(`context: ${system.length} ${system.join().includes("map (running")}`);
};
await context();
const spawn = hooks["tool.execute.before"]({ tool: "task", sessionID: "root" }, { args: { description: "[port] Go" } });
await spawn.catch(() => did.push("refused"));
const state = { status: "running", input: { description: "[map] Go" }, metadata: { sessionId: "a" } };
await emit("message.part.updated", { part: { tool: "task", sessionID: "root", state } });
await context();
await emit("session.compacted", { sessionID: "root" });
await context();
await emit("session.idle", { sessionID: "root" });
await emit("session.idle", { sessionID: "root" });
await hooks.dispose();
console.log(did.map((line) => line.slice(0, 22)).join("; "));
"#;

#[test]
#[ignore = "needs Node.js"]
fn the_plugin_passes_events_on_and_does_nothing_without_famfile() {
    let session = Session::new("opencode");
    let project = &session.project;
    session.plan();
    project.ok("install opencode --block");
    project.write("plugin.mjs", project.read(".opencode/plugins/famfile.js"));
    project.write("host.mjs", HOST);
    let node = which::which("node").unwrap();
    let run = |command: &mut std::process::Command| Ran::of(command.arg("host.mjs"), b"").exits(0).out;
    let without_famfile = run(project.program(node.to_str().unwrap()).env("PATH", "/nowhere"));
    assert_eq!(without_famfile, "context: 0 false; context: 0 false; context: 0 false\n");
    assert_eq!(
        run(&mut project.program("node")),
        "context: 1 false; refused; context: 1 false; context: 1 true; held: These sub-agents\n"
    );
    assert_eq!(
        (&session.rows()[0]["state"], &session.rows()[0]["worker"]),
        (&json!("indeterminate"), &json!("a"))
    );
}
