//! `install` and `doctor` for these hosts.

use super::*;

/// Each host, its hooks in the project and in the home folder, and the file that registers its MCP servers.
const PLACES: [[&str; 4]; 4] = [
    ["opencode", ".opencode/plugins/famfile.js", ".config/opencode/plugins/famfile.js", "opencode.json"],
    ["gemini", ".gemini/settings.json", ".gemini/settings.json", ".gemini/settings.json"],
    ["copilot", ".github/hooks/famfile.json", ".copilot/hooks/famfile.json", ".mcp.json"],
    ["qwen", ".qwen/settings.json", ".qwen/settings.json", ".qwen/settings.json"],
];

#[test]
fn each_flag_reaches_its_file_and_remove_undoes_it() {
    for [host, hooks, users_hooks, servers] in PLACES {
        let project = Project::new();
        let text = |name: &str| std::fs::read_to_string(project.root.join(name)).unwrap_or_default();
        let users_hooks = format!("home/{users_hooks}");
        project.ok(&format!("install {host} --user"));
        project.ok(&format!("install {host} --project --block --mcp"));
        assert!(text(hooks).contains("--block") && !text(&users_hooks).contains("--block"), "{host}");
        let files = [
            hooks,
            &users_hooks,
            servers,
            ".agents/skills/famfile/SKILL.md",
            "home/.agents/skills/famfile/SKILL.md",
        ];
        assert!(
            files.iter().all(|file| text(file).contains("famfile")) && text(servers).contains("\"mcp\""),
            "{host}"
        );
        assert_eq!(project.ok(&format!("install {host} --block --mcp --json")).json()["changed"], false);
        project.run("doctor --json").says(r#""is_set_up":true"#).omits("out of date");
        project.ok(&format!("install {host} --remove"));
        project.ok(&format!("install {host} --user --remove"));
        assert!(files.iter().all(|file| !text(file).contains("famfile")), "{host}");
    }
}

#[test]
fn removing_copilot_leaves_the_server_that_claude_code_shares() {
    let project = Project::new();
    for words in ["claude --mcp", "copilot --mcp", "copilot --remove"] {
        project.ok(&format!("install {words}"));
    }
    assert!(project.read(".mcp.json").contains("famfile"));
}

#[cfg(unix)]
#[test]
fn no_hook_of_gemini_or_copilot_fails_when_famfile_is_missing() {
    for ([host, file, ..], pointer) in [(PLACES[1], "/0/hooks/0/command"), (PLACES[2], "/0/bash")] {
        let project = Project::new();
        project.ok(&format!("install {host} --block"));
        let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
        let events = settings["hooks"].as_object().unwrap();
        assert!(events.len() > 5);
        for entries in events.values() {
            let command = entries.pointer(pointer).unwrap().as_str().unwrap();
            let ran =
                Ran::of(project.program("/bin/sh").env("PATH", "/nowhere").args(["-c", command]), b"{}");
            assert_eq!(ran.exits(0).out, "");
        }
    }
}

#[test]
fn doctor_follows_gemini_clis_rules_of_trust() {
    let project = Project::new();
    project.ok("install gemini");
    let root = project.root.to_str().unwrap();
    let inside = project.root.join("inside");
    let above = project.root.parent().unwrap().to_str().unwrap();
    for (rules, code) in [
        (json!({}), 1),
        (json!({above: "TRUST_FOLDER"}), 0),
        (json!({above: "TRUST_FOLDER", root: "DO_NOT_TRUST"}), 1),
        (json!({inside.to_str().unwrap(): "TRUST_FOLDER"}), 1),
        (json!({inside.to_str().unwrap(): "TRUST_PARENT"}), 0),
    ] {
        project.write("home/.gemini/trustedFolders.json", rules.to_string());
        project.run("doctor").exits(code);
    }
    project.write("home/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    project.run("doctor").exits(1).says("hooksConfig.enabled");
}

#[test]
fn doctor_knows_that_copilot_needs_trust_only_for_a_projects_hooks() {
    let project = Project::new();
    project.ok("install copilot");
    project.run("doctor").exits(1).says("does not trust");
    project.write(
        "home/.copilot/config.json",
        format!("// Its own\n{}", json!({"trustedFolders": [project.root]})),
    );
    project.ok("doctor");
    project.write("home/.copilot/config.json", "{}");
    project.ok("install copilot --user");
    project.ok("doctor");
    project.write("home/.copilot/settings.json", r#"{"disableAllHooks": true}"#);
    project.run("doctor").exits(1).says("turned off");
}

#[test]
fn doctor_knows_that_qwen_code_needs_no_trust_and_reads_no_settings_above_its_folder() {
    let project = Project::new();
    project.ok("install qwen");
    project.ok("doctor");
    project.write("inside/file", "");
    Ran::of(project.command("doctor").current_dir(project.root.join("inside")), b"")
        .exits(1)
        .says("subfolder");
}
