//! An editor saves an old copy of the file, and the history gives back what that took away.

use serde_json::json;

use crate::support::*;

#[test]
fn after_an_old_buffer_the_next_step_restores_each_kind_of_ending() {
    let file = ".famfile/t/subagents.md";
    for (steps, state) in [
        (&["close a \"it's 12 rows\""][..], "accepted"),
        (&["close --failed --thread t -- a -1"], "failed"),
        (&["close a half --partial"], "partial"),
        (&["cancel a unneeded"], "cancelled"),
        (&["close a no --failed", "retry a again", "close a yes --attempt 2"], "accepted"),
        (&["submit a done --artifact out.md --evidence 'it ran'"], "submitted"),
    ] {
        let project = Project::new();
        project.write("out.md", "all of it");
        project.ok("spawn a A --thread t");
        let buffer = project.read(file);
        for step in steps {
            project.ok(&if step.contains("--thread") {
                step.to_string()
            } else {
                format!("{step} --thread t")
            });
        }
        let row = || project.ok("list --json --thread t").json()["rows"][0].take();
        let ended = row();
        project.write(file, buffer);
        take_next_step(&project, "a", "--thread t");
        assert_eq!((row(), &ended["state"]), (ended.clone(), &json!(state)));
    }
}

#[test]
fn show_gives_a_child_that_has_left_both_files_from_the_history() {
    let project = Project::new();
    project.ok("spawn a A");
    let buffer = project.text();
    project.all(&["spawn b Audit --parent a", "close b 'two leaks'", "close a fine"]);
    project.write("subagents.md", buffer);
    let shown = project.ok("show b --json").says("as it was last recorded").json();
    assert_eq!([&shown["brief"], &shown["result"], &shown["parent"]], ["Audit", "two leaks", "a"]);
    project.ok("show a --result").says("fine").says("from the history");
    std::fs::remove_file(project.file()).unwrap();
    project.ok("show b --result").says("two leaks");
    project.run("show c").exits(2);
}
