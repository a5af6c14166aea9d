//! `fmt`.

use crate::support::*;

#[test]
fn every_form_becomes_flat_and_keeps_its_values_and_prose() {
    for (name, text) in fixtures("readable") {
        for style in ["", "--align", "--compact"] {
            let project = Project::with(text.replace('\n', "\r\n"));
            let before = values(&project.family());
            project.ok(&format!("fmt {style}"));
            let after = project.text();
            assert_eq!(values(&project.family()), before, "{name} {style}");
            assert!(
                text.lines().filter(|line| !line.contains('|')).all(|line| after.contains(line.trim())),
                "{name}"
            );
            assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
            assert!(
                !project.rules("").iter().any(|rule| rule == "unrendered-section" || rule == "stray-row"),
                "{name}"
            );
            project.unchanged("fmt --check", 0);
        }
    }
}

#[test]
fn padding_is_prettiers_and_a_time_alone_gets_its_date() {
    let table = "| id | started | brief | status |\n|:-:|---|--:|:--|\n| a | 09:00 | 检查 👩‍🔬 é | open |\n| bbbb | | *.rs _x | open |\n";
    let project = Project::with(format!("{HEAD}{table}"));
    project.unchanged("fmt --align --check", 1);
    project.ok("fmt --align");
    let padded = "\
|  id  | started              |     brief | status |
| :--: | -------------------- | --------: | :----- |
|  a   | 2026-03-10T09:00:00Z | 检查 👩‍🔬 é | open   |
| bbbb |                      | \\*.rs \\_x | open   |
";
    assert_eq!(project.text(), format!("{HEAD}{padded}"));
}

#[test]
fn a_table_keeps_its_style_though_it_is_empty_outgrown_or_lines_up_by_chance() {
    let padded = "|  id | brief | status |\n| --: | ----- | ------ |\n";
    for (before, after) in [
        (padded.to_owned(), padded.to_owned()),
        (
            format!("{padded}| a | Longer | open |\n"),
            "|  id | brief  | status |\n| --: | ------ | ------ |\n|   a | Longer | open   |\n".to_owned(),
        ),
        (
            "| id | brief | status |\n|-|-|-|\n| ab | Audit | closed |\n".to_owned(),
            "| id | brief | status |\n|----|-------|--------|\n| ab | Audit | closed |\n".to_owned(),
        ),
        (
            "| id | brief | status |\n|-|-|-|\n| a  | Audit | closed |\n".to_owned(),
            "| id  | brief | status |\n| --- | ----- | ------ |\n| a   | Audit | closed |\n".to_owned(),
        ),
    ] {
        let project = Project::with(format!("{HEAD}{before}"));
        project.ok("fmt");
        assert_eq!(project.text(), format!("{HEAD}{after}"));
        project.unchanged("fmt --check", 0);
    }
}

#[test]
fn padding_that_would_pass_the_size_limit_is_refused() {
    let text = family(&[numbered(1000, closed), vec![row("long", "closed", &"x".repeat(70_000))]].concat());
    Project::with(text).unchanged("fmt --align", 2).says("64 MiB");
}

#[test]
fn a_doubtful_file_is_refused_and_someone_elses_is_skipped() {
    for (_, text) in fixtures("doubtful") {
        Project::with(text).unchanged("fmt --align", 2);
    }
    Project::with("# Agents\n\n|a|b|\n|-|-|\n").unchanged("fmt", 0).says("skipped");
}

#[test]
fn a_lone_cr_never_joins_a_later_lf_and_swallows_a_line() {
    let a = open("a");
    let b = open("b");
    let cases = [
        (format!("{HEAD}A remark.\r{HEADER}{a}"), "fmt"),
        (format!("{HEAD}{HEADER}{a}\n## Notes\n\nA remark.\r{b}\nAnother.\n"), "fmt"),
        (format!("{HEAD}{HEADER}{}\r{}\nA remark.\n", a.trim_end(), closed("b")), "fold --max-lines 5"),
    ];
    let lines = |project: &Project| -> Vec<String> {
        let text = project.text().replace("\r\n", "\n").replace('\r', "\n");
        text.lines().filter(|line| !line.starts_with("**Last updated")).map(str::to_owned).collect()
    };
    for (text, command) in cases {
        let mixed = Project::with(&text);
        let plain = Project::with(text.replace('\r', "\n"));
        mixed.ok(command);
        plain.ok(command);
        assert_ne!(mixed.text(), text);
        assert_eq!(lines(&mixed), lines(&plain), "{command} on {text:?}");
    }
}

#[test]
fn a_line_that_joins_a_flattened_table_is_formatted_in_the_same_run() {
    let nested = "    ## Children of a\n    | note | id | spawned_at | brief | status |\n| later\n";
    let project = Project::with(format!("{HEAD}{nested}"));
    project.ok("fmt");
    assert!(project.text().contains("| later"));
    project.unchanged("fmt --check", 0);
}

#[test]
fn a_line_of_dashes_is_the_delimiter_only_above_every_row() {
    let (names, dashes) = HEADER.split_once('\n').unwrap();
    let a = open("a");
    let empty = "| | | | | |\n";
    let as_row = format!("| {} |\n", dashes.trim().trim_matches('|').replace('|', " | "));
    for (body, expected) in [
        (format!("\n{dashes}{a}"), a.clone()),
        (format!("{a}{dashes}"), format!("{a}{as_row}")),
        (format!("{empty}{dashes}{a}"), format!("{empty}{as_row}{a}")),
    ] {
        let project = Project::with(format!("{HEAD}{names}\n{body}"));
        project.ok("fmt --compact");
        assert_eq!(project.text(), format!("{HEAD}{HEADER}{expected}"));
    }
}
