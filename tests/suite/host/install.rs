//! `install` for hosts, and the plugin.

mod choices;
mod doctor;

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn shipped(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(repository().join(path)).unwrap()).unwrap()
}

#[test]
fn each_host_gets_its_hooks_and_the_skill_where_it_looks() {
    for (words, settings, skills, next) in [
        ("claude", ".claude/settings.local.json", ".claude", "new Claude Code session"),
        ("claude --project", ".claude/settings.json", ".claude", "new Claude Code session"),
        ("claude --user", "home/.claude/settings.json", "home/.claude", "new Claude Code session"),
        ("codex", ".codex/hooks.json", ".agents", "trust"),
        ("codex --user", "home/.codex/hooks.json", "home/.agents", "trust"),
        ("cursor", ".cursor/hooks.json", ".cursor", "have not been run"),
    ] {
        let project = Project::new();
        project.ok(&format!("install {words} --dry-run")).says("famfile hook");
        assert!(!project.root.join(settings).exists());
        project.ok(&format!("install {words}")).says(next);
        assert!(
            project
                .read(settings)
                .contains(&format!("\"famfile hook {}\"", words.split(' ').next().unwrap()))
        );
        assert_eq!(
            project.read(&format!("{skills}/skills/famfile/SKILL.md")),
            fs::read_to_string(repository().join("SKILL.md")).unwrap()
        );
        project.ok(&format!("install {words}")).says("nothing to change");
        project.ok(&format!("install {words} --remove"));
        assert!(
            !project.read(settings).contains("famfile")
                && !project.root.join(skills).join("skills/famfile").exists()
        );
    }
}

#[test]
fn other_settings_keep_their_order_and_their_style() {
    let mine = json!({"z": 1, "hooks": {"Stop": [{"hooks": [{"command": "famfile hook claude && say done"}]}], "Other": []}, "a": "é"});
    let text = format!("{mine:#}\n").replace("  ", "\t").replace('\n', "\r\n");
    let project = Project::new();
    project.write(".claude/settings.local.json", &text);
    project.ok("install claude");
    project.ok("install claude --block");
    let installed = project.read(".claude/settings.local.json");
    assert_eq!(
        (installed.matches("\"famfile hook claude\"").count(), installed.matches("--block").count()),
        (5, 4)
    );
    project.ok("install claude --remove");
    assert_eq!(project.read(".claude/settings.local.json"), text);
}

#[test]
fn settings_that_do_not_parse_are_left_alone() {
    for text in ["{ mine }", "[]", r#"{"hooks": 1}"#, r#"{"hooks": {"Stop": {}}}"#] {
        let project = Project::new();
        project.write(".codex/hooks.json", text);
        project.run("install codex").exits(2).says("hooks.json");
        assert!(project.read(".codex/hooks.json") == text && !project.root.join(".agents").exists());
    }
}

#[test]
fn someone_elses_skill_is_neither_replaced_nor_removed() {
    let project = Project::new();
    project.write(".claude/skills/famfile/SKILL.md", "Mine.\n");
    for words in ["install claude", "install claude --remove"] {
        project.ok(words).says("left alone");
        assert_eq!(project.read(".claude/skills/famfile/SKILL.md"), "Mine.\n");
    }
}

#[test]
fn the_plugin_has_this_version_and_the_hooks_that_install_writes() {
    let project = Project::new();
    project.ok("install claude");
    assert_eq!(
        serde_json::from_str::<Value>(&project.read(".claude/settings.local.json")).unwrap(),
        shipped("hooks/hooks.json")
    );
    let plugin = shipped(".claude-plugin/plugin.json");
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    assert!(repository().join(plugin["skills"][0].as_str().unwrap()).join("SKILL.md").is_file());
    assert_eq!(shipped(".claude-plugin/marketplace.json")["plugins"][0]["name"], plugin["name"]);
}

#[test]
fn comments_and_the_spelling_of_values_stay_through_install_and_remove() {
    for mine in [
        "\u{feff}{\n  // mine\n  \"big\": 12345678901234567890123, /* too */\n  \"e\": \"\\u00e9\",\n  \"n\": 1.50,\n}\n",
        "{\n    \"hooks\": {\n        // none yet\n    }\n}",
    ] {
        let project = Project::new();
        project.write(".cursor/mcp.json", mine);
        project.write("opencode.json", mine);
        project.all(&[
            "install cursor --mcp --block",
            "install opencode --mcp",
            "doctor",
            "install cursor --remove",
            "install opencode --remove",
        ]);
        assert_eq!([project.read(".cursor/mcp.json"), project.read("opencode.json")], [mine, mine]);
    }
}

#[test]
fn a_users_hook_in_the_same_entry_stays_and_famfiles_is_known_by_any_path() {
    let project = Project::new();
    let hooks =
        json!([{"command": r#""C:\Program Files\famfile.exe" hook claude"#}, {"command": "say done"}]);
    project.write(".claude/settings.local.json", json!({"hooks": {"Stop": [{"hooks": hooks}]}}).to_string());
    project.ok("install claude --remove");
    let left: Value = serde_json::from_str(&project.read(".claude/settings.local.json")).unwrap();
    assert_eq!(left, json!({"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}));
}

#[test]
fn git_ignores_the_personal_settings_that_install_creates() {
    let project = Project::in_git();
    project.ok("install claude");
    project.git("check-ignore .claude/settings.local.json").exits(0);
    project.git("check-ignore .claude/skills/famfile/SKILL.md").exits(1);
}

#[test]
fn the_server_is_registered_with_no_permission_and_taken_out_again() {
    let project = Project::new();
    let mine = "# mine\r\nmodel = 'm' # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n";
    project.write(".codex/config.toml", mine);
    project.ok("install codex --mcp").says("approve");
    let added = "\r\n[mcp_servers.famfile]\r\ncommand = \"famfile\"\r\nargs = [\"mcp\"]\r\n";
    assert_eq!(project.read(".codex/config.toml"), format!("{mine}{added}"));
    project.ok("install codex --mcp").says("nothing to change");
    project.ok("install codex --mcp --remove");
    assert_eq!(project.read(".codex/config.toml"), mine);
    project.ok("install claude --mcp");
    let registered: Value = serde_json::from_str(&project.read(".mcp.json")).unwrap();
    assert_eq!(registered, json!({"mcpServers": {"famfile": {"command": "famfile", "args": ["mcp"]}}}));
    project.write(".mcp.json", r#"{"mcpServers": {"famfile": {"command": "other"}}}"#);
    project.run("install claude --mcp").exits(2).says("another MCP server");
}

#[test]
fn with_no_target_each_host_that_is_found_is_set_up() {
    let project = Project::new();
    let install = |words: &str| Ran::of(project.command(words).env("PATH", "/nowhere"), b"");
    install("install").exits(2).says("no agent host was found");
    project.write("home/.codex/config.toml", "");
    project.write(".cursor/rules", "");
    install("install").exits(0).says("found Codex, Cursor").says("trust");
    assert!(project.root.join(".codex/hooks.json").exists() && !project.root.join(".claude").exists());
    install("install --remove").exits(0);
    assert!(!project.read(".cursor/hooks.json").contains("famfile"));
}
