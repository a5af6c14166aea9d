//! Installing again keeps what a user has chosen.

use serde_json::{Value, json};

use crate::support::*;

const SETTINGS: &str = ".claude/settings.local.json";

#[test]
fn hooks_block_until_that_is_turned_off() {
    for host in ["claude", "codex", "cursor", "gemini", "copilot", "qwen", "opencode"] {
        let project = Project::new();
        project.ok(&format!("install {host}"));
        let plain = project.files();
        project.ok(&format!("install {host} --block")).says("updated");
        project.unchanged(&format!("install {host}"), 0);
        project.ok(&format!("install {host} --no-block"));
        assert!(project.files() == plain, "{host}");
    }
}

#[test]
fn a_hook_with_additions_is_known_kept_and_removed() {
    for (before, after) in [
        ("FAMFILE_RECEIPTS=off famfile", ""),
        ("env A='b c' FAMFILE_RECEIPTS=off /opt/bin/famfile", ""),
        ("export FAMFILE_RECEIPTS=off; famfile", " --file 'my plan.md'"),
        ("$env:FAMFILE_RECEIPTS = 'off'; famfile.exe", " --max-lines=0"),
    ] {
        let with_additions = |settings: &str| {
            let line = |line: &str| match line.split_once("\"famfile hook") {
                Some((key, rest)) => {
                    format!("{key}\"{before} hook{}\n", rest.replacen('"', &format!("{after}\""), 1))
                }
                None => format!("{line}\n"),
            };
            settings.lines().map(line).collect::<String>()
        };
        let project = Project::new();
        project.ok("install claude --block");
        let blocking = with_additions(&project.read(SETTINGS));
        project.ok("install claude --no-block");
        project.write(SETTINGS, with_additions(&project.read(SETTINGS)));

        project.ok("doctor").says("Claude Code: hooks in");
        project.unchanged("install claude", 0);
        project.ok("install claude --block");
        let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(parsed(&project.read(SETTINGS)), parsed(&blocking));
        project.ok("install claude --remove");
        assert!(!project.read(SETTINGS).contains("famfile"), "{before}");
    }
}

#[test]
fn new_hooks_keep_no_receipts_where_the_old_ones_keep_none() {
    let project = Project::new();
    let hook =
        json!({"type": "command", "command": "FAMFILE_RECEIPTS=off famfile hook claude", "timeout": 900});
    project.write(SETTINGS, json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    project.all(&["install claude", "install claude --user"]);
    for file in [SETTINGS, "home/.claude/settings.json"] {
        let text = project.read(file);
        assert!(text.contains("SubagentStop"));
        assert_eq!(text.matches("famfile hook").count(), text.matches("=off famfile hook").count());
    }
    assert_eq!(project.read(SETTINGS).matches("900").count(), 1);
}

#[test]
fn removing_says_that_a_users_own_command_still_calls_famfile() {
    let project = Project::new();
    let hook = json!({"command": "famfile hook claude | tee log"});
    project.write(SETTINGS, json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    project.unchanged("install claude --remove", 0).says("still calls `famfile hook`");
}

#[test]
fn an_edited_skill_or_plugin_stays_and_the_rest_is_installed() {
    for (host, file) in
        [("claude", ".claude/skills/famfile/SKILL.md"), ("opencode", ".opencode/plugins/famfile.js")]
    {
        let project = Project::in_git();
        project.ok(&format!("install {host}"));
        let edited = project.read(file) + "// mine\n";
        project.write(file, &edited);
        project.ok(&format!("install {host} --mcp")).says("move it away").says("created");
        project.ok(&format!("install {host} --remove")).says("left alone").says("updated");
        assert_eq!(project.read(file), edited);
    }
}

#[test]
fn a_skill_that_an_earlier_release_wrote_is_updated_whatever_its_line_endings() {
    let project = Project::in_git();
    let file = ".claude/skills/famfile/SKILL.md";
    project.ok("install claude");
    let current = project.read(file);
    for release in ["0.2", "0.3"] {
        let skill = repository().join("fixtures/installed").join(release).join("skill.md");
        project.write(file, std::fs::read_to_string(skill).unwrap().replace('\n', "\r\n"));
        project.run("doctor").exits(1).says("SKILL.md is out of date");
        project.ok("install claude");
        assert_eq!(project.read(file), current);
    }
}

#[test]
fn adding_the_server_keeps_the_block() {
    let project = Project::new();
    project.all(&["install claude --block", "install claude --mcp"]);
    assert!(project.read(".claude/settings.local.json").contains("--block"));
}
