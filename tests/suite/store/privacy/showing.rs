//! `report`, the page and the diagram are for other people.

use crate::support::*;

const FOR_OTHERS: [&str; 7] = [
    "report",
    "report --full",
    "report --json",
    "tree --format html",
    "tree --format html --full",
    "tree --format mermaid",
    "tree --format mermaid --full",
];

#[test]
fn what_people_typed_is_masked_and_the_home_folder_is_a_tilde() {
    let project = Project::new();
    let home = with_slashes(&project.root.join("home").to_string_lossy());
    let text = family(&[
        row("a", "closed-failed (TOKEN=hunter2)", "db://ann:hunter2@host"),
        row("b", "PASSWORD=hunter2", ""),
    ]);
    let text = text
        .replace("Release 4.2", "API_KEY=hunter2")
        .replace("Work on a", &format!("{home}/x with DB_PASSWORD=hunter2"))
        .replace("Work on b", &format!("{} db://ann:hunter2@host", "long ".repeat(9)));
    project.write("subagents.md", text + "\n## Notes\n\nLog in with `mysql -phunter2`.\n");
    for words in FOR_OTHERS {
        project.ok(words).says("REDACTED").omits("hunt").omits(&home);
    }
    project.ok("tree --format html").says("~/x with");
    project.ok("list --all").says("hunter2");
}

#[test]
fn a_column_that_is_named_like_a_secret_is_masked() {
    let project = Project::new();
    project.ok("spawn a Work --set password=swordfish --set team=payments");
    for words in ["report --json", "tree --format html"] {
        project.ok(words).says("payments").omits("swordfish");
    }
}

#[test]
fn files_outside_the_project_are_only_counted() {
    let project = Project::new();
    project.keep_the_example_session();
    let transcript = "home/.claude/projects/session/7c1f02ab/subagents/agent-a52.jsonl";
    let outside = project.read(transcript).replace("\"file_path\":\"", "\"file_path\":\"/clients/acme");
    project.write(transcript, outside);
    project.ok("import");
    project.ok("show a52").says("acme");
    for words in FOR_OTHERS {
        project.ok(&format!("{words} --thread 7c1f02ab")).omits("acme").omits(".claude");
    }
    project.ok("report --all").says("files outside the project");
}

#[test]
fn the_page_shows_replaced_text_only_in_full() {
    let project = Project::new();
    project.all(&["spawn a 'Audit acme'", "close a 'It is acme'", "update a --brief Audit --result Found"]);
    project.ok("tree --format html").says("Found").omits("acme");
    project.ok("tree --format html --full").says("It is acme");
}

#[test]
fn an_error_names_threads_by_id_alone() {
    let project = Project::new();
    project.all(&["init 'Buy acme' --thread one", "init 'Sell acme' --thread two"]);
    project.run("close a Done").exits(2).says("one").omits("acme");
}
