//! Claims on paths: what overlaps, and how long a claim is held.

use serde_json::json;

use crate::support::*;

#[test]
fn a_claim_with_braces_is_one_claim_as_it_was_typed() {
    let project = Project::new();
    let owns = |words: &str| project.ok(words).json()["rows"][0]["owns"].take();
    assert_eq!(owns("spawn a A --owns 'src/{a,b}.rs,docs' --json"), json!(["src/{a,b}.rs", "docs"]));
    assert_eq!(owns("update a --set 'owns=**/gen/**,x{1,2}' --json"), json!(["**/gen/**", "x{1,2}"]));
    project.run("spawn b B --owns x2").exits(1).says("overlap");
}

#[test]
fn status_warns_once_of_each_claim_that_an_edit_made_overlap() {
    let project = Project::new();
    batch_lines(&project, &["spawn a A --owns p1", "spawn b B --owns p2", "spawn c C --owns p3"]);
    project.write("subagents.md", project.text().replace("p2", "p1").replace("p3", "p1/x"));
    assert_eq!(project.ok("status").err.matches("overlaps").count(), 2);
}

#[test]
fn work_that_may_still_be_active_keeps_its_claim() {
    let project = after_batch(
        "spawn a A --owns src/net\nlost a gone\nspawn p P --owns db\nspawn k K --parent p\nclose p ok\nplan q Q --owns db",
    );
    for way_round in [
        "update a --set owns=",
        "update a --set owns=src/net/tcp.rs",
        "update p --set owns=",
        "start q",
        "spawn r R --owns db/x",
    ] {
        project.unchanged(way_round, 1);
    }
    project.ok("update a --set owns=src");
    project.ok("close k ok").says("now ready: q");
}

#[test]
fn a_claim_means_the_same_from_any_folder_and_follows_gits_word_on_case() {
    let project = after_batch("spawn a A --owns 'src/*.{rs,toml}'");
    let mut from_outside = project.command("spawn b B --owns");
    from_outside
        .arg(project.root.join("src/main.rs"))
        .arg("--file")
        .arg(project.file())
        .current_dir(project.root.parent().unwrap());
    Ran::of(&mut from_outside, b"").exits(1).says("overlap the claim of a");
    project.ok("spawn c C --owns src/notes.md");
    project.write(".git/config", "[core]\n\tignorecase = true\n");
    project.unchanged("spawn d D --owns SRC/Main.rs", 1);
}

#[test]
fn claims_overlap_by_whole_components() {
    for (other, clashes) in [
        ("src/a", true),
        ("./src//a/", true),
        ("src/a/x.rs", true),
        ("src", true),
        ("src/*", true),
        (".", true),
        ("docs,src/b/../a", true),
        ("src/ab", false),
        ("/src/a", false),
        ("a", false),
    ] {
        let project = after_commands(&[
            "plan a Work --owns src/a",
            "start a",
            &format!("plan b Next --owns '{other}'"),
        ]);
        project.run("start b").exits(i32::from(clashes));
    }
}

#[cfg(unix)]
#[test]
fn an_absolute_path_in_the_project_overlaps_its_relative_one() {
    let project = after_commands(&["plan a Work --owns src/a", "start a", "spawn c Other"]);
    project.ok(&format!("plan b Next --owns {}/src", project.root.display()));
    project.unchanged("start b", 1).says("famfile close a");
    project.unchanged(&format!("update c --set owns={}", project.root.display()), 1);
}

#[test]
fn a_hand_made_overlap_or_bad_input_stops_no_correction_but_a_new_one_does() {
    let rows = "| a | open | db | | |\n| b | open | db | | |\n| c | open | log | gone | |\n| a1 | open | | a | a |\n";
    let project =
        Project::with(format!("{HEAD}| id | status | owns | after | parent |\n|-|-|-|-|-|\n{rows}"));
    project.ok("update a --brief Renamed");
    project.ok("update a1 --brief Renamed");
    project.ok("update a --set owns=db,docs");
    project.ok("update c --set after=gone,b");
    project.unchanged("update c --set after=gone,b,other", 2).says("other");
    project.unchanged("update a --set owns=db,log", 1);
}

#[test]
fn a_claim_lasts_until_acceptance_or_release_and_no_correction_doubles_it() {
    let project = after_commands(&[
        "plan a Work --owns db",
        "plan b Next --owns db",
        "plan never Work3 --owns db",
        "cancel never moot",
        "start a",
    ]);
    project.ok("plan a1 Part --parent a --owns db/users");
    project.ok("start a1");
    project.unchanged("update a1 --top-level", 1);
    project.ok("close a1 ok");
    project.ok("close a broke --failed");
    assert_eq!(project.show("a")["unresolved"], json!(["holds a claim on db"]));
    project.unchanged("start b", 1).says("famfile release a");
    project.ok("release a --evidence 'rolled back'");
    project.ok("start b");
    project.unchanged("retry a1 again", 1);
    project.unchanged("update a --set owns=db", 1);
    project.ok("close a1 'not ok' --failed --amend").says("no longer owns");
}

#[test]
fn of_racing_claims_or_workers_one_wins() {
    let project = Project::new();
    (0..8).for_each(|n| _ = project.ok(&format!("plan t{n} 'Work {n}' --owns db")));
    project.ok("plan one Work");
    for command in ["start t@", "start one --worker w@"] {
        assert_eq!(
            at_once(8, |n| project.run(&command.replace('@', &n.to_string())).code).iter().sum::<i32>(),
            7
        );
    }
}
