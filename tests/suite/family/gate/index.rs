//! Which families a look across the project finds.

use super::*;

/// The verdict on the whole project, on which `check --all`, `report --all` and `ps` must agree.
#[track_caller]
pub fn verdict_of_all(project: &Project, flags: &str) -> String {
    let checked = project.run(&format!("check --all --json {flags}")).json();
    let reported = project.ok(&format!("report --all --json {flags}")).json();
    let listed = project.ok(&format!("ps --all --json {flags}")).json();
    let verdicts = |answer: &Value| {
        let families = answer["families"].as_array().unwrap().iter();
        let mut verdicts: Vec<String> =
            families.map(|family| format!("{} {}", family["thread"], family["verdict"])).collect();
        verdicts.sort();
        verdicts
    };
    assert_eq!(verdicts(&checked), verdicts(&reported));
    assert_eq!(verdicts(&checked), verdicts(&listed));
    assert_eq!(checked["verdict"], reported["verdict"]);
    checked["verdict"].as_str().unwrap().to_owned()
}

/// A repository with one commit, and a finished thread that lets `check --all` pass by itself.
fn finished() -> Project {
    let project = Project::in_git();
    project.git("commit -q --allow-empty -m start").exits(0);
    project.all(&["spawn a Audit --thread done", "close a fine --thread done"]);
    assert_eq!(verdict_of_all(&project, ""), "closed");
    project
}

fn run_in(project: &Project, folder: &str, words: &str) -> Ran {
    Ran::of(project.command(words).current_dir(project.root.join(folder)), b"")
}

#[test]
fn an_ignored_family_counts_unless_its_folder_is_ignored_or_another_checkout() {
    for (ignored, other_file, verdict) in [
        ("", "pkg/readme", "open"),
        ("subagents*", "pkg/readme", "open"),
        ("pkg/", "pkg/readme", "closed"),
        ("", "pkg/.git/HEAD", "closed"),
    ] {
        let project = finished();
        project.write(".gitignore", ignored);
        project.write(other_file, "");
        project.write("pkg/subagents.md", family(&[open("x")]));
        assert_eq!(verdict_of_all(&project, ""), verdict, "{ignored} {other_file}");
        assert_eq!(project.ok("ps --line").out.contains("1 running"), verdict == "open");
    }
}

#[test]
fn a_family_whose_file_is_gone_is_found_by_its_history_or_its_archive() {
    for folder in [".", "pkg", ".famfile/t"] {
        for other in ["subagents.history.jsonl", "subagents.archive.md"] {
            let project = finished();
            project.write(&format!("{folder}/readme"), "");
            for step in ["spawn x Job", "close x fine", "fold"] {
                project.ok(&format!("{step} --file {folder}/subagents.md"));
            }
            delete(&project, &format!("{folder}/subagents.md"));
            delete(&project, &format!("{folder}/{other}"));
            assert_eq!(verdict_of_all(&project, ""), "unknown", "{folder} without {other}");
            project.run("check --all --allow-missing --since 1s").exits(2).says("is gone");
            project.run("lint --final .").exits(2);
        }
    }
}

#[test]
fn a_family_that_has_only_a_queued_report_is_found() {
    for folder in [".", "pkg", ".famfile/t"] {
        let project = finished();
        project.write(&format!("{folder}/subagents.kept/queue/queued-1.json"), "");
        assert_eq!(verdict_of_all(&project, ""), "unknown", "{folder}");
    }
}

#[test]
fn a_thread_whose_file_is_gone_keeps_the_projects_own_family_from_passing() {
    let project = finished();
    project.all(&["init", "check", "spawn x Job --thread t"]);
    delete(&project, ".famfile/t/subagents.md");
    project.run("check").exits(2).says("--thread t");
    project.run("lint --final").exits(1);
    project.ok("status --families").says("cannot tell");
}

#[test]
fn a_folder_of_threads_that_cannot_be_listed_is_not_taken_for_an_empty_one() {
    let project = Project::with(family(&[closed("a")]));
    project.write(".famfile", "a file");
    assert_eq!(verdict_of_all(&project, ""), "unknown");
}

#[test]
fn a_page_about_sub_agents_is_no_family() {
    let project = finished();
    project.write("docs/subagents.md", "# Using sub-agents\n\nStart them with care.\n");
    assert_eq!(verdict_of_all(&project, ""), "closed");
}

#[test]
fn each_checkout_sees_the_families_of_the_others() {
    let project = finished();
    project.git("worktree add -q ../side").exits(0);
    run_in(&project, "../side", "spawn x Job").exits(0);
    assert_eq!(verdict_of_all(&project, ""), "open");
    run_in(&project, "../side", "close x fine").exits(0);
    run_in(&project, "../side", "check --all").exits(0).says("2 families");
    project.all(&["init", "spawn y Job"]);
    run_in(&project, "../side", "check --all").exits(1);
}

#[test]
fn a_worktrees_copy_of_a_tracked_family_counts_once_it_has_changed() {
    let project = finished();
    project.all(&["init", "spawn x Job"]);
    project.git("add subagents.md").exits(0);
    project.git("commit -q -m spawned").exits(0);
    project.git("worktree add -q ../side").exits(0);
    project.ok("close x fine");
    assert_eq!(verdict_of_all(&project, ""), "closed");

    project.write("../side/subagents.md", family(&[closed("x"), open("y")]));
    assert_eq!(verdict_of_all(&project, ""), "open");
    project.git("-C ../side commit -q -a -m more").exits(0);
    assert_eq!(verdict_of_all(&project, ""), "open");
}

#[test]
fn only_a_status_line_goes_by_an_earlier_search_of_a_large_checkout() {
    let project = finished();
    for number in 0..1000 {
        std::fs::create_dir(project.root.join(format!("f{number}"))).unwrap();
    }
    project.ok("ps --line").omits("running");
    project.write("f1/subagents.md", family(&[open("x")]));
    project.ok("ps --line").omits("running");
    assert_eq!(verdict_of_all(&project, ""), "open");
    project.ok("spawn y Job --file f2/subagents.md");
    project.ok("ps --line").says("2 running");
}
