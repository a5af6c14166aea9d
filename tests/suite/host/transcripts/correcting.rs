//! A later `import` corrects what an earlier one got wrong, unless a person has changed the row.

use super::*;

const FAMILY: &str = ".famfile/s1/subagents.md";

impl Scene {
    /// Shows the child `id` to have been a side question of the user's, which is no child.
    fn reveal_as_side_question(&self, id: &str) {
        self.child_of("s1", id, json!({"isFork": true}), &job(&[edit("09:01", "a.rs")], "Done"));
    }
}

#[test]
fn a_wrong_ending_and_a_wrong_brief_are_corrected() {
    let scene = Scene::new();
    scene.child_of("s1", "a", json!({"toolUseId": "a"}), &job(&[], "Done"));
    scene.go_on(&[returned("09:10", "a")]);
    assert_eq!(scene.import(), ["a accepted 1: Done"]);
    scene.root("s1", &scene.0.root, &[spawn("08:59", "a", json!({"description": "The true brief"}))]);
    assert_eq!(scene.import(), ["a submitted 1: Done"]);
    assert_eq!(scene.show("a")["brief"], "The true brief");
}

#[test]
fn a_row_that_is_no_child_is_removed_only_while_it_is_as_famfile_wrote_it() {
    let scene = Scene::new();
    for id in ["real", "invented", "edited"] {
        scene.unheard_child(id, &job(&[], "Done"));
    }
    scene.import();
    scene.0.write(FAMILY, scene.0.read(FAMILY).replace("Job edited", "Job edited, which I need"));
    scene.reveal_as_side_question("invented");
    scene.reveal_as_side_question("edited");
    assert_eq!(scene.import(), ["edited submitted 1: Done", "real submitted 1: Done"]);
    scene.0.ok("accept edited real --thread s1");
    scene.0.ok("check --thread s1");
}

#[test]
fn a_folded_row_that_is_no_child_is_removed_too() {
    let scene = Scene::new();
    for n in 0..3 {
        scene.child(&format!("a{n:02}"), &job(&[], "Done"));
    }
    scene.import();
    scene.0.ok("fold --thread s1");
    assert!(scene.0.read(".famfile/s1/subagents.archive.md").contains("| a00 |"));
    scene.reveal_as_side_question("a00");
    let root = std::fs::read_to_string(scene.path("s1.jsonl")).unwrap();
    let others: Vec<&str> = root.lines().filter(|line| !line.contains("a00")).collect();
    std::fs::write(scene.path("s1.jsonl"), others.join("\n") + "\n").unwrap();
    assert_eq!(scene.import().len(), 2);
    scene.0.ok("check --thread s1");
}

#[test]
fn a_deleted_row_comes_back_when_its_child_is_resumed() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "First"));
    scene.child("b", &job(&[], "Done"));
    scene.import();
    let text = scene.0.read(FAMILY);
    let kept: Vec<&str> = text.lines().filter(|line| !line.starts_with("| a |")).collect();
    scene.0.write(FAMILY, kept.join("\n") + "\n");
    scene.unheard_child("a", &[job(&[], "First"), vec![ask("09:40", "More")]].concat());
    scene.import();
    assert_eq!(scene.show("a")["state"], "running");
}
