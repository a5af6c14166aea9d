//! `import` from OpenCode's database, in the tables of both of its versions.

use rusqlite::{Connection, params};

use super::*;

const DATABASE: &str = "home/.local/share/opencode/opencode.db";

/// 2026-03-10T07:00:00Z, which is long enough before the tests' clock for a silent child to count as lost.
const START: i64 = 1_773_126_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

/// How a reply ends its session's turn.
enum Turn<'a> {
    GoesOn,
    Ends,
    Fails(&'a str),
    IsStopped,
}

/// Writes conversations as one version of OpenCode does. Its connection stays open, like that of a running host.
struct Writer<'a> {
    project: &'a Project,
    version: Version,
    connection: Connection,
    /// The time of the latest write, in milliseconds. Each write is a second after the one before.
    clock: i64,
}

impl<'a> Writer<'a> {
    fn new(project: &'a Project, version: Version) -> Self {
        let path = project.root.join(DATABASE);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let connection = Connection::open(path).unwrap();
        let session = "id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated";
        let tables = match version {
            Version::One => format!(
                "CREATE TABLE session ({session}); CREATE TABLE message (id, session_id, time_created, data);
                 CREATE TABLE part (id, message_id, data)"
            ),
            Version::Two => format!(
                "CREATE TABLE session_v2 ({session}); CREATE TABLE session_message (session_id, type, seq, data)"
            ),
        };
        connection.execute_batch(&format!("PRAGMA journal_mode = WAL; {tables}")).unwrap();
        Self { project, version, connection, clock: START }
    }

    fn pick<T>(&self, in_version_1: T, in_version_2: T) -> T {
        if self.version == Version::One { in_version_1 } else { in_version_2 }
    }

    fn tick(&mut self) -> i64 {
        self.clock += 1000;
        self.clock
    }

    /// Adds the session `id` and its first prompt, which is its `title`.
    fn session(&mut self, id: &str, parent: Option<&str>, title: &str) {
        let suffix = if parent.is_some() { self.pick(" (@general subagent)", "") } else { "" };
        let sql =
            format!("INSERT INTO {} VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)", self.pick("session", "session_v2"));
        let created = self.tick();
        let folder = self.project.root.to_str();
        let row =
            params![id, parent, folder, format!("{title}{suffix}"), self.pick("1.19.5", "2.2.5"), created];
        self.connection.execute(&sql, row).unwrap();
        self.receive(id, title, false);
    }

    fn message(&mut self, session: &str, kind: &str, mut data: Value, parts: Vec<Value>) {
        let now = self.tick();
        data["time"] = json!({"created": now, "completed": now});
        let run = |sql: &str, row: &[&dyn rusqlite::ToSql]| self.connection.execute(sql, row).unwrap();
        if self.version == Version::Two {
            data["content"] = parts.into();
            run(
                "INSERT INTO session_message VALUES (?1, ?2, ?3, ?4)",
                params![session, kind, now, data.to_string()],
            );
            return;
        }
        data["role"] = kind.into();
        let id = format!("{session} {now}");
        run("INSERT INTO message VALUES (?1, ?2, ?3, ?4)", params![id, session, now, data.to_string()]);
        for (number, part) in (0..).zip(parts) {
            run("INSERT INTO part VALUES (?1, ?2, ?3)", params![number, id, part.to_string()]);
        }
    }

    fn receive(&mut self, session: &str, text: &str, is_synthetic: bool) {
        let kind = if is_synthetic { self.pick("user", "synthetic") } else { "user" };
        let part = json!({"type": "text", "text": text, "synthetic": is_synthetic});
        self.message(session, kind, json!({"text": text}), vec![part]);
    }

    /// Adds a reply that costs 115 tokens.
    fn reply(&mut self, session: &str, part: Value, turn: Turn<'_>) {
        let (finish, error, outcome) = match turn {
            Turn::GoesOn => ("tool-calls", Value::Null, None),
            Turn::Ends => ("stop", Value::Null, Some("succeeded")),
            Turn::Fails(why) => (
                "error",
                self.pick(json!({"name": "APIError", "data": {"message": why}}), json!({"message": why})),
                Some("failed"),
            ),
            Turn::IsStopped => ("error", json!({"name": "MessageAbortedError"}), Some("interrupted")),
        };
        let tokens = json!({"input": 10, "output": 3, "reasoning": 2, "cache": {"read": 100, "write": 0}});
        self.message(
            session,
            "assistant",
            json!({"finish": finish, "error": error, "tokens": tokens}),
            vec![part],
        );
        if self.version == Version::Two && outcome.is_some() {
            self.message(session, "idle", json!({"outcome": outcome, "error": error}), Vec::new());
        }
    }

    fn say(&mut self, session: &str, text: &str, turn: Turn<'_>) {
        self.reply(session, json!({"type": "text", "text": text}), turn);
    }

    /// Adds a call of `tool` that began at `began` and has `state` now.
    fn call(&mut self, session: &str, tool: &str, began: i64, mut state: Value) {
        let ended = self.tick();
        let id = format!("call{ended}");
        let part = if self.version == Version::One {
            state["time"] = json!({"start": began, "end": ended});
            json!({"type": "tool", "tool": tool, "callID": id, "state": state})
        } else {
            state["content"] = json!([{"type": "text", "text": state["output"].take()}]);
            state["error"] = json!({"message": state["error"].take()});
            json!({"type": "tool", "name": tool, "id": id, "state": state, "time": {"created": began, "completed": ended}})
        };
        self.reply(session, part, Turn::GoesOn);
    }

    /// Adds a call by which `parent` asks for `brief`. The child does its `work`, which gives the call's last state.
    fn spawn(&mut self, parent: &str, brief: &str, work: impl FnOnce(&mut Self) -> Value) {
        let began = self.tick();
        let mut state = work(self);
        state["input"] = json!({"description": brief, "prompt": brief});
        self.call(parent, self.pick("task", "subagent"), began, state);
    }

    fn wrapped(&self, id: &str, text: &str) -> String {
        self.pick(
            format!("<task id=\"{id}\" state=\"completed\">\n<task_result>\n{text}\n</task_result>\n</task>"),
            format!("<subagent sessionID=\"{id}\" state=\"completed\">\n{text}\n</subagent>"),
        )
    }

    /// The state of a call whose child `id` has answered `text`.
    fn returned(&self, id: &str, text: &str) -> Value {
        json!({"status": "completed", "output": self.wrapped(id, text), "metadata": {self.pick("sessionId", "sessionID"): id}})
    }

    /// Adds the child `id` of `parent`, which answers `text` at once.
    fn quick_child(&mut self, parent: &str, id: &str, text: &str) {
        self.spawn(parent, id, |writer| {
            writer.session(id, Some(parent), id);
            writer.say(id, text, Turn::Ends);
            writer.returned(id, text)
        });
    }

    /// Adds a background child `id` of the root, which answers after its call has returned.
    fn background_child(&mut self, id: &str) {
        self.spawn("root", id, |writer| {
            writer.session(id, Some("root"), id);
            let metadata = writer.pick(
                json!({"sessionId": id, "background": true}),
                json!({"sessionID": id, "status": "running"}),
            );
            json!({"status": "completed", "output": "Working in the background", "metadata": metadata})
        });
        self.say(id, "Listed", Turn::Ends);
    }
}

/// The rows of the conversation `root`, as `parent/id state #attempt = result`.
fn rows(project: &Project) -> Vec<String> {
    let listed = project.ok("list --all --json --thread root").json();
    let line = |row: &Value| {
        let text = |key: &str| row[key].as_str().unwrap_or_default();
        format!(
            "{}/{} {} #{} = {}",
            text("parent"),
            text("id"),
            text("state"),
            row["attempt"],
            text("result")
        )
    };
    listed["rows"].as_array().unwrap().iter().map(line).collect()
}

/// Runs `test` for each version, in a new project that has the conversation `root`.
fn in_both_versions(test: impl Fn(&Project, &mut Writer<'_>)) {
    for version in [Version::One, Version::Two] {
        let project = Project::new();
        let mut writer = Writer::new(&project, version);
        writer.session("root", None, "Tidy up");
        test(&project, &mut writer);
    }
}

#[test]
fn each_way_of_ending_gives_the_same_row_in_both_versions() {
    in_both_versions(|project, writer| {
        writer.spawn("root", "lead", |writer| {
            writer.session("lead", Some("root"), "lead");
            writer.quick_child("lead", "helper", "Checked");
            writer.say("lead", "Led", Turn::Ends);
            writer.returned("lead", "Led")
        });
        writer.spawn("root", "More", |writer| {
            writer.receive("lead", "More", false);
            writer.say("lead", "Led again", Turn::Ends);
            writer.returned("lead", "Led again")
        });
        writer.spawn("root", "broken", |writer| {
            writer.session("broken", Some("root"), "broken");
            writer.say("broken", "Trying", Turn::Fails("Rate limit"));
            writer.returned("broken", "Trying")
        });
        writer.spawn("root", "stopped", |writer| {
            writer.session("stopped", Some("root"), "stopped");
            writer.say("stopped", "", Turn::IsStopped);
            json!({"status": "error", "error": "Tool execution aborted"})
        });
        writer.spawn("root", "refused", |_| json!({"status": "error", "error": "Unknown agent: nobody"}));
        writer.quick_child("root", "silent", "");
        writer.background_child("heard");
        writer.receive("root", &writer.wrapped("heard", "Listed"), true);
        writer.background_child("unheard");
        writer.session("uncalled", Some("root"), "uncalled");
        writer.say("uncalled", "By a plugin", Turn::Ends);
        writer.spawn("root", "cut-off", |writer| {
            writer.session("cut-off", Some("root"), "cut-off");
            json!({"status": "running", "metadata": null})
        });
        project.ok("import opencode");
        let expected = [
            "/lead accepted #2 = Led again",
            "lead/helper accepted #1 = Checked",
            "/broken failed #1 = Rate limit",
            "/stopped cancelled #1 = Tool execution aborted",
            "/silent partial #1 = it ended without an answer",
            "/heard accepted #1 = Listed",
            "/unheard submitted #1 = Listed",
            "/uncalled submitted #1 = By a plugin",
            "/cut-off indeterminate #1 = its transcript has no ending",
        ];
        assert_eq!(rows(project), expected);

        // Only the write-ahead log changes here, since the host still has the database open.
        writer.receive("root", &writer.wrapped("unheard", "Listed"), true);
        project.ok("import").says("added 0 rows and updated 1");
        project.ok("import").says("nothing is new");
    });
}

#[test]
fn a_receipt_has_the_childs_files_commands_and_tokens() {
    in_both_versions(|project, writer| {
        writer.spawn("root", "Port", |writer| {
            writer.session("a", Some("root"), "Port");
            let input = json!({writer.pick("filePath", "path"): project.root.join("src/a.rs")});
            writer.call("a", "edit", writer.clock, json!({"status": "completed", "input": input}));
            let failed =
                json!({"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}});
            writer.call("a", writer.pick("bash", "shell"), writer.clock, failed);
            writer.say("a", "Ported", Turn::Ends);
            writer.returned("a", "Ported")
        });
        project.ok("import opencode");
        let expected = json!({
            "files": ["src/a.rs"], "flags": ["last-command-failed"], "commands": [{"text": "make", "failed": true}],
            "tool_calls": 2, "failed_calls": 1, "tokens": {"input": 30, "output": 15, "cache_read": 300, "cache_write": 0},
        });
        assert_eq!(project.ok("show a --json --thread root").json()["receipt"], expected);
    });
}

#[test]
fn a_fork_does_not_get_the_children_whose_calls_it_copied() {
    in_both_versions(|project, writer| {
        let created = writer.clock;
        writer.clock -= 60_000;
        writer.spawn("root", "copied", |writer| writer.returned("copied", "Of the source"));
        writer.clock = created;
        writer.quick_child("root", "own", "Done");
        project.ok("import opencode");
        assert_eq!(rows(project), ["/own accepted #1 = Done"]);
    });
}

#[test]
fn a_conversation_in_both_versions_tables_is_read_from_the_one_that_went_on() {
    for (goes_on, later_child) in [(Version::One, "in-one"), (Version::Two, "in-two")] {
        let project = Project::new();
        for version in [Version::One, Version::Two] {
            let mut writer = Writer::new(&project, version);
            writer.session("root", None, "Tidy up");
            writer.quick_child("root", "first", "Done");
            if version == goes_on {
                writer.quick_child("root", later_child, "Done");
            }
        }
        project.ok("import opencode").says("1 conversation");
        assert_eq!(
            rows(&project),
            ["/first accepted #1 = Done".to_owned(), format!("/{later_child} accepted #1 = Done")]
        );
    }
}

#[test]
fn the_messages_of_other_projects_and_of_old_conversations_are_not_read() {
    let project = Project::new();
    let elsewhere = Project::new();
    let mut writer = Writer::new(&project, Version::Two);
    writer.session("root", None, "Tidy up");
    writer.message("root", "handoff", json!({"subagent": "a"}), Vec::new());
    writer.quick_child("root", "a", "Done");
    project.ok("import opencode --since 1h").says("no past conversation");
    let mut import_elsewhere = elsewhere.command("import opencode");
    import_elsewhere.env("OPENCODE_DB", project.root.join(DATABASE));
    Ran::of(&mut import_elsewhere, b"").exits(0).says("no past conversation");
    project.run("import opencode").exits(2).says("does not understand 1 line");
    assert_eq!(rows(&project), ["/a accepted #1 = Done"]);
}

#[test]
fn a_database_that_cannot_be_read_is_named_and_left_as_it_is() {
    for (change, difference) in [
        ("ALTER TABLE session_v2 RENAME TO thread", "it has no table session or session_v2"),
        ("CREATE TABLE session_v3 (id)", "it has the table session_v3"),
        ("ALTER TABLE session_v2 RENAME parent_id TO owner", "no such column: parent_id"),
        ("DROP TABLE session_message", "no such table: session_message"),
    ] {
        let project = Project::new();
        let mut writer = Writer::new(&project, Version::Two);
        writer.session("root", None, "Tidy up");
        writer.quick_child("root", "a", "Done");
        writer.connection.execute_batch(change).unwrap();
        drop(writer);
        let before = std::fs::read(project.root.join(DATABASE)).unwrap();
        project.run("import").exits(2).says("opencode.db").says("does not know the schema").says(difference);
        assert!(std::fs::read(project.root.join(DATABASE)).unwrap() == before);
    }
    let project = Project::new();
    project.write(DATABASE, "Some other file, which is long enough to have had a header.");
    project.run("import").exits(2).says("opencode.db").says("not a database");
}
