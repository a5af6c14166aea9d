//! Other programs' settings stay whole, and each host's are read as that host reads them.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn racing_installs_all_succeed_and_keep_the_users_settings() {
    for _ in 0..5 {
        let project = Project::in_git();
        project.write(".claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(rm:*)"]}}"#);
        at_once(8, |n| project.ok(["install claude", "install claude --block", "install git"][n % 3]));
        let settings: Value = serde_json::from_str(&project.read(".claude/settings.local.json")).unwrap();
        assert_eq!(
            (&settings["permissions"]["deny"], settings["hooks"]["Stop"].as_array().unwrap().len()),
            (&json!(["Bash(rm:*)"]), 1)
        );
    }
}

#[test]
fn a_key_that_stands_twice_is_refused() {
    for (file, text) in [
        (".claude/settings.local.json", r#"{"hooks": {}, "hooks": {}}"#),
        (".claude/settings.local.json", r#"{"hooks": {"Stop": [], "Stop": []}}"#),
        (".mcp.json", r#"{"mcpServers": {}, "mcpServers": {}}"#),
    ] {
        let project = Project::new();
        project.write(file, text);
        project.unchanged("install claude --mcp", 2).says("stands twice");
    }
}

#[test]
fn settings_that_the_host_would_reject_are_refused_by_install_and_named_by_doctor() {
    for (host, file, takes_comments) in [
        ("claude", ".claude/settings.local.json", false),
        ("codex", ".codex/hooks.json", false),
        ("gemini", ".gemini/settings.json", true),
        ("qwen", ".qwen/settings.json", true),
    ] {
        let project = Project::new();
        project.ok(&format!("install {host}"));
        let installed = project.read(file);
        let commented = installed.replacen('{', "{ // mine", 1);
        let trailing = installed.trim_end().trim_end_matches('}').trim_end().to_owned() + ",}";
        for (text, is_taken) in [(commented, takes_comments), (trailing, false)] {
            project.write(file, text);
            project.unchanged(&format!("install {host}"), if is_taken { 0 } else { 2 });
            if is_taken {
                project.run("doctor").omits("would ignore all of it");
            } else {
                project.run("doctor").exits(1).says("would ignore all of it");
            }
        }
    }
}

#[test]
fn doctor_sees_each_switch_that_turns_hooks_off() {
    let project = Project::new();
    project.all(&["install codex", "install gemini"]);
    project.run("doctor").omits("turned off");
    project.write("home/.codex/config.toml", "[features]\nhooks = false\n");
    project.write(
        "home/.gemini/settings.json",
        r#"{"hooksConfig": {"disabled": ["famfile hook gemini || true"]}}"#,
    );
    project.run("doctor").exits(1).says("[features]").says("hooksConfig.disabled");
    project.write(".codex/config.toml", "features.hooks = true\n");
    project.run("doctor").omits("[features]");
}

#[test]
fn a_linked_worktree_has_the_main_checkouts_local_settings_for_claude_code() {
    let project = Project::in_git();
    project.git("commit -q --allow-empty -m first").exits(0);
    project.git("worktree add -q ../linked").exits(0);
    let in_worktree =
        |words: &str| Ran::of(project.command(words).current_dir(project.root.with_file_name("linked")), b"");
    in_worktree("install claude").exits(0);
    assert!(project.read(".claude/settings.local.json").contains("famfile hook claude"));
    project.git("check-ignore .claude/settings.local.json").exits(0);
    in_worktree("doctor").exits(0);
}

/// One line about a few rows, with inputs, parents and claims that often collide.
fn line() -> impl Strategy<Value = String> {
    let flags = [
        "",
        "",
        " --owns a",
        " --owns a",
        " --owns a/b",
        " --after t0",
        " --after t1,t2",
        " --parent t0",
        " --parent t1 --owns a",
    ];
    let steps = [
        "close t# ok",
        "close t# ok",
        "close t# no --failed",
        "retry t# again",
        "release t# --evidence seen",
        "update t# --set owns=c",
        "update t# --parent t2",
    ];
    prop_oneof![
        3 => (0..7, prop::sample::select(flags.to_vec())).prop_map(|(n, flags)| format!("plan t{n} 'Job {n}'{flags}")),
        3 => (0..7, prop::sample::select(steps.to_vec())).prop_map(|(n, step): (i32, &str)| step.replace('#', &n.to_string())),
        2 => prop::sample::select(vec!["start --ready", "start --ready --max-running 2"]).prop_map(str::to_owned),
    ]
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn waves_in_one_batch_start_the_rows_that_they_would_one_by_one(lines in prop::collection::vec(line(), 40)) {
        let singly = Project::with(family(&[]));
let together = Project::with(family(&[]));
        let mut taken = Vec::new();
        for line in lines {
            let ran = singly.run(&format!("{line} --json"));
            if ran.code == 0 {
                taken.push(line);
            } else {
                let code = ran.json()["error"]["code"].clone();
                prop_assert!(code == "refused" || code == "id-taken" || code == "unknown-id", "`{}`: {}", line, ran.out);
            }
        }
        prop_assert!(taken.iter().any(|line| line.starts_with("plan")), "nothing was planned");
        Ran::of(&mut together.command("batch"), taken.join("\n").as_bytes()).exits(0);
        prop_assert_eq!(values(&together.family()), values(&singly.family()), "{:#?}", taken);
    }
}
