//! The commands in the manual run as written.

use std::fs;

use crate::support::*;

/// The text of each fenced block of `language` in a page.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let opener = format!("```{language}\n");
    text.split(&opener).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// Runs a page's `console` blocks in one project. Each `$` line must print the lines below it, and exit
/// as its `# exit N` comment says, or else with 0.
#[cfg(unix)]
fn run_transcripts(page: &str) -> usize {
    let project = Project::new();
    if page == "docs/running.md" {
        project.keep_the_example_session();
    }
    let transcript = format!("\n{}", blocks(page, "console").concat());
    let steps: Vec<&str> = transcript.split("\n$ ").skip(1).collect();
    for step in &steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let code = command.split_once("# exit ").map_or(0, |(_, code)| code[..1].parse().unwrap());
        let ran = Ran::of(
            project.program("bash").args(["-o", "pipefail", "-c", &format!("exec 2>&1; {command}")]),
            b"",
        )
        .exits(code);
        let printed = ran.out.replace(project.root.to_str().unwrap(), "/project");
        assert_eq!(printed.trim_end(), expected.trim_end(), "{page}: {command}");
    }
    steps.len()
}

#[cfg(unix)]
#[test]
fn the_transcripts_in_the_manual_are_true() {
    let pages = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let ran: usize = pages.filter(|page| page.ends_with(".md")).map(|page| run_transcripts(&page)).sum();
    assert!(ran + run_transcripts("README.md") > 0);
}

#[cfg(unix)]
#[test]
fn the_skills_commands_run_in_order() {
    let script = blocks("SKILL.md", "sh").concat();
    Ran::of(Project::new().program("sh").args(["-ec", &script]), b"").exits(0).says("all children closed");
    assert!(fs::read(repository().join("SKILL.md")).unwrap().len() <= 5000);
}

#[cfg(unix)]
#[test]
fn the_readmes_demo_runs_a_fan_out() {
    assert!(blocks("README.md", "sh").concat().contains("examples/fan-out.sh"));
    let project = Project::new();
    let mut demo = project.program("sh");
    demo.arg(repository().join("examples/fan-out.sh")).env("FAMFILE", BIN);
    Ran::of(&mut demo, b"").exits(0).says("3 still open").says("all children closed").says("no tool call");
}

#[test]
fn the_example_files_are_read_without_a_doubt() {
    for page in ["README.md", "docs/by-hand.md"] {
        let families: Vec<String> = blocks(page, "markdown")
            .into_iter()
            .filter(|block| block.starts_with("# Sub-agent family"))
            .collect();
        assert!(!families.is_empty());
        for text in families {
            assert_eq!(
                famfile::Family::parse(text).unwrap().verdict().answer(),
                famfile::Answer::Open,
                "{page}"
            );
        }
    }
}

/// Each command's name and its help, in the order of `--help`.
fn helps(project: &Project) -> Vec<(String, String)> {
    let help = project.ok("--help").out;
    let listed = help.split_once("Start here:").unwrap().1.split_once("Options:").unwrap().0;
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.map(|name| (name.to_owned(), project.ok(&format!("{name} --help")).out)).collect()
}

#[test]
fn the_command_reference_is_the_help() {
    let project = Project::new();
    let mut page = format!(
        "# Command reference\n\n<!-- Generated from --help. See CONTRIBUTING.md. -->\n\n\
         [The command line](command-line.md) says what all commands share.\n\n```text\n{}```\n",
        project.ok("--help").out
    );
    for (name, help) in helps(&project) {
        let (before, example) = help.split_once("Example:").unwrap();
        let own = before.split("Shared options:").next().unwrap();
        page += &format!("\n## {name}\n\n```text\n{own}Example:{example}```\n");
    }
    assert_generated("docs/commands.md", &page);
}

/// What must have happened before a command's example can work, and the exit code that the example then has.
#[cfg(unix)]
fn setting_of(name: &str) -> (&'static str, i32) {
    match name {
        "init" | "spawn" => ("", 0),
        "check" => ("spawn perf P\nspawn docs D", 1),
        "plan" => ("spawn map M", 0),
        "start" => ("plan port P", 0),
        "accept" | "revise" | "wait" => ("spawn map M\nspawn port P\nsubmit map S\nsubmit port S", 0),
        "reconcile" => ("spawn port P\nlost port gone", 0),
        "retry" | "release" | "dismiss" => ("spawn port P\nclose port broke --failed", 0),
        "doctor" => ("", 1),
        _ => ("spawn perf P\nspawn port Q", 0),
    }
}

#[cfg(unix)]
#[test]
fn each_command_has_an_example_that_works() {
    for (name, help) in helps(&Project::new()) {
        let example = help.split_once("Example:\n").unwrap().1.trim();
        assert!(example.starts_with(&format!("famfile {name}")), "{name}");
        let (project, (setting, code)) = (Project::new(), setting_of(&name));
        batch(&project, setting).exits(0);
        let payload = r#"{"session_id": "s", "hook_event_name": "Stop"}"#;
        let run = r#"{"status": "running"}"#;
        let files = [
            ("payload.json", payload),
            (".agent/runs/R-1.json", run),
            ("plan.txt", "plan z Z"),
            ("port.md", "ported"),
            ("home/.claude/projects/notes.txt", ""),
        ];
        for (path, text) in files.into_iter().chain(["base.md", "theirs.md"].map(|path| (path, HEADER))) {
            project.write(path, text);
        }
        let ran = Ran::of(project.program("sh").args(["-c", example]), b"");
        assert_eq!(ran.code, code, "{example}: {}{}", ran.out, ran.err);
    }
}

#[test]
fn the_bare_program_fits_a_screen_and_its_example_runs() {
    let project = Project::new();
    let text = project.run("").exits(2).err;
    assert!(text.lines().count() <= 24, "{text}");
    let example: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("  famfile ")).collect();
    assert_eq!(example.len(), 3);
    for line in example {
        project.ok(line);
    }
}

#[test]
fn every_shell_completes_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Project::new().ok(&format!("completions {shell}")).says("reconcile").says("max-attempts");
    }
}
