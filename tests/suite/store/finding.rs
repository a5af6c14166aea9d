//! Which family a command means: short names of threads, and folders outside git.

use crate::support::*;

fn in_folder(project: &Project, folder: &str, words: &str) -> Ran {
    project.write(&format!("{folder}/keep"), "");
    Ran::of(project.command(words).current_dir(project.root.join(folder)), b"")
}

fn without_git() -> Project {
    let project = Project::new();
    std::fs::remove_dir(project.root.join(".git")).unwrap();
    project
}

#[test]
fn one_rule_decides_which_family_each_purpose_means() {
    const OWN: &str = "subagents.md";
    const THREAD: &str = ".famfile/t/subagents.md";
    const SESSION: &str = ".famfile/s/subagents.md";
    const REFUSED: &str = "refused";
    // The families that exist, the environment, the flags, and then the family of `close`, `spawn`, `init` and a hook.
    let cases: [(&[&str], &str, &str, [&str; 4]); 9] = [
        (&[], "", "", [REFUSED, OWN, OWN, SESSION]),
        (&[OWN], "", "", [OWN, OWN, OWN, SESSION]),
        (&[THREAD], "", "", [REFUSED, REFUSED, OWN, SESSION]),
        (&[OWN, THREAD], "", "", [OWN, OWN, OWN, SESSION]),
        (&[OWN, THREAD], "FAMFILE_THREAD=t", "", [THREAD; 4]),
        (&[OWN, THREAD], "FAMFILE_THREAD=t FAMFILE_PATH=subagents.md", "", [OWN; 4]),
        (&[OWN, THREAD], "FAMFILE_PATH=subagents.md", "--thread t", [THREAD; 4]),
        (&[OWN, THREAD], "", "--thread t --file subagents.md", [OWN; 4]),
        (
            &[THREAD],
            "FAMFILE_PATH=.famfile/t/subagents.md FAMFILE_CONVERSATION=t",
            "",
            [THREAD, THREAD, THREAD, SESSION],
        ),
    ];
    let payload = br#"{"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "mark"}"#;
    for (families, variables, flags, expected) in cases {
        let written = ["close a mark", "spawn mark Work", "init mark", "hook claude"].map(|words| {
            let project = Project::new();
            families.iter().for_each(|file| project.write(file, family(&[open("a")])));
            let mut command = project.command(&format!("{words} {flags}"));
            Ran::of(command.envs(variables.split(' ').filter_map(|pair| pair.split_once('='))), payload);
            let has_mark =
                |file: &&str| project.root.join(file).exists() && project.read(file).contains("mark");
            [OWN, THREAD, SESSION].into_iter().find(has_mark).unwrap_or(REFUSED)
        });
        assert_eq!(written, expected, "{families:?} {variables} {flags}");
    }
}

#[test]
fn outside_git_reads_and_changes_find_the_family_above_and_a_first_write_warns_of_it() {
    let project = without_git();
    project.write("home/work/subagents.md", family(&[open("a")]));
    let below = |words: &str| in_folder(&project, "home/work/src/net", words);
    below("check --allow-missing").exits(1);
    below("spawn a1 Work --parent a").exits(0).omits("new family");
    below("close a ok").exits(0);
    below("spawn b Work").exits(0).says("there is one above it").says("home/work/subagents.md");
    below("list").exits(0).says("b  ").omits("a1");
}

#[test]
fn a_family_above_the_home_folder_or_above_a_repository_is_not_found() {
    let project = without_git();
    project.write("subagents.md", family(&[open("a")]));
    in_folder(&project, "home/work", "check --allow-missing").exits(0);
    project.write("home/subagents.md", family(&[open("a")]));
    in_folder(&project, "home/work", "check --allow-missing").exits(1);
    project.write("home/work/.git/HEAD", "");
    in_folder(&project, "home/work", "check --allow-missing").exits(0);
}

#[test]
fn a_short_name_means_an_existing_thread_and_a_refusal_names_the_newest() {
    let project = Project::new();
    for (thread, day) in [("ab1", 1), ("ab", 3), ("cd", 2)] {
        let mut init = project.command(&format!("init 'About {thread}' --thread {thread}"));
        Ran::of(init.env("FAMFILE_NOW", format!("2999-01-0{day}T00:00:00Z")), b"").exits(0);
    }
    for (name, thread) in [("@last", "ab"), ("@ab", "ab"), ("@c", "cd")] {
        project.ok(&format!("path --thread {name}")).says(&format!("/{thread}/"));
    }
    project.run("init --thread @a").exits(2).says("could be ab, ab1");
    project.run("spawn a Work --thread @z").exits(2).says("no thread");
    project.run("status").exits(2).says("ab, cd, ab1").says("famfile ps");
}

#[test]
fn a_mistyped_command_is_no_hook() {
    let project = Project::new();
    project.run("chek hook").exits(2);
    project.run("--file hook check --oops").exits(2);
    project.ok("--file check hook --oops").says("nothing was recorded");
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_cannot_be_printed_does_not_pass_for_a_failed_one() {
    let project = Project::with(family(&[]));
    let to_full = |words: &str| {
        Ran::of(project.program("sh").args(["-c", &format!("famfile {words} >/dev/full")]), b"")
    };
    to_full("spawn a Work").exits(0).says("the change is saved");
    to_full("list").exits(2);
}

#[test]
fn a_text_on_standard_input_is_linted_beside_the_archive_and_a_summary_is_never_passed_unseen() {
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    project.write("vague.txt", "Some sub-agents are at work.");
    project.write("cited.txt", "See subagents.md.");
    let text = project.text() + &section("a", &[closed("a1")]);
    let point = |words: &str| {
        let ran = Ran::of(&mut project.command(&format!("lint --json {words}")), text.as_bytes());
        ran.omits("unknown-parent").json()["checklist"][6]["outcome"].take()
    };
    assert_eq!(point("- --summary cited.txt"), "passed");
    assert_eq!(point("- --summary vague.txt"), "not-checked");
    assert_eq!(point("--summary vague.txt --allow summary-without-path"), "not-checked");
}

#[test]
fn help_leaves_out_the_shared_options_that_a_command_ignores() {
    let project = Project::with(family(&[]));
    project.ok("check --help").says("--thread").omits("--lock-timeout");
    project.ok("merge --help").says("--lock-timeout").omits("--thread");
    project.ok("check --lock-timeout 1s --max-lines 3");
}

#[test]
fn a_tilde_is_the_home_folder_in_every_setting() {
    let project = Project::new();
    project.ok("spawn a A --file=~/one.md");
    Ran::of(project.command("spawn b B").env("FAMFILE_PATH", "~/two.md"), b"").exits(0);
    Ran::of(project.command("ps").env("FAMFILE_PATH", "~/two.md"), b"").says("1 running");
    assert!(
        project.root.join("home/one.md").exists()
            && project.root.join("home/two.md").exists()
            && !project.root.join("~").exists()
    );
}

#[test]
fn outside_git_a_subfolder_sees_the_threads_above_it() {
    let project = Project::new();
    std::fs::remove_dir(project.root.join(".git")).unwrap();
    project.write("sub/keep", "");
    project.ok("spawn a 'Job a' --thread t");
    let below = |words: &str| {
        Ran::of(project.command(words).current_dir(project.root.join("sub")).env("HOME", "/nowhere"), b"")
    };
    below("ps").says("Job a");
    below("check --allow-missing").exits(2);
    below("check --all").exits(1);
    below("close a ok --thread t").says("all children closed");
}

#[test]
fn the_file_is_found_by_flag_by_environment_and_from_below() {
    let project = Project::new();
    project.ok("spawn x Work --thread t-1");
    assert_eq!(project.read(".famfile/.gitignore"), "*\n");
    project.run("spawn y Work").exits(2).says("t-1");
    project.run("spawn y Work --thread ../up").exits(2);
    project.ok("init");
    project.write("src/lib.rs", "");
    let path = |words: &str, variables: &[(&str, &str)]| {
        let out = Ran::of(
            project.command(words).current_dir(project.root.join("src")).envs(variables.iter().copied()),
            b"",
        )
        .exits(0)
        .out;
        std::path::Path::new(out.trim_end())
            .strip_prefix(&project.root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/")
    };
    let both = [("FAMFILE_PATH", "p.md"), ("FAMFILE_THREAD", "e")];
    assert_eq!(path("path", &[]), "subagents.md");
    assert_eq!(path("path", &both[1..]), ".famfile/e/subagents.md");
    assert_eq!(path("path", &both), "src/p.md");
    assert_eq!(path("path --thread t", &[both[0], ("FAMFILE_ROOT", "r")]), "src/r/t/subagents.md");
    assert_eq!(path("path --thread t --file f.md", &both), "src/f.md");
}
