//! `ps`.

use unicode_width::UnicodeWidthStr;

use super::scene::*;
use crate::support::*;

#[test]
fn a_busy_day_looks_as_its_snapshots_do_and_fits_any_width() {
    let project = busy_day();
    let at_width = |flags: &str, width: usize| {
        Ran::of(project.command(&format!("ps {flags}")).env("COLUMNS", width.to_string()), b"").exits(0).out
    };
    insta::assert_snapshot!("ps-80", at_width("", 80));
    insta::assert_snapshot!("ps-all-120", at_width("--all", 120));
    for width in [1, 20, 50] {
        assert!(at_width("--all", width).lines().all(|line| line.width() <= width), "{width}");
    }
    assert_eq!(project.ok("ps --line").out, "1 lost · 1 to review · 3 running · 1 planned\n");
}

#[test]
fn the_past_is_found_by_time_and_by_words() {
    let project = busy_day();
    assert_eq!(threads(&project, "--all"), ["5d1c9e70", "release", "notes"]);
    assert_eq!(threads(&project, "--all --since 10m"), ["5d1c9e70"]);
    assert_eq!(threads(&project, "--all --since 2026-03-04"), ["5d1c9e70", "release"]);
    assert_eq!(threads(&project, "--all --since 2026-03-03").len(), 3);
    assert_eq!(threads(&project, "--all --grep ^Release"), ["release", "notes"]);
    // Only the kept answer has this word.
    assert_eq!(threads(&project, "--grep backoff"), ["5d1c9e70"]);
    project.ok("fold --thread release");
    project.ok("ps --grep 'dead links'").says("Check every link");
    project.ok("ps --grep Drafted").says("no open family matches · --all adds 1 finished family");
    project.run("ps --since tuesday").exits(2).says("neither a duration nor a date");
    project.run("ps --grep '('").exits(2).says("--grep");
}

#[test]
fn a_hand_edit_makes_a_family_new_again() {
    let project = Project::new();
    at(&project, "edited", "2026-01-01", &["spawn a Work"]);
    at(&project, "other", "09:00", &["spawn a Work"]);
    touch(&project.root.join(path_of("edited")), "09:10");
    assert_eq!(threads(&project, ""), ["edited", "other"]);
    // A copy can have an older time than its text.
    touch(&project.root.join(path_of("other")), "2025-01-01");
    assert_eq!(threads(&project, "--since 1h"), ["edited", "other"]);
}

#[test]
fn whatever_could_hide_a_child_is_listed_and_hides_no_other() {
    let project = Project::with(family(&[open("mine")]));
    project.write(&path_of("bytes"), b"\xff\xfe\xff");
    project.write(&path_of("doubt"), family(&[row("a", "oepn", "")]));
    project.write(&path_of("empty"), "");
    project.write(".famfile/queued/subagents.kept/queue/queued-1.json", "");
    project.write(&path_of("detached"), family(&[row("a", "open", "(pending, detached)")]));
    project.write(".famfile/no-family/notes.txt", "");
    let mut listed = threads(&project, "");
    listed.sort();
    assert_eq!(listed, ["bytes", "detached", "doubt", "empty", "own", "queued"]);
    project.ok("ps --line").says("4 cannot tell · 2 running");
    project.ok("ps --grep anything").says("not searched");
}

#[test]
fn a_doubts_remedy_names_its_family_and_many_doubts_are_counted() {
    let project = Project::new();
    project.write(&path_of("t"), family(&numbered(5, |id| row(id, "oepn", ""))));
    project.ok("ps").says("subagents.md:10").says("and 2 more doubts");
    project.write(".famfile/q/subagents.kept/queue/queued-1.json", "");
    project.ok("ps").says("--thread q`");
}

#[test]
fn a_page_that_only_shares_the_name_is_no_family() {
    Project::with("# How we use helpers\n\nSparingly.\n").ok("ps").says("nothing open");
}

#[cfg(unix)]
#[test]
fn advice_runs_as_it_is_printed_from_where_ps_ran() {
    let project = Project::new();
    let other = Project::new();
    project.ok("plan --file subagents.md -- -a Work");
    project.ok("plan --thread one -- -a Work");
    project.ok("plan --file '.famfile/an odd name/subagents.md' a Work");
    let start = serde_json::json!({"session_id": "far", "cwd": other.root, "hook_event_name": "SubagentStart", "agent_id": "x", "agent_type": "x"});
    let mut hook = other.command("hook claude");
    Ran::of(hook.env("HOME", project.root.join("home")), start.to_string().as_bytes()).exits(0);
    other.ok("spawn by-hand Work --thread far");
    assert_eq!(threads(&project, "").len(), 3);
    for family in project.ok("ps --everywhere --json").json()["families"].as_array().unwrap() {
        let newest = family["open"].as_array().unwrap().last().unwrap();
        let call = newest["next"].as_str().unwrap().split('`').nth(1).unwrap();
        Ran::of(project.program("sh").args(["-c", call]), b"").exits(0);
    }
    assert_eq!(project.ok("ps --everywhere --line").out, "4 running\n");
    assert_eq!(other.ok("ps --line").out, "1 running\n");
}

#[test]
fn an_option_narrows_the_list_and_the_environment_does_not() {
    let project = Project::new();
    at(&project, "one", "09:00", &["spawn a Work"]);
    at(&project, "two", "09:10", &["spawn a Work"]);
    assert_eq!(threads(&project, "--thread one"), ["one"]);
    project.run("ps --thread three").exits(2).says("no family file");
    Ran::of(project.command("ps --line").env("FAMFILE_THREAD", "one"), b"").says("2 running");
}

#[test]
fn a_worktree_lists_the_main_checkouts_threads_once() {
    let project = Project::in_git();
    project.git("commit -q --allow-empty -m start").exits(0);
    project.git("worktree add -q ../side").exits(0);
    Conversation(&project, "main-talk").start("09:40", "a", "Work");
    for flags in ["", "--everywhere"] {
        let mut command = project.command(&format!("ps --line {flags}"));
        assert_eq!(Ran::of(command.current_dir(project.root.join("../side")), b"").out, "1 running\n");
    }
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let project =
        Project::with(family(&[open("a")]).replace("Release", "\x1b[2J").replace("Work", "\x1b]0;x\x07"));
    let ran = Ran::of(project.command("ps").env("CLICOLOR_FORCE", "1"), b"");
    ran.says("\x1b[1m").omits("\x1b[2J").omits("\x1b]").omits("\x07");
}
