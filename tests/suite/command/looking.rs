//! `list`, `show`, `status` and `digest`.

use serde_json::json;

use crate::support::*;

fn nested() -> Project {
    let top = family(&[closed("a"), row("b", "open", "(submitted) draft")]);
    Project::with(
        top + &section("a", &[open("a1"), row("a2", "closed-failed", "broke")])
            + &section("a1", &[open("a11")]),
    )
}

#[test]
fn filters_list_the_matching_rows_alone_in_tree_order() {
    let project = nested();
    for (filter, ids) in [
        ("", "a a1 a11 a2 b"),
        ("--status open", "a1 a11 b"),
        ("--state submitted,failed", "a2 b"),
        ("--under a --depth 1", "a1 a2"),
        ("--depth 1", "a b"),
        ("--grep '^(broke|a11)$'", "a11 a2"),
    ] {
        let listing = project.ok(&format!("list --json {filter}")).json();
        let listed: Vec<&str> =
            listing["rows"].as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap()).collect();
        assert_eq!(listed.join(" "), ids);
    }
    project.run("list --grep '('").exits(2);
}

#[test]
fn a_row_has_every_field_of_the_contract() {
    let row = &nested().ok("list --json --state failed").json()["rows"][0];
    let expected = json!({
        "id": "a2", "parent": "a", "depth": 2, "status": "closed-failed", "state": "failed", "attempt": 1, "percent": null,
        "detached": false, "brief": "Work on a2", "result": "broke", "spawned_at": EARLIER, "line": 18, "archived": false,
        "remark": null, "role": null, "worker": null, "after": [], "owns": [], "artifact": null, "assigned_reviewer": null, "outdated_by": [],
        "usage": {"tokens": null, "duration_ms": null, "tool_calls": null, "model": null}, "extra": {}, "type": null,
        "dismissed": false, "redone_by": null, "dismissal": null,
    });
    assert_eq!(row, &expected);
}

#[test]
fn status_flags_age_and_does_not_grow_with_closed_rows() {
    let project = Project::with(family(&[numbered(300, closed), vec![open("slow")]].concat()));
    assert!(
        project.ok("status").says("1 still open · 300 closed").says("45m").omits("stale").out.len() < 400
    );
    project.ok("status --stale-after 30m").says("stale");
}

#[test]
fn the_digest_is_short_puts_urgent_rows_first_and_counts_the_rest() {
    let project = Project::with(family(
        &[numbered(300, open), vec![row("urgent", "open", "(submitted) draft")]].concat(),
    ));
    let digest = project.ok("digest").says(project.file().to_str().unwrap()).omits("|").out;
    let listed: Vec<&str> = digest.lines().filter(|line| line.starts_with("- ")).collect();
    assert!(digest.len() <= 1500 && listed[0].starts_with("- urgent (submitted)"));
    assert!(digest.contains(&format!("{} more open", 301 - listed.len())));
}

#[test]
fn control_characters_in_the_file_do_not_reach_the_terminal() {
    let project =
        Project::with(family(&[row("a\x1b[2J", "open", "\x1b]0;x\x07 \u{9b}1m"), row("b", "\x1b[5m", "")]));
    // famfile's own colours are bold, dim and the eight plain ones. The file's blinking is not among them.
    let own_colours = regex::Regex::new("\x1b\\[(0|1|2|3[0-7])m").unwrap();
    for command in ["list", "status", "tree", "digest", "check", "show b", "ps", "spawn c Work --dry-run"] {
        for colour in ["NO_COLOR", "CLICOLOR_FORCE"] {
            let ran = Ran::of(project.command(command).env(colour, "1"), b"");
            let said = ran.out + &ran.err;
            assert!(colour == "NO_COLOR" || command != "status" || own_colours.is_match(&said));
            let rest =
                if colour == "NO_COLOR" { said.as_str().into() } else { own_colours.replace_all(&said, "") };
            assert!(
                !rest.contains(|c: char| c.is_control() && c != '\n'),
                "{command} with {colour}: {rest:?}"
            );
        }
    }
}

#[test]
fn show_prints_the_latest_of_a_long_history_and_its_json_has_all() {
    let project = Project::new();
    let notes: String = (0..150).map(|n| format!("progress a 'note {n}'\n")).collect();
    batch(&project, &format!("spawn a A\n{notes}")).exits(0);
    project.ok("show a").says("51 events before these").says("note 50\n").omits("note 49\n");
    assert_eq!(project.show("a")["history"].as_array().unwrap().len(), 151);
}

#[test]
fn lint_counts_staleness_from_the_last_sign_of_life() {
    let project = Project::with(family(&[open("a")]));
    assert_eq!(project.rules("--stale-after 30m"), ["stale-child"]);
    project.ok("progress a alive");
    assert_eq!(project.rules("--stale-after 30m"), [""; 0]);
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let project = Project::with(family(&numbered(5000, open)));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command("check").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn a_row_that_has_just_started_is_not_stale_in_a_clone() {
    let project = Project::new();
    for words in ["plan late Late", "spawn again Again", "close again no --failed", "spawn quiet Quiet"] {
        Ran::of(project.command(words).env("FAMFILE_NOW", "2026-03-01T00:00:00Z"), b"").exits(0);
    }
    project.all(&["start late", "retry again Once-more"]);
    let clone = Project::with(project.text());
    assert_eq!(clone.ok("ps --line").out, "1 stale · 2 running\n");
    assert_eq!(clone.run("lint --stale-after 1h --json").json()["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn a_digest_puts_the_most_urgent_first_and_stays_short() {
    let project = Project::new();
    let many: String = (0..60).map(|n| format!("plan t{n} 'Part {n}' --after map\n")).collect();
    let lines =
        "init --review\nplan map Map\nstart map --worker w7\nspawn sub Sub --parent map\nlost sub gone\n";
    batch(&project, &(lines.to_owned() + &many)).exits(0);
    let digest = project.ok("digest").out;
    // The first line has the path, whose length decides how many of the planned rows fit.
    let opening: Vec<&str> = digest.lines().skip(1).take(4).collect();
    insta::assert_snapshot!("digest", opening.join("\n"));
    assert!(digest.lines().last().unwrap().contains("more open"), "{digest}");
    assert!(digest.len() <= 1500);
}
