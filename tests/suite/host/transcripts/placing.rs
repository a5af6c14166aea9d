//! Which project a session belongs to, and what `import` says where it cannot tell.

use super::*;

#[test]
fn a_session_belongs_to_the_project_of_its_folder() {
    let scene = Scene(Project::in_git());
    scene.0.git("commit -q --allow-empty -m first").exits(0);
    scene.0.git("worktree add -q ../linked").exits(0);
    scene.0.write("src/a.rs", "");
    scene.0.write("vendor/other/.git/HEAD", "");
    let root = &scene.0.root;
    let beside = |name: &str| scene.0.root.with_file_name(name);
    let folders = [
        root.join("src"),
        beside("linked"),
        root.join(".claude/worktrees/gone"),
        root.join("vendor/other"),
        beside("project2"),
    ];
    for (n, folder) in folders.iter().enumerate() {
        scene.root(&format!("s{n}"), folder, &[ask("08:59", "Go")]);
        scene.add_dates(&format!("s{n}/subagents/agent-a{n}.jsonl"), folder, &job(&[], "Done"));
    }
    let threads = |words: &str| {
        let found = scene.0.ok(&format!("import --json {words}")).json();
        let mut threads: Vec<_> = found["conversations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["thread"].to_string())
            .collect();
        threads.sort();
        threads.concat().replace('"', "")
    };
    assert_eq!([threads("--thread s1"), threads(""), threads("--everywhere")], ["s1", "s0s1s2", "s0s1s2s3"]);
    assert!(root.join(".famfile/s1").exists() && root.join("vendor/other/.famfile/s3").exists());
    scene.0.ok("ps --all --everywhere").says("a3");
    scene.0.run("import --thread s9").exits(2).says("no session");
    // This folder is gone, and may have been the project under an earlier name.
    scene.0.ok("import").says("project2");
    assert_eq!(threads("--thread s4"), "s4");
}

#[test]
fn with_no_hosts_folder_it_fails_and_says_where_it_looked() {
    Project::new().unchanged("import", 2).says(".claude");
}

#[test]
fn a_session_that_moved_here_is_imported() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    let elsewhere = scene.0.root.with_file_name("elsewhere");
    std::fs::create_dir_all(&elsewhere).unwrap();
    let mut first = ask("08:00", "Go");
    first["cwd"] = json!(elsewhere);
    let mut last = returned("09:10", "a");
    last["cwd"] = json!(scene.0.root);
    let name: String = scene.0.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    scene.write_lines(&scene.path("s1.jsonl"), &[first, last]);
    std::fs::rename(scene.path(""), scene.path("").with_file_name(name)).unwrap();
    assert_eq!(scene.import(), ["a accepted 1: Done"]);
}
