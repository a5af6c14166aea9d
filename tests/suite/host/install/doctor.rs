//! `doctor`.

use super::*;

/// Runs the command that `doctor` gives for its first problem.
fn follow_advice(project: &Project) {
    let said = project.run("doctor").exits(1).out;
    project.ok(said.split_once("run `famfile ").unwrap().1.split_once('`').unwrap().0);
}

#[test]
fn it_fails_until_a_host_is_set_up_and_then_tells_of_the_last_event() {
    let project = Project::new();
    project.run("doctor").exits(1).says("no host is set up").says("famfile install");
    project.ok("install claude");
    project.ok("doctor").says("no event is on record");
    let start = json!({"hook_event_name": "SubagentStart", "session_id": "s1", "agent_id": "a"});
    Ran::of(&mut project.command("hook claude"), start.to_string().as_bytes());
    assert!(project.ok("doctor --json").json()["hosts"][0]["last_event_seconds"].is_u64());
    Ran::of(project.command("doctor").env("PATH", "/nowhere"), b"").exits(1).says("not on the PATH");
}

#[test]
fn old_hooks_are_mended_by_the_command_that_it_gives_and_a_users_timeout_is_no_fault() {
    let project = Project::new();
    project.ok("install claude --project --block");
    let current = project.read(".claude/settings.json");
    project.write(
        ".claude/settings.json",
        current.replace(": 10", ": 30").replace("\"famfile", "\"/opt/famfile"),
    );
    project.ok("doctor");
    project.write(".claude/settings.json", current.replace("|Skill|Workflow", ""));
    follow_advice(&project);
    assert_eq!(project.read(".claude/settings.json"), current);
}

#[test]
fn it_knows_where_claude_code_does_not_run_hooks_and_that_the_plugin_brings_them() {
    let project = Project::new();
    project.write(".claude/settings.json", r#"{"enabledPlugins": {"famfile@famfile": true}}"#);
    project.ok("doctor").says("from the plugin");
    project.ok("install claude --project");
    Ran::of(project.command("doctor").current_dir(project.root.join(".claude")), b"")
        .exits(1)
        .says("subfolder");
    project.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    project.run("doctor").exits(1).says("turned off");
}

#[test]
fn codex_needs_trust_in_each_hook_and_gets_its_hooks_in_the_main_checkout() {
    let project = Project::in_git();
    project.git("commit -q --allow-empty -m start").exits(0);
    project.git("worktree add -q side").exits(0);
    Ran::of(project.command("install codex").current_dir(project.root.join("side")), b"").exits(0);
    project.run("doctor").exits(1).says("/hooks");
    let file = project.root.join(".codex").join("hooks.json");
    let events =
        "session_start subagent_start subagent_stop post_tool_use user_prompt_submit stop session_end";
    let trust =
        |event| format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", file.display());
    project.write("home/.codex/config.toml", events.split(' ').map(trust).collect::<String>());
    project.ok("doctor");
    fs::rename(project.root.join(".codex"), project.root.join("side/.codex")).unwrap();
    Ran::of(project.command("doctor").current_dir(project.root.join("side")), b"")
        .exits(1)
        .says("main checkout");
}

#[test]
fn a_clone_that_lacks_the_merge_driver_which_it_calls_for_has_a_fault() {
    let project = Project::in_git();
    project.ok("install claude");
    project.write(".gitattributes", "subagents.md merge=famfile\n");
    follow_advice(&project);
    project.ok("doctor").says("merge driver: current");
}

#[test]
#[cfg(unix)]
fn it_gives_each_hosts_version_beside_those_that_the_manual_lists() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new();
    for host in ["claude", "codex", "cursor", "opencode", "gemini", "copilot", "qwen"] {
        project.ok(&format!("install {host}"));
    }
    project.write("bin/opencode", "#!/bin/sh\necho opencode v2.9.1\n");
    fs::set_permissions(project.root.join("bin/opencode"), fs::Permissions::from_mode(0o755)).unwrap();
    let doctor = |words: &str| Ran::of(project.command(words).env("PATH", project.root.join("bin")), b"");
    doctor("doctor").says("version 2.9.1; famfile was run with 1.19.5 and 2.2.5").says("version unknown");

    let manual = fs::read_to_string(repository().join("docs/hosts.md")).unwrap();
    let report = doctor("doctor --json").json();
    let hosts = report["hosts"].as_array().unwrap();
    let tested: Vec<_> = hosts.iter().flat_map(|host| host["tested_versions"].as_array().unwrap()).collect();
    assert_eq!(tested.len(), 7);
    for version in tested {
        assert!(manual.contains(version.as_str().unwrap()), "{version}");
    }
}

#[test]
fn hooks_that_were_silent_in_the_latest_conversation_are_a_fault_that_importing_does_not_hide() {
    const SILENCE: &str = "has had children since `install`, and no hook was heard";
    let project = Project::new();
    project.ok("install claude");
    project.keep_the_example_session();
    project.ok("import");
    project.ok("doctor");

    let settings = fs::File::options().write(true).open(project.root.join(".claude/settings.local.json"));
    settings.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    project.run("doctor").exits(1).says(SILENCE);
    let a_month_later = Ran::of(project.command("doctor").env("FAMFILE_NOW", "2026-04-10T00:00:00Z"), b"");
    a_month_later.exits(1).says(SILENCE);

    let start = json!({"hook_event_name": "SubagentStart", "session_id": "7c1f02ab", "agent_id": "new"});
    Ran::of(&mut project.command("hook claude"), start.to_string().as_bytes());
    project.ok("doctor");
}
