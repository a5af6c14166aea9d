//! Steps that tests of many subjects take in a project.

use super::*;

pub fn batch(project: &Project, lines: &str) -> Ran {
    Ran::of(&mut project.command("batch"), lines.as_bytes())
}

#[track_caller]
pub fn batch_lines(project: &Project, lines: &[&str]) -> Ran {
    Ran::of(&mut project.command("batch"), lines.join("\n").as_bytes()).exits(0)
}

pub fn after_commands(commands: &[&str]) -> Project {
    let project = Project::new();
    project.write("out.md", "the report\n");
    commands.iter().for_each(|command| _ = project.ok(command));
    project
}

pub fn after_batch(lines: &str) -> Project {
    let project = Project::new();
    for id in ["a", "b"] {
        project.write(&format!("{id}.md"), "report");
    }
    batch(&project, lines).exits(0);
    project
}

/// Runs the first command that the row's next step names, as it is printed.
pub fn take_next_step(project: &Project, id: &str, family: &str) {
    let next = project.ok(&format!("show {id} --json {family}")).json()["next"].as_str().unwrap().to_owned();
    project.ok(next.split('`').nth(1).unwrap().strip_prefix("famfile ").unwrap());
}

pub fn planned_project() -> Project {
    let project = Project::new();
    batch_lines(
        &project,
        &[
            "plan map Map --owns db",
            "plan port Port --after map --owns src",
            "plan ship Ship --after port",
            "plan count Count",
            "start --ready",
        ],
    );
    project
}

pub fn states(project: &Project) -> Vec<String> {
    project.family().all_rows().map(|child| format!("{} {}", child.id(), child.state())).collect()
}

pub fn open_row(id: &str, cell: &str) -> String {
    row(id, "open", cell)
}
