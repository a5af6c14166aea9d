//! What a time of day means, and that no write changes it.

use crate::support::*;

const TWO_DAYS_ON: &str = "2026-03-12T11:00:00Z";

fn at(time: &str, row: String) -> String {
    row.replace(EARLIER, time)
}

fn two_days_on(project: &Project, words: &str) -> Ran {
    Ran::of(project.command(words).env("FAMFILE_NOW", TWO_DAYS_ON), b"").exits(0)
}

#[test]
fn a_time_of_day_may_lie_a_working_day_after_last_updated() {
    for (last_updated, time, meant) in [
        ("2026-03-10T09:30:00Z", "09:00", "2026-03-10T09:00:00Z"),
        ("2026-03-10T09:30:00Z", "17:30", "2026-03-10T17:30:00Z"),
        ("2026-03-10T09:30:00Z", "17:31", "2026-03-09T17:31:00Z"),
        ("2026-03-10T09:30:00Z", "9:30-05:00", "2026-03-10T14:30:00Z"),
        ("2026-03-09T23:50:00Z", "00:10", "2026-03-10T00:10:00Z"),
        ("2026-03-09", "00:00", "2026-03-09T00:00:00Z"),
        ("2026-03-09", "23:00", "2026-03-09T23:00:00Z"),
    ] {
        let project =
            Project::with(family(&[at(time, open("a"))]).replace("2026-03-10T09:30:00Z", last_updated));
        assert_eq!(project.show("a")["spawned_at"], meant, "{time} with {last_updated}");
        two_days_on(&project, "spawn b Work");
        assert_eq!(project.show("a")["spawned_at"], meant, "{time} after a write");
    }
}

#[test]
fn a_write_adds_the_date_only_where_the_meaning_would_change() {
    for command in ["spawn c Work", "close a ok", "fold", "init Renamed"] {
        let project = Project::with(family(&[at("09:10", open("a")), closed("b")]));
        project.ok("spawn same-day Other");
        assert!(project.text().contains("| a | 09:10 |"));
        two_days_on(&project, command);
        assert!(project.text().contains("| a | 2026-03-10T09:10:00Z |"), "{command}");
    }
}

#[test]
fn a_time_of_day_in_the_archive_does_not_follow_last_updated() {
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    project.write("subagents.archive.md", at("09:00", project.read("subagents.archive.md")));
    assert!(project.show("a")["spawned_at"].is_null());
}

#[test]
fn update_corrects_a_time() {
    let project = Project::with(family(&[open("a")]));
    for (given, meant) in [
        ("spawned_at='2026-03-08 14:00+02:00'", "2026-03-08T12:00:00Z"),
        ("started=08:15", "2026-03-10T08:15:00Z"),
        ("spawned_at=11:00", "2026-03-09T11:00:00Z"),
    ] {
        project.ok(&format!("update a --set {given}"));
        assert!(project.text().contains(&format!("| a | {meant} |")), "{given}");
    }
    project.unchanged("update a --set spawned_at=soon", 2).says("`soon` is not a time");
    project.unchanged("update a --set spawned_at=", 2);
}

#[test]
fn a_corrected_row_stays_one_child_if_it_is_folded_or_has_a_copy() {
    for has_copy in [false, true] {
        let text = family(&[closed("a")]);
        let project = Project::with(&text);
        project.ok("fold");
        if has_copy {
            project.write("subagents.md", &text);
        }
        for command in ["update a --set spawned_at=2026-03-01", "fold"] {
            project.ok(command);
            assert_eq!(outline(&project.family()), ["a:closed"]);
            assert_eq!(project.show("a")["spawned_at"], "2026-03-01T00:00:00Z");
        }
    }
}
