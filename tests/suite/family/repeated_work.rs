//! Warnings that work is being started twice, and the refusal of an id that is taken.

use crate::support::*;

/// A project whose archive has the accepted row `auth` among `others` more.
fn with_archive(others: usize) -> Project {
    let project = Project::with(family(&numbered(others, closed)));
    project.all(&["spawn auth 'Port to async: src/auth' --owns src/auth/", "close auth Ported", "fold"]);
    project
}

#[test]
fn the_same_words_or_claims_warn_whatever_the_archives_size() {
    for others in [0, 2000] {
        let project = with_archive(others);
        let warning = |words: &str| project.ok(&format!("spawn --dry-run new {words}")).err;
        assert!(
            warning("'port SRC/auth to async'").contains("auth is accepted with the same brief"),
            "{others}"
        );
        assert!(
            warning("'Rewrite login' --owns ./src/auth").contains("auth owned the same paths"),
            "{others}"
        );
        assert_eq!(warning("'Port to async: src/billing' --owns src/billing"), "");
        assert_eq!(warning("'Check the port' --owns src/auth --parent auth"), "");
    }
}

#[test]
fn a_taken_id_is_refused_with_how_its_row_ended() {
    let refused = with_archive(0).unchanged("spawn auth 'Other work'", 1);
    refused.says("taken by `Port to async: src/auth`, which is accepted: Ported; choose another id");
}

#[test]
fn the_same_work_twice_is_noticed_however_it_is_spelt_and_once_it_is_folded() {
    let project = after_batch(
        "spawn a 'Audit web'\nspawn b 'Audit api'\nclose b ok\nspawn c 'Audit db'\nclose c no --failed",
    );
    project.ok("fold");
    project.ok("spawn d 'audit  WEB.'").says("a is open with the same brief");
    project.ok("spawn e 'audit: API'").says("b is accepted with the same brief");
    project.ok("spawn f 'Audit db'").omits("same brief");
}

#[test]
fn a_repeated_brief_is_recorded_with_a_warning() {
    let project = Project::with(family(&[open("first")]));
    assert!(project.ok("spawn b 'work  ON first'").err.contains("first is open"));
    assert_eq!(project.ok("spawn c 'Work on first' --parent b").err, "");
}
