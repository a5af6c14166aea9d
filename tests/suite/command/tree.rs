//! `tree` and `status` for a terminal, and the text of the page and the diagram. `tests/browser` renders those two.

use std::io::{BufRead, BufReader};

use unicode_width::UnicodeWidthStr;

use crate::support::*;

fn at_width(project: &Project, words: &str, width: usize) -> Ran {
    Ran::of(
        project.command(words).env("COLUMNS", width.to_string()).env("FAMFILE_NOW", "2026-03-10T11:00:00Z"),
        b"",
    )
    .exits(0)
}

#[cfg(unix)]
fn sample() -> Project {
    let project = Project::new();
    Ran::of(project.program("sh").arg(repository().join("examples/sample-family.sh")), b"").exits(0);
    project
}

#[cfg(unix)]
#[test]
fn the_sample_looks_as_its_snapshots_do() {
    let project = sample();
    for (command, width) in [("tree", 60), ("tree", 120), ("status", 60), ("status", 120)] {
        insta::assert_snapshot!(format!("{command}-{width}"), at_width(&project, command, width).out);
    }
    insta::assert_snapshot!("mermaid", project.ok("tree --format mermaid").out);
}

#[test]
fn every_line_fits_and_every_row_keeps_a_name_however_deep_or_wide() {
    let id = |n: usize| format!("{}-{n:02}", "长".repeat(n % 20 + 1));
    let deep: String = (1..40)
        .map(|n| {
            section(&id(n - 1), &[row(&id(n), "open", "(pending, 35%, attempt 2) 检查 👩‍🔬 at some length")])
        })
        .collect();
    let project = Project::with(family(&[open(&id(0)), row("x", "oepn", "")]) + &deep);
    for width in [1, 20, 60, 120] {
        for command in ["tree", "status"] {
            let out = at_width(&project, command, width).out;
            assert!(out.lines().all(|line| line.width() <= width), "{command} at {width}:\n{out}");
            assert!(
                width < 60 || (0..40).all(|n| out.contains(&format!("-{n:02}  "))),
                "{command} at {width}:\n{out}"
            );
        }
    }
}

#[test]
fn doubts_stand_above_the_rows_in_every_format() {
    let project = Project::with(family(&[open("first"), row("b", "oepn", "")]));
    for format in ["text", "mermaid", "html"] {
        let out = project.ok(&format!("tree --format {format}")).says("cannot tell").out;
        assert!(out.find("oepn").unwrap() < out.find("Work on first").unwrap(), "{format}");
    }
}

#[test]
fn an_empty_folded_or_missing_family_gets_a_helpful_line() {
    for format in ["text", "mermaid", "html"] {
        Project::with(family(&[])).ok(&format!("tree --format {format}")).says("no children yet");
        Project::new().run(&format!("tree --format {format}")).exits(2).says("famfile spawn");
    }
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    project.ok("tree").says("--all").omits("Work on a");
    project.ok("tree --all").says("Work on a");
}

#[test]
fn markup_in_the_file_is_text_in_the_page_and_the_diagram() {
    let project = Project::with(
        family(&[row("<i>", "open", "")]).replace("Work on", "\"] --> <script>")
            + "\n<script>x</script> ![a](http://a.invalid)\n",
    );
    project
        .ok("tree --format html")
        .says("&lt;script&gt;x")
        .omits("<script>x")
        .omits("<img")
        .omits("<code><i>");
    project.ok("tree --format mermaid").omits("<script>").omits("\"] --> <");
}

#[test]
fn each_threads_family_gets_a_line_though_one_is_broken() {
    let project = Project::new();
    project.ok("status --families").says("no thread");
    project.ok("spawn a Work --thread one");
    project.write(".famfile/two/subagents.md", b"\xff");
    project.ok("status --families").says("one  1 still open").says("two  cannot tell");
    assert_eq!(project.ok("status --families --json").json()["families"][0]["verdict"], "open");
}

#[test]
fn watch_draws_again_after_a_save_that_replaces_the_file() {
    let project = Project::with(family(&[open("a")]));
    let mut watcher = project.command("tree --watch").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut headings = BufReader::new(watcher.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("Release"));
    let before = headings.next().unwrap();
    project.ok("close a ok");
    let after = headings.next().unwrap();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(before.contains("1 still open") && after.contains("all children closed"));
}

#[test]
fn the_remark_on_a_status_shows_in_every_view() {
    let project = Project::with(family(&[row("a", "blocked (needs approval)", "(pending)")]));
    for command in ["status", "ps", "show a", "tree", "tree --format html", "digest"] {
        project.ok(command).says("blocked (needs approval)");
    }
}

#[test]
fn a_long_plan_is_counted_and_not_listed_after_every_wave() {
    let project = Project::with(family(&numbered(40, |id| row(id, "open", "(allocated)"))));
    project.all(&["start t0", "submit t0 ok"]);
    let status =
        project.ok("status").says("t10 ").says("…and 29 more planned: `famfile list --state planned`");
    status.omits("t11 ");
    assert_eq!(project.ok("status --json").json()["open"].as_array().unwrap().len(), 40);
    project.ok("wait --results --every").says("review: t0; pending: t1 and 38 more; ready: t1 and 38 more");
}
