//! Every form of the file gives its tree, and every doubt keeps the gate from passing.

use famfile::{Answer, Family, State};
use serde_json::json;

use crate::support::*;

pub const TREE: [&str; 3] = ["docs/links:open", "docs:closed", "perf:open"];

/// A text as Windows and editors save it.
pub fn as_saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{crlf}").encode_utf16().flat_map(bytes).collect();
    let mixed =
        text.split_inclusive('\n').enumerate().map(|(n, line)| line.replace('\n', ["\n", "\r\n"][n % 2]));
    vec![
        ("as is", text.into()),
        ("CRLF", crlf.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("mixed endings", mixed.collect::<String>().into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("no final newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("no-break spaces", text.replace(" | ", "\u{a0}|\u{a0}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
    ]
}

#[test]
fn every_form_gives_the_same_family_however_it_is_saved() {
    for (name, text) in fixtures("readable") {
        for (how, bytes) in as_saved(&text) {
            let family = Project::with(bytes).family();
            assert_eq!(outline(&family), TREE, "{name}, {how}");
            assert_eq!(
                family.verdict().answer(),
                Answer::Open,
                "{name}, {how}: {:?}",
                family.verdict().doubts
            );
            assert_eq!(
                (family.title().unwrap(), family.thread().unwrap()),
                ("Release 4.2".into(), "thread-7f".into())
            );
            assert_eq!(family.get(&"docs".into()).unwrap().brief(), "Rewrite the café guide");
            assert!(
                family.rows().all(|child| child.spawned_at().unwrap().to_string() == EARLIER),
                "{name}, {how}"
            );
        }
    }
}

#[test]
fn every_doubt_is_named_however_the_file_is_saved() {
    for (name, text) in fixtures("doubtful") {
        for (how, bytes) in as_saved(&text) {
            let family = Project::with(bytes).family();
            let verdict = family.verdict();
            assert_eq!(verdict.answer(), Answer::Unknown, "{name}, {how}");
            assert!(
                verdict.doubts.iter().all(|doubt| name.starts_with(doubt.rule())),
                "{name}, {how}: {:?}",
                verdict.doubts
            );
        }
    }
}

#[test]
fn a_doubt_outranks_open_rows_and_gives_its_line_and_cause() {
    let project = Project::with(family(&[open("a"), row("b", "clsoed", "ok")]));
    project.run("check").exits(2).says("subagents.md:11: unknown status `clsoed` (did you mean `closed`?)");
    let answer = project.run("check --json").exits(2).json();
    assert_eq!((&answer["verdict"], &answer["open"]), (&json!("unknown"), &json!(["a"])));
    assert_eq!(
        (&answer["doubts"][0]["line"], &answer["doubts"][0]["rule"]),
        (&json!(11), &json!("unknown-status"))
    );
    assert!(project.ok("list").err.contains("clsoed"));
}

#[test]
fn indented_rows_return_to_the_nearest_enclosing_table() {
    let text = [
        closed("a"),
        "  ## Children of a\n  ".into(),
        closed("a1"),
        "\t### Children of **a1**: slow\n\t".into(),
        open("a11"),
        "  ".into(),
        closed("a2"),
        "    ## Children of a2\n".into(),
        closed("b"),
    ];
    let family = Family::parse(family(&text)).unwrap();
    assert_eq!(outline(&family), ["a/a1:closed", "a/a2:closed", "a1/a11:open", "a:closed", "b:closed"]);
    assert_eq!(family.rows().map(|child| child.depth()).collect::<Vec<_>>(), [1, 2, 3, 2, 1]);
}

#[test]
fn the_status_wins_over_the_marker() {
    for (status, cell, state, attempt, result) in [
        ("open", "", State::Running, 1, None),
        ("open", "(pending, 40%) reading", State::Running, 1, Some("reading")),
        ("open", "(submitted, attempt 2, detached) draft", State::Submitted, 2, Some("draft")),
        ("open", "(partial) half", State::Running, 1, Some("half")),
        ("indeterminate", "(pending)", State::Indeterminate, 1, None),
        ("closed", "(submitted) draft", State::Accepted, 1, Some("draft")),
        ("closed", "(attempt 3) ok", State::Accepted, 3, Some("ok")),
        ("closed", "(see notes) ok", State::Accepted, 1, Some("(see notes) ok")),
        ("closed", "(40%) faster", State::Accepted, 1, Some("(40%) faster")),
        ("closed-failed", "(cancelled) moot", State::Cancelled, 1, Some("moot")),
        ("**Closed Failed**", "broke", State::Failed, 1, Some("broke")),
        ("❌", "broke", State::Failed, 1, Some("broke")),
        ("部分完成", "half", State::Partial, 1, Some("half")),
        ("not done", "x", State::Running, 1, Some("x")),
        ("~~closed~~", "x", State::Unknown, 1, Some("x")),
    ] {
        let family = Family::parse(family(&[row("a", status, cell)])).unwrap();
        let child = family.rows().next().unwrap();
        assert_eq!(
            (child.state(), child.attempt(), child.result().as_deref()),
            (state, attempt, result),
            "{status} {cell}"
        );
    }
}

#[test]
fn times_are_read_as_people_write_them() {
    for (cell, meant) in [
        ("2026-03-10T10:15:30+01:00", Some("2026-03-10T09:15:30Z")),
        ("2026-03-10 09:15", Some("2026-03-10T09:15:00Z")),
        ("2026-03-10T09:15:30.5", Some("2026-03-10T09:15:30Z")),
        ("2026-03-09", Some("2026-03-09T00:00:00Z")),
        ("09:30", Some("2026-03-10T09:30:00Z")),
        ("17:31:00Z", Some("2026-03-09T17:31:00Z")),
        ("03/10/2026", None),
        ("10-03-26", None),
        ("noon", None),
    ] {
        let family = Family::parse(family(&[open("a").replace(EARLIER, cell)])).unwrap();
        assert_eq!(
            family.rows().next().unwrap().spawned_at().map(|at| at.to_string()).as_deref(),
            meant,
            "{cell}"
        );
        assert_eq!(family.verdict().answer(), Answer::Open);
    }
}

#[test]
fn pipes_in_code_and_in_the_last_cell_are_text() {
    let text = family(&[format!(
        "| a | {EARLIER} | try `p || q` on __init__.py \\| sort | closed | 3 kept | 2 dropped |\n"
    )]);
    let family = Family::parse(text).unwrap();
    let child = family.rows().next().unwrap();
    assert_eq!(
        (child.brief(), child.result().unwrap()),
        ("try `p || q` on __init__.py | sort".into(), "3 kept | 2 dropped".into())
    );
    assert_eq!(family.verdict().answer(), Answer::Closed);
}

#[test]
fn a_comment_hides_nothing_past_its_end() {
    let family = Family::parse(family(&[closed("a"), format!("<!-- one\ntwo --> {}", open("b"))])).unwrap();
    assert_eq!(outline(&family), ["a:closed", "b:open"]);
}

#[test]
fn a_row_appended_in_another_encoding_is_a_doubt() {
    let file = family(&[closed("a")]) + "\n## Notes\n\nText.\n";
    let row = open("bb");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let even = format!("{row}{}", "\n".repeat(row.len() % 2));
    for bytes in [
        [file.as_bytes(), &utf16(&row)].concat(),
        [&utf16(&format!("\u{feff}{file}")), even.as_bytes()].concat(),
    ] {
        Project::with(bytes).run("check").exits(2).says("another encoding").says("famfile spawn");
    }
}

#[test]
fn a_ruler_in_an_empty_section_is_no_doubt() {
    Project::with(family(&[closed("a")]) + "\n## Children of a\n\n---\n").ok("check");
}

#[test]
fn malformed_bytes_are_refused_with_their_line() {
    let project = Project::with([family(&[open("a")]).as_bytes(), b"caf\xe9\n"].concat());
    for command in ["check", "list", "close a ok"] {
        project.unchanged(command, 2).says("subagents.md:11: the file is not UTF-8");
    }
}

#[test]
fn a_plain_table_is_read_and_written_in_its_own_columns() {
    let header = "| Agent | Focus | Date | Status | Output |\n|-|-|-|-|-|\n";
    let project =
        Project::with(format!("{header}| a | Sort | 2026-03-09 | TODO | |\n| b | Count | | ⏳ | |\n"));
    assert_eq!(project.run("check --json").exits(1).json()["open"], json!(["a", "b"]));
    project.ok("close b counted");
    project.ok("update a --set Focus=Order");
    project.ok("spawn c Port");
    let rows = format!(
        "| a | Order | 2026-03-09 | TODO | |\n| b | Count | | closed | counted |\n| c | Port | {NOW} | open | (pending) |\n"
    );
    assert!(project.text().ends_with(&format!("{header}{rows}")), "{}", project.text());
    assert_eq!(project.show("a")["extra"], json!({"Agent": "a", "Focus": "Order", "Date": "2026-03-09"}));
}

#[test]
fn a_plain_table_outside_the_children_section_adds_no_rows() {
    let recap = "## Recap\n\n| Agent | Task | Status |\n|-|-|-|\n| a | Sort | ✅ |\n\n";
    let children = format!("## Children\n\n{HEADER}{}\n", closed("a"));
    for text in [format!("{HEAD}{recap}{children}"), format!("{HEAD}{children}{recap}")] {
        let family = Family::parse(text).unwrap();
        assert_eq!(
            (outline(&family), family.verdict().answer()),
            (vec!["a:closed".to_owned()], Answer::Closed)
        );
    }
}

#[test]
fn a_refusal_names_its_real_cause_and_lint_does_not_pass_the_file() {
    for (text, cause) in [
        (format!("```markdown\n{}```\n", family(&[open("a")])), "inside this code fence"),
        (format!("{HEAD}~~~\n{HEADER}{}~~~\n", open("a")), "inside this code fence"),
        ("| id | brief | result |\n|-|-|-|\n| a | Sort | |\n".to_owned(), "no `status` column"),
        ("| Task | Status | Result |\n|-|-|-|\n| Sort | open | |\n".to_owned(), "no `id` column"),
        ("| Agent | Status |\n|-|-|\n| a | done |\n".to_owned(), "no `brief` column"),
    ] {
        let project = Project::with(&text);
        project.run("check").exits(2).says(cause);
        project.unchanged("spawn b Work", 2).says(cause);
        project.unchanged("lint --fix subagents.md", 1).says(cause);
    }
}

#[test]
fn a_page_that_only_shows_a_sample_is_someone_elses() {
    let project = Project::new();
    project.write("guide.md", format!("# Guide\n\n```markdown\n{}```\n", family(&[open("a")])));
    project.ok("lint guide.md").says("skipped");
}

#[test]
fn a_table_of_too_many_columns_is_refused() {
    let table = |columns: usize| format!("{HEAD}| id | brief | status |{}\n", " x |".repeat(columns - 3));
    Project::with(table(1000)).ok("check");
    Project::with(table(1001)).run("check").exits(2).says("limit of 1000 columns");
}

#[test]
fn a_file_of_too_many_pipes_or_lines_is_refused_and_left_alone() {
    let piped = family(&[open("a"), row("b", "closed", &"x|".repeat(100_000))]);
    Project::with(piped).unchanged("close a ok", 2).says("subagents.md:11: this line is over the limit");
    let long = family(&[open("a")]) + &"\n".repeat(2_000_000);
    Project::with(long).unchanged("close a ok", 2).says("limit of 2000000 lines");
}

#[test]
fn a_remark_stays_with_its_status_and_becomes_a_comment_when_that_changes() {
    let project = Project::with(family(&[row("a", "Running (ask first)", "(pending) <!-- slow -->")]));
    project.ok("progress a reading");
    assert!(project.text().contains("| Running (ask first) | (pending) reading <!-- slow --> |"));
    project.ok("lint --fix");
    assert!(project.text().contains("| open (ask first) | (pending) reading <!-- slow --> |"));
    project.ok("close a fine");
    assert!(project.text().contains("| closed | fine <!-- ask first --> <!-- slow --> |"));
    project.unchanged("close a fine", 0);
    assert_eq!(project.show("a")["result"], "fine");
}

#[test]
fn remarks_comments_and_an_empty_column_survive_every_step() {
    let rows = [
        row("a", "✅ Done — remark1", "ok <!-- comment1 -->"),
        row("b", "Simmering remark2", "").replace("|\n", "| <!-- comment2 -->\n"),
        row("c", "⏳ Blocked by remark3", "(pending) <!-- comment3 --> note")
            .replace("Work", "<!-- comment4 --> Work"),
    ];
    let commented =
        section("a", &[closed("a1")]).replace("result_summary |", "result_summary | <!-- comment5 -->");
    let widened =
        "\n## Children of a1\n\n| id | brief | status | column6 |\n|-|-|-|-|\n| a2 | Scan | closed | |\n";
    let project = Project::with(family(&rows) + &commented + widened);
    let words = "remark1 remark2 remark3 comment1 comment2 comment3 comment4 comment5 column6";
    for command in [
        "close b ok",
        "update c --brief Port --set model=large",
        "update c --parent a",
        "submit c draft",
        "accept c",
        "lint --fix",
        "fmt --align",
        "fold",
        "retry a again",
        "close a ok --attempt 2",
        "fold",
    ] {
        project.ok(command);
        let text = project.text()
            + &std::fs::read_to_string(project.root.join("subagents.archive.md")).unwrap_or_default();
        assert!(words.split(' ').all(|word| text.contains(word)), "after {command}:\n{text}");
    }
}

#[test]
fn a_deeper_heading_stays_in_the_section_of_its_parent() {
    let top = family(&[open("perf")]);
    let first = section("perf", &[closed("g1")]);
    let g2 = open("g2");
    for (rest, meant) in [
        (format!("{first}\n### Wave 2\n\n{HEADER}{g2}"), "perf/g2:open"),
        (format!("{first}\n### Wave 2\n\n{g2}"), "perf/g2:open"),
        (format!("{first}\n### Wave 2\n\n#### Late\n\n{HEADER}{g2}"), "perf/g2:open"),
        (format!("{first}\n### Children of g1\n\n### Wave 2\n\n{HEADER}{g2}"), "perf/g2:open"),
        (format!("\n## Children of perf\n\nIn waves.\n\n### Wave 1\n\n{HEADER}{g2}"), "perf/g2:open"),
        (format!("{first}\n## Wave 2\n\n{HEADER}{g2}"), "g2:open"),
        (format!("{first}\n## Later\n\n### Wave 2\n\n{HEADER}{g2}"), "g2:open"),
        (
            format!("  ## Children of perf\n  {}{}\n### Wave 2\n\n{HEADER}{g2}", closed("g1"), open("b")),
            "g2:open",
        ),
    ] {
        let family = famfile::Family::parse(format!("{top}{rest}")).unwrap();
        assert!(outline(&family).contains(&meant.to_owned()), "{rest}");
        assert_eq!(family.verdict().doubts.len(), 0, "{rest}");
    }
}

#[test]
fn writes_keep_a_subsection_and_the_heading_above_it() {
    let waves = section("perf", &[closed("g1")]) + &format!("\n### Wave 2\n\n{HEADER}{}", open("g2"));
    let project = Project::with(family(&[open("perf")]) + &waves);
    project.all(&["fold", "spawn g3 Three --parent perf", "spawn top Other", "fmt", "lint --strict"]);
    insta::assert_snapshot!("subsection", project.text());
}

#[test]
fn pipes_in_a_code_span_divide_no_cells() {
    for (note, doubts) in [
        ("Ran `grep ERR log | sort | uniq -c` to count.", 0),
        ("- Counted with `ls | grep open | wc -l`", 0),
        ("The states are `open | closed | failed`.", 0),
        ("`cat log | sort | uniq`", 0),
        ("Ran `a | b` | and | more", 1),
        ("`| b | 09:00 | Port | open | (pending) |`", 1),
    ] {
        let family = famfile::Family::parse(format!("{}\n{note}\n", family(&[closed("a")]))).unwrap();
        assert_eq!(family.verdict().doubts.len(), doubts, "{note}");
    }
}
