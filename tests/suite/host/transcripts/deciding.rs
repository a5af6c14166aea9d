//! `import` into a family that hooks, commands or a person have written.

use super::*;

const FAMILY: &str = ".famfile/s1/subagents.md";

#[test]
fn it_adds_what_hooks_missed_and_ends_what_they_lost() {
    let scene = Scene::new();
    scene.play("seen", &[], "As the hook had it");
    scene.start("lost");
    scene.hook("", "SessionEnd", json!({"reason": "other"}));
    scene.child("seen", &job(&[], "As the transcript has it"));
    scene.child("lost", &job(&[], "Found"));
    scene.child("missed", &job(&[], "Done"));
    scene.0.ok("import").says("added 1 row and updated 1");
    assert_eq!(
        scene.rows(),
        ["seen accepted 1: As the hook had it", "lost accepted 1: Found", "missed accepted 1: Done"]
    );
    scene.0.ok("show lost --thread s1").says("the child's transcript");
    scene.0.ok("check --thread s1");
}

#[test]
fn it_undoes_no_command_and_no_edit() {
    for is_hooked in [false, true] {
        let scene = Scene::new();
        for id in ["amended", "retried", "reopened", "deleted"] {
            scene.child(id, &job(&[], if id == "retried" { "FAIL" } else { "Done" }));
            if is_hooked {
                scene.deliver("", id, if id == "retried" { "FAIL" } else { "Done" });
            }
        }
        if !is_hooked {
            scene.import();
        }
        scene.0.all(&["close amended Wrong --failed --amend --thread s1", "retry retried Again --thread s1"]);
        let by_hand = |line: &str| match line.split(' ').nth(1) {
            Some("deleted") => String::new(),
            Some("reopened") => line.replace("closed", "open").replace("Done", "(pending)") + "\n",
            _ => format!("{line}\n"),
        };
        let text: String = scene.0.read(FAMILY).lines().map(by_hand).collect();
        scene.0.write(FAMILY, &text);
        scene.go_on(&[ask("09:30", "The session goes on")]);
        scene.import();
        assert_eq!(scene.0.read(FAMILY), text, "{is_hooked}");
    }
}

#[test]
fn a_child_that_was_resumed_after_its_row_closed_opens_it_again() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "First"));
    scene.import();
    let resumed = [job(&[], "First"), vec![ask("09:40", "More")]].concat();
    scene.child("a", &resumed);
    assert_eq!(scene.import(), ["a running 2: "]);
    scene.child("a", &[resumed, vec![answer("09:41", "Second")]].concat());
    assert_eq!(scene.import(), ["a accepted 2: Second"]);
}

#[test]
fn a_result_that_never_reached_the_parent_stays_submitted() {
    let scene = Scene::new();
    scene.unheard_child("a", &job(&[], "Done"));
    scene.start("a");
    scene.hook(
        "",
        "SubagentStop",
        json!({"agent_id": "a", "agent_type": "scout", "last_assistant_message": "Done"}),
    );
    assert_eq!(scene.import(), ["a submitted 1: Done"]);
}

#[test]
fn it_finds_the_family_that_hooks_were_given() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    scene.child("b", &job(&[], "Done"));
    scene.deliver("--file subagents.md", "a", "Done");
    scene.0.ok("import");
    assert_eq!(outline(&scene.0.family()), ["a:closed", "b:closed"]);
    assert!(!scene.0.root.join(".famfile/s1").exists());
}

#[test]
fn beside_live_hooks_each_child_gets_one_row() {
    let scene = Scene::new();
    (0..6).for_each(|n| scene.child(&format!("a{n}"), &job(&[], "Done")));
    at_once(8, |n| if n < 6 { scene.deliver("", &format!("a{n}"), "Done") } else { scene.0.ok("import") });
    let mut rows = scene.rows();
    rows.sort();
    assert_eq!(rows, Vec::from_iter((0..6).map(|n| format!("a{n} accepted 1: Done"))));
}
