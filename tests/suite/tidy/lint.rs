//! `lint` as a whole: files and folders, formats, the checklist, and what formatters leave.

use famfile::Family;
use serde_json::json;

use crate::markdown::reading::as_saved;
use crate::support::*;

#[test]
fn what_famfile_writes_is_clean() {
    let project = Project::new();
    for command in [
        "spawn a 'cut | sort'",
        "spawn a1 Work --parent a --role tester",
        "close a1 '(pending)' --partial",
        "fold",
        "close a1 ok --amend",
    ] {
        project.ok(command);
        project.ok("lint --strict").says("1 file read: no findings");
    }
    project.ok("lint --strict subagents.archive.md");
    project.unchanged("fmt --check subagents.md subagents.archive.md", 0);
}

#[test]
fn every_doubt_is_an_error_that_nothing_silences() {
    for (name, text) in fixtures("doubtful") {
        let rule = name.split('.').next().unwrap();
        let project = Project::with(format!("<!-- famfile: allow {rule} -->\n{text}"));
        project
            .run(&format!("lint --allow {rule} --format concise"))
            .exits(1)
            .says(&format!("error[{rule}]"));
    }
}

#[test]
fn a_silenced_rule_is_neither_reported_nor_fixed() {
    let project =
        Project::with(family(&[row("a", "Done", "")]) + "\n<!-- famfile: allow status-spelling -->\n");
    project.unchanged("lint --fix --strict --allow closed-without-result", 0);
    project.run("lint --allow status-speling").exits(2).says("did you mean `status-spelling`?");
}

#[test]
fn fixes_keep_every_value_of_every_form_however_it_is_saved() {
    for (name, text) in fixtures("readable") {
        for (how, bytes) in as_saved(&text).into_iter().step_by(2) {
            let project = Project::with(bytes);
            let before = values(&project.family());
            project.ok("lint --fix").omits("was not fixed").omits("fixable");
            assert_eq!(values(&project.family()), before, "{name}, {how}");
            assert!(project.family().text().contains("2026-03-10T09:30:00Z"));
            project.unchanged("lint --fix", 0);
        }
    }
}

#[test]
fn what_the_fuzzer_found_is_fixed_in_one_run() {
    for (name, text) in fixtures("fuzzed") {
        let project = Project::with(text);
        let before = project.family().verdict().answer();
        let code = project.run("lint --fix --max-lines 16").code;
        project.unchanged("lint --fix --max-lines 16", code);
        assert!(
            before == famfile::Answer::Unknown || project.family().verdict().answer() == before,
            "{name}"
        );
    }
}

#[test]
fn what_formatters_leave_is_read_rightly_or_draws_a_finding() {
    for (name, text) in fixtures("formatters") {
        let family = Family::parse(text).unwrap();
        let is_right = outline(&family) == ["a/a1:closed", "a1/a11:open", "a:closed", "b:closed"];
        let is_flagged = family
            .lint()
            .iter()
            .any(|finding| ["unrendered-section", "unreadable-row"].contains(&finding.rule()));
        assert!(
            if name.ends_with(".flat") { is_right && !is_flagged } else { is_right || is_flagged },
            "{name}"
        );
        assert_ne!(family.verdict().answer(), famfile::Answer::Closed, "{name}");
    }
}

#[test]
fn a_folder_is_searched_and_one_bad_file_does_not_stop_the_rest() {
    let project = Project::in_git();
    project.ok("spawn a Work --thread t-1");
    project.write(".gitignore", "build/\n.famfile/\n");
    for (n, path) in ["build/subagents.md", ".git/subagents.md", ".hidden/SubAgents.MD"].iter().enumerate() {
        project.write(path, family(&[row("a", "oepn", "")]).replace("thread-7f", &format!("thread-{n}")));
    }
    (0..40).for_each(|n| {
        project.write(&format!("many/{n}/subagents.md"), family(&[]).replace("thread-7f", &format!("m{n}")))
    });
    project.write("theirs/subagents.md", "# Agents we like\n");
    project.write("broken/subagents.md", b"\xff");
    let ran = project.run("lint --fix --format concise . many").exits(2);
    ran.says("42 files read: 1 error, 0 warnings")
        .says("SubAgents.MD:10:")
        .says("subagents.md:1: the file is not UTF-8")
        .says("skipped");
    assert_eq!(project.read("theirs/subagents.md"), "# Agents we like\n");
}

#[test]
fn findings_come_in_each_format_and_from_standard_input() {
    let text = family(&[row("é", "100%", "ok")]);
    let project = Project::new();
    project.write("a,b/subagents.md", &text);
    project
        .run("lint a,b --format github")
        .exits(1)
        .says("subagents.md,line=10,col=42,title=famfile (unknown-status)::unknown status `100%25`")
        .says("::error file=a%2Cb");
    let finding =
        Ran::of(&mut project.command("lint - --json"), text.as_bytes()).exits(1).json()["findings"][0].take();
    assert_eq!(
        ["path", "line", "column", "severity", "fixable"].map(|key| &finding[key]),
        [&json!("-"), &json!(10), &json!(42), &json!("error"), &json!(false)]
    );
}

#[test]
fn a_point_passes_only_if_it_was_checked() {
    let project = Project::with(family(&[closed("a")]));
    let outcomes = |words: &str| -> String {
        let answer = project.run(&format!("lint --json {words}")).json();
        answer["checklist"]
            .as_array()
            .unwrap()
            .iter()
            .map(|point| &point["outcome"].as_str().unwrap()[..1])
            .collect()
    };
    project.write("summary.txt", project.ok("digest").out);
    assert_eq!(outcomes(""), "ppnpppnn");
    assert_eq!(outcomes("--expect a --summary summary.txt --final"), "pppppppp");
    project.ok("lint --checklist").says("3. Every spawn has a row: not checked (needs --expect)");
    project.write("subagents.md", family(&[row("a", "oepn", "")]));
    assert_eq!(outcomes("--final"), "ppfpppnn");
}

#[test]
fn fixing_a_long_file_names_the_new_archive() {
    let project = Project::with(family(&numbered(90, closed)));
    project.unchanged("lint --diff", 1).says("+++ subagents.archive.md");
    project.ok("lint --fix").says("created subagents.archive.md");
    assert_eq!(project.family().all_rows().count(), 90);
}

#[test]
fn the_pre_commit_hooks_are_commands_that_run() {
    let hooks = std::fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap();
    let entries: Vec<&str> =
        hooks.lines().filter_map(|line| line.strip_prefix("  entry: famfile ")).collect();
    assert_eq!(entries.len(), 3);
    for entry in entries {
        Project::with(family(&[open("a")])).unchanged(&format!("{entry} subagents.md"), 0);
    }
}

#[test]
fn a_fix_makes_rows_of_the_listed_children_that_are_certain() {
    let list = "- **b** (09:05) — Audit web — still running\n- c: Port, status: done <!-- merged -->\n";
    let project = Project::with(format!("{HEAD}## Children\n\n{list}\n## Notes\n"));
    project.ok("lint --fix");
    let rows = "| b | 09:05 | Audit web | open (still running) | (pending) |\n| c | | Port | closed | <!-- merged --> |\n";
    assert_eq!(project.text(), format!("{HEAD}## Children\n\n{HEADER}{rows}\n## Notes\n"));

    for uncertain in [
        "- a: Again — open\n",
        "- [ ] Audit the web\n",
        "- b: Audit — open\n  and more\n",
        "### Workers\n\n- b: open\n",
    ] {
        Project::with(family(&[closed("a")]) + "\n" + uncertain).unchanged("lint --fix", 1);
    }
}

#[test]
fn a_fix_uncovers_a_heading_behind_colour_codes() {
    let text = family(&[open("a")]) + &section("a", &[open("a1")]);
    let project = Project::with(text.replace("## Children of a", "\x1b[1m## Children of a\x1b[0m"));
    project.ok("lint --fix");
    assert_eq!(project.text(), text);
}

#[test]
fn the_indented_form_draws_a_warning_and_passes_the_checklist() {
    let project = Project::with(family(&[open("a"), "  ## Children of a\n  ".into(), open("a1"), open("b")]));
    assert_eq!(project.rules(""), ["unrendered-section"]);
    assert_eq!(project.ok("lint --json").json()["checklist"][4]["outcome"], "passed");
    project.write("subagents.md", family(&[open("a"), "\n".into(), open("b")]));
    assert_eq!(project.ok("lint --json").json()["checklist"][4]["outcome"], "failed");
}

#[test]
fn a_fix_does_not_make_a_family_of_someones_board() {
    let project = Project::new();
    project.write("TASKS.md", format!("# Garden\n\n{HEADER}{}", numbered(90, closed).concat()));
    project.unchanged("lint --fix TASKS.md", 1);
}

#[test]
fn an_archive_fails_only_beside_a_tracked_family_and_until_it_is_added_or_ignored() {
    let project = Project::in_git();
    project.write("plans/subagents.md", family(&numbered(90, closed)));
    project.git("add -A").exits(0);
    project.run("lint --fix plans").exits(1).says("not subagents.archive.md").says("git add");
    project.write(".gitignore", "*.archive.md\n");
    project.ok("lint --strict plans");
    project.write(".gitignore", "");
    Ran::of(project.command("lint subagents.md").current_dir(project.root.join("plans")), b"").exits(1);
    project.git("rm -qf --cached plans/subagents.md").exits(0);
    project.ok("lint --strict plans");
}

#[test]
fn claims_that_all_overlap_draw_one_warning_each() {
    let rows: String = (0..2000).map(|n| format!("| t{n} | Job {n} | open | src |\n")).collect();
    let family =
        famfile::Family::parse(format!("{HEAD}| id | brief | status | owns |\n|-|-|-|-|\n{rows}")).unwrap();
    assert_eq!(family.lint().iter().filter(|finding| finding.rule() == "overlapping-claim").count(), 1999);
}

#[test]
fn a_failed_point_fails_the_checklist_though_it_is_only_a_warning() {
    let project = Project::with(family(&[row("a", "closed", "(pending)")]));
    project.ok("lint");
    project.run("lint --checklist").exits(1).says("failed");
    project.run("lint --checklist --json").exits(1);
    Project::with(family(&[closed("a")])).ok("lint --checklist");
}

#[test]
fn a_field_that_has_no_effect_is_linted() {
    let project = Project::with(family(&[]).replace("Z\n", "Z\n**Review**: requried\n**Epoch**: two\n"));
    project.ok("lint").says("this `Review` has no effect").says("this `Epoch` has no effect");
}
