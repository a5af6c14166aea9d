//! Each lint rule: its documented example, its fixture, and its fix.

use famfile::testing::{RULES, Rule, rules_page};

use crate::support::*;

/// The whole file that an example's few lines stand in.
fn whole(lines: &str) -> String {
    let head = HEAD.replace("thread-7f", "thread-1");
    if lines.starts_with("| id") {
        format!("{head}## Children\n\n{lines}")
    } else if lines.starts_with('|') {
        format!("{head}## Children\n\n{HEADER}{lines}")
    } else if lines.starts_with("**") {
        format!("# Sub-agent family — Release\n\n{lines}\n{HEADER}")
    } else if lines.contains("**Parent") {
        format!("{lines}**Last updated**: {EARLIER}\n\n{HEADER}")
    } else {
        lines.to_owned()
    }
}

fn project_for(rule: &Rule, text: &str) -> Project {
    let project = if rule.example.tracked.is_some() { Project::in_git() } else { Project::new() };
    project.write(rule.example.path, text);
    rule.example.beside.iter().for_each(|(path, lines)| project.write(path, whole(lines)));
    if let Some([files, _]) = rule.example.tracked {
        project.git(&format!("add {files}")).exits(0);
    }
    project
}

#[test]
fn the_rules_page_is_current() {
    assert_generated("docs/rules.md", &rules_page());
}

#[test]
fn each_example_behaves_as_its_documentation_says() {
    for rule in RULES {
        let example = &rule.example;
        let name = rule.name.to_owned();
        let project = project_for(rule, &whole(example.before));
        assert!(project.rules(example.arguments).contains(&name), "{name} misses its example");
        project.ok(&format!("lint --explain {name}")).says(example.before);
        if rule.has_fix() {
            project.ok(&format!("lint --fix {}", example.arguments));
            assert_eq!(project.text(), whole(example.after), "the fix of {name}");
        } else {
            project.write(example.path, whole(example.after));
        }
        if let Some([_, files]) = example.tracked {
            project.git(&format!("add {files}")).exits(0);
        }
        assert_eq!(project.rules(example.arguments), [""; 0], "after {name}");
    }
}

#[test]
fn each_fixture_is_reported_as_its_snapshot_shows_and_its_fixes_converge() {
    let fixtures = fixtures("rules");
    for rule in RULES {
        let (_, text) = fixtures
            .iter()
            .find(|(name, _)| name == rule.name)
            .unwrap_or_else(|| panic!("{} has no fixture", rule.name));
        let project = project_for(rule, text);
        let arguments = rule.example.arguments;
        let report = project.run(&format!("lint {arguments}")).says(&format!("[{}]", rule.name)).out;
        // On Windows, a path is printed with backslashes.
        let report = report.replace(r".famfile\", ".famfile/").replace(r"\subagents", "/subagents");
        insta::assert_snapshot!(rule.name, report + &project.run(&format!("lint --diff {arguments}")).out);

        let read = || famfile::Store::at(project.file()).read().ok();
        let before = read();
        let fixed = project.run(&format!("lint --fix {arguments}")).omits("was not fixed").omits("fixable");
        project.unchanged(&format!("lint --fix {arguments}"), fixed.code);
        let Some((before, after)) = before.zip(read()) else { continue };
        let ids = |family: &famfile::Family| {
            family.all_rows().map(|child| child.id().clone()).collect::<std::collections::BTreeSet<_>>()
        };
        match rule.name {
            // These fixes drop a repeated row and bring a glued one to light; their snapshots show how.
            "duplicate-id" => {
                assert!(ids(&after) == ids(&before) && values(&after).is_subset(&values(&before)))
            }
            "unreadable-row" => assert!(ids(&after).is_superset(&ids(&before))),
            _ => assert_eq!(values(&after), values(&before), "{}", rule.name),
        }
    }
}
