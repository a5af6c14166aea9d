//! The edge of each doubt: the least that raises it, and the nearest thing that does not.

use famfile::Family;

use crate::support::*;

/// What follows a table with the closed row `a`; `@` is a time. Then words of the one doubt, or the other rows if there is none.
const CASES: &[(&str, &str)] = &[
    // Pipes in prose matter in a family section, and elsewhere only beside an open cell.
    ("\nUse x | y here.\n", ""),
    ("\nUse x | y | z here.\n", "has cells"),
    ("\nUse x ｜ y | z here.\n", "has cells"),
    ("\n## Notes\n\nUse x | y | z here.\n", ""),
    ("\n## Notes\n\nopen\n", ""),
    ("\n## Notes\n\nb | open\n", "open row"),
    ("\n## Notes\n\nb ｜ (submitted)\n", "open row"),
    ("\n## Notes\n\nb | (partial)\n", ""),
    ("\n## Notes\n\nb, open (pending)\n", "reads as an open child"),
    ("\nb, open; (pending)\n", "reads as an open child"),
    ("\nIt is open (see below), or `(pending)`. <!-- (pending) -->\n", ""),
    ("\n## Round 2 (pending)\n", "reads as an open child"),
    ("\n## Completed (summary)\n\n- z: it was (pending) for a day\n", ""),
    ("\n- (pending): no result yet\n", ""),
    ("\n## Crew\n\n| id | brief | status |\n|-|-|-|\n\nx | y | z | w\n", "has cells"),
    ("\n## Children\n\nx | y | z\n", "has cells"),
    ("\n## Notes\n\n| b | @ | Work | oepn | slow |\n", "no known status"),
    ("\n## Notes\n\n| b | @ | Work | closed |\n| c | @ | Work | closed | 1 | 2 |\n", ""),
    ("\n## Notes\n\n| b | soon | Work | oepn | slow |\n", ""),
    ("\n## Notes\n\n\\| b \\| done \\|\n\nsay \\| open \\|\n", ""),
    ("\n## Notes\n\nA NUL\0 | and a 簠\n", ""),
    // Headings.
    ("\n## Notes | and | more\n", ""),
    ("\n## b | open\n", "glued to this heading"),
    ("\n## Children of `a` | b | closed |\n", "glued to this heading"),
    ("\n## Children of `a` (x | y)\n", ""),
    ("\n**Children of a**\n\n| b | @ | Work | closed | ok |\n", "a/b"),
    ("\n**Children of a** are slow.\n\n| b | @ | Work | closed | ok |\n", "b"),
    ("\nChildren of a\n\n| b | @ | Work | closed | ok |\n", "b"),
    ("\n**Bold**\n\nx | y | z\n", "has cells"),
    ("\nText.\nChildren of a\n---\n| b | @ | Work | closed | ok |\n", "b"),
    ("\n## Children of a\n\n<!-- none yet -->\n<details>\n</details>\n***\n", ""),
    ("\n## Children of a\n\n<details> b is at work\n", "no table"),
    ("\n## Children of a\n\n<b>b</b>\n", "no table"),
    (
        "\n## Children of a\n\n--\n\nNone.\n\n_No children._\n\nNote: it worked alone.\n\n- a1: count — done\n",
        "",
    ),
    ("\n## Children of a\n\n| name | now |\n|-|-|\n", "no table"),
    ("\n## Children of a\n\nSoon.\n\n| b | @ | Work | closed | ok |\n| c | @ | Work | closed |\n", "a/b a/c"),
    // Fences.
    ("\n```\n## Children of a\n```\n", "give it a language"),
    ("\n```md\n## Children of a\n```\n", ""),
    ("\n```\n## Children of z\n```\n", ""),
    ("\nA sample:\n\n```\n## Children of a\n```\n", ""),
    // Other tables.
    ("\n| ticket | status |\n|-|-|\n| T-1 | open |\n| T-2 | a | b | open |\n", ""),
    ("\n| ticket | status |\n|-|-|\n| T-3 | (pending) |\n", "not a family table"),
    ("\n## Round 2\n\n| Task | Status | Result |\n|-|-|-|\n| Audit | running | |\n", "not a family table"),
    ("\n## Round 2\n\n| Task | Status | Result |\n|-|-|-|\n| Audit | slow | |\n", ""),
    ("\n## Round 2\n\n| Task | Status |\n|-|-|\n| Audit | running |\n", ""),
    ("\n| ticket | status |\n|-|-|\n| T-1 | w | x | y | z | open |\n", "not a family table"),
    ("\n| ticket | status |\n|-|-|\n| T-1 | w | x | y | open |\n", "not a family table"),
    ("\n| ticket | team | status |\n|-|-|-|\n| T-1 | w | x | y | z | open |\n", "not a family table"),
    ("\n| ticket | status |\n|-|-|\n| T-1 | x | (pending) |\n", "not a family table"),
    ("\n| ticket | status |\n|-|-|\n| T-1 | w | x | y | z | closed |\n", ""),
    ("\n| v | w | x | y | z |\n|-|-|-|-|-|\n| T-1 | @ | Work | open | soon |\n", ""),
    ("\n| v | w | x | y | z |\n|-|-|-|-|-|\n| b | @ | Work | open | (pending) |\n", "not a family table"),
    ("\n| ticket id | now |\n|-|-|\n| T-1 | open |\n", "not a family table"),
    ("\n| spawned_at | now |\n|-|-|\n| T-1 | open |\n", "not a family table"),
    ("\n| agent | now |\n|-|-|\n| b | done |\n", ""),
    ("\n## Children\n\n| name | now |\n|-|-|\n| b | open |\n", "not a family table"),
    ("| name | now |\n|-|-|\n| b | open |\n", ""),
    ("| b | soon | Work | oepn | slow |\n|-|-|-|-|-|\n", "unknown status"),
    ("\n| b | @ | Work | oepn | slow |\n|-|-|-|-|-|\n", "unknown status"),
    ("\n| agent | job |\n|-|-|\n| b | Audit |\n", ""),
    ("\n## Workers\n\n| name | status |\n|-|-|\n| b | slow |\n", "it has no row"),
    ("\n## Recap\n\n| Agent | Focus | Status |\n|-|-|-|\n| a | Work | 👍 |\n", ""),
    ("\n## Recap\n\n| Agent | Focus | Status |\n|-|-|-|\n| a | Work | running |\n", "not a family table"),
    ("\n## Notes\n\n| name | size |\n|-|-|\n| a | 1 |\n\n| b | open |\n", "open row"),
    ("\n## Notes\n\nagent | job\nb | open\n", "open row"),
    ("\nagent | colour | status\n", "has cells"),
    ("\n<!-- famfile: not children -->\nagent | colour | status\n", ""),
    ("\n<!-- famfile: not children -->\nx | y | z\n", "has cells"),
    // A row that looks like a header, or stands above dashes, is still a row.
    ("| id | @ | brief | status | result |\n", "unknown status"),
    ("| id | brief | status | closed | ok |\n", "id"),
    ("\n## Notes\n\n| b | closed |\n|-|-|\n| c | open |\n", "open row"),
    ("\n## Notes\n\n| b | @ | Running (40%) |\n|-|-|-|\n", "open row"),
    ("\n## Notes\n\n| b | (pending) | done |\n|-|-|-|\n", "open row"),
    ("\n## Notes\n\n| Status | Done |\n|-|-|\n| x | open |\n", ""),
    ("\n## Notes\n\n| @ | Shop |\n|-|-|\n| x | open |\n", ""),
    // Rows.
    ("| b | @ | Work | closed | Passed: all | 2 |\n", "b"),
    ("| b | @ | Work | done | Failed: no access | 2 |\n", "too many cells"),
    ("| b | @ | Work | done | fine | 2 |\n", "b"),
    ("| b | @ | Work | closed | 1 | 2 | 3 | 4 | 5 | 6 |\n| c | @ | open | closed | 1 | @ | 3 | 4 |\n", "b c"),
    ("| b | @ | Work | closed | 1 | 2 | @ | 4 | 5 |\n", "too many cells"),
    ("| b | @ | Work | closed | @ | 2 | 3 | 4 | 5 |\n", "b"),
    ("| b | @ | Work | closed | (pending) | 2 |\n", "b"),
    ("| b | @ | Work | closed | ok | (pending) |\n", "too many cells"),
    ("| b | @ | Work | closed | done | 2 |\n", "too many cells"),
    ("| b | @ | Work | closed | ok | ## Children of b |\n", "too many cells"),
    ("| b | @ | Write `p || q` | closed | done |\n", "b"),
    ("| b | @ | Mend ## Children of a | closed | open |\n", "b"),
    ("| ## Children of a | | | | |\n", "heading stands inside"),
    ("| b | @ | open | closed |\n", "outside its status column"),
    ("| b | @ | open | open |\n", "b"),
    ("| - | - | open | - | - |\n", "outside its status column"),
    ("| | @ | Work | closed | ok |\n", "no id"),
    ("| b | @ | Work | - | ok |\n", "no status"),
    (
        "\n| id | status | brief | state |\n|-|-|-|-|\n| b | open | Work | open |\n| c | closed | Work | Ohio |\n",
        "b c",
    ),
    // Lists, and lines and headings like their items.
    ("\n- b: audit — open\n", "reads as an open child"),
    ("\n1. [ ] Audit\n", "reads as an open child"),
    ("\n⏳ Audit the licences\n", "reads as an open child"),
    ("\n- Auditor running\n", "reads as an open child"),
    ("\n- Told the lead\n  The audit agent is still waiting for access\n", "reads as an open child"),
    // The family's own ids show what an id looks like, in any language.
    ("\n- b: Lizenzen prüfen — läuft\n", "it has no row"),
    ("\n- a2: 检查许可证\n", "it has no row"),
    ("\n## Open children\n\n- **b** audit licences\n", "it has no row"),
    ("\n## Pending tasks\n\n- b\n", "it has no row"),
    ("\n## Completed children\n\n- b: audit licences\n", ""),
    ("\n- docs: see the wiki\n- Decision: ship it\n- 2026-03-10: kick-off\n- a.md: the report\n", ""),
    ("\n- a: see reports/a.md, on the open pull requests\n", ""),
    ("\n- a is still running\n", "reads as an open child"),
    ("\nWaiting on a.\n", "calls `a` open"),
    ("\n- Running: b, c\n", "it has no row"),
    // Notes, legends and totals.
    ("\n**Status**: all children closed\n\nNote: the dev server is still running.\n", ""),
    ("\n- open: still running\n- `closed` — result received\n- ⏳ = at work\n", ""),
    ("\nStatuses: open | closed | closed-failed\n\n- ⏳ running, ✅ done\n", ""),
    ("\n- Closed: 1, Open: 0\n- Pending: none\n\n1 child: 1 closed, 0 open\n", ""),
    ("\n- Told the lead\nThe audit agent is waiting for access\n", ""),
    ("\n  The audit agent is waiting for access\n", ""),
    ("\n- z (closed): Port — still running\n", "reads as an open child"),
    ("\n## Notes\n\n**Sub-agents** rest\n\n- [ ] Audit\n\nThen:\n\n- [ ] Port\n", ""),
    ("\n## Notes\n\nAsk this of the five new agents:\n\n- [ ] Audit\n", ""),
    (
        "\n> - Audit the licences,\n>   which takes long\n\n- Port the job,\n  still running\n",
        "reads as an open child",
    ),
    ("\n- b: audit — open\n---\n", "reads as an open child"),
    ("\n\x1b[33m- b: running\x1b[0m\n", "reads as an open child"),
    ("\nb: audit — running\n", "reads as an open child"),
    ("\n- Ask before you open a pull request.\n- [x] Told the lead\n- b: audit — done\n", ""),
    ("\n**Open**: 0 | **Closed**: 1 | **Failed**: 0\n\n- 0 open | 1 closed\n", ""),
    ("\n## Notes\n\n- [ ] Audit\n- b: open\n", ""),
    ("\n## Notes\n\n**Sub-agents**\n\n- [ ] Audit\n", "reads as an open child"),
    ("\n## Other workers\n\n- [ ] Audit\n", "reads as an open child"),
    ("\n### Notes\n\n- [ ] Audit\n", ""),
    ("\n### b\n\n- **Status**: simmering\n", "reads as an open child"),
    ("\n### b — running\n", "reads as an open child"),
    ("\n## Completed (summary)\n\n- z (closed): Port — still running at first\n", ""),
    ("\n## Completed (summary)\n\n- z (open): Port\n", "reads as an open child"),
    ("\n| Total: 1 | Open: 0 |\n", ""),
    ("\nb open | c 2\n", "open child"),
    // Tables with a child and a status, in any words.
    ("\n## Notes\n\n| Agent | Focus | Status |\n|-|-|-|\n| b | Count | Simmering |\n", "not children"),
    ("\n## Notes\n\n| Agent | Focus | Status |\n|-|-|-|\n| a | Count | ✅ Done |\n", ""),
    ("\n## Notes\n\n| Agent | Status |\n|-|-|\n| a | done |\n\n| b | Simmering |\n", "not children"),
    ("\n## Notes\n\n| Agent | Status |\n|-|-|\n| a | done |\n\n## Shop\n\n| eggs | six |\n", ""),
    ("\n## Notes\n\n> | Agent | Status |\n> |-|-|\n> | b | Simmering |\n", "not children"),
    ("\n## Notes\n\n| Open | Closed |\n|-|-|\n| 0 | 1 |\n", ""),
    ("\n| Agent | Focus | Status | Completed |\n|-|-|-|-|\n| b | Count | Done | 09:10 |\n", "b"),
    ("\n## Notes\n\n<table>\n<tr><th>Worker<th>State\n<tr><td>b<td>simmering\n</table>\n", "HTML table"),
    ("\n## Notes\n\n<table><tr><th>Worker<th>State<tr><td>b<td>done</table>\n", ""),
    ("\n<table><tr><td>b<td>running</table>\n", "HTML table"),
    ("\n<table><tr><td>b<td>fine</table>\n", ""),
    ("\n## Notes\n\n<table><tr><td>shop<td>open</table>\n", ""),
    ("\n<table><tr><td>a</table>\n\nAnd <table><tr><td>b<td>running</table>\n", "HTML table"),
    ("\n## Notes\n\n| Agent | Status | Review |\n|-|-|-|\n| b | done | pending |\n", "not children"),
    // An excuse serves for the one block below it.
    ("\n<!-- famfile: not children -->\n- [ ] Audit\n  b: open\n", ""),
    ("\n<!-- famfile: not children -->\n\n- [ ] Audit\n  - [ ] web\n\n- [ ] Port\n", ""),
    ("\n<!-- famfile: not children -->\n- [ ] Audit\n\nThen:\n\n- [ ] Port\n", "reads as an open child"),
    ("\n<!-- famfile: not children -->\n| id | brief | status |\n|-|-|-|\n| T-1 | Leak | open |\n", ""),
    ("\n<!-- famfile: not children -->\n<table><tr><td>b<td>running</table>\n", ""),
    ("\n## Children of a\n\n<!-- famfile: not children -->\n- [ ] Think of some\n", ""),
    (
        "\n<!-- famfile: not children -->\n| id | status |\n|-|-|\n| T-1 | open |\n| b | @ | Work | open | (pending) |\n",
        "b",
    ),
    (
        "\n<!-- famfile: not children -->\n| v | w | x | y | z |\n|-|-|-|-|-|\n| b | @ | Work | open | (pending) |\n",
        "not a family table",
    ),
    ("<!-- famfile: not children -->\n| b | @ | Work | open | (pending) |\n", "b"),
    // What a reader sees and famfile would not.
    ("| b | @ | it`s | open | a`b | closed | x |\n", "shows it as open"),
    ("\n\x1b[1m## Children of a\x1b[0m\n", "hide this heading"),
    ("\n## \x1b[1mChildren of a\x1b[0m\n", "hide this heading"),
    ("\n\u{feff}## Children of a\n", "hide this heading"),
    ("\n\x1b[1m## Notes\x1b[0m\n", ""),
    ("\n## Children of a\n\n| b | @ | Work | closed | ok |\n\n\x1b[1m## Notes\x1b[0m\n", "hide this heading"),
    ("\n## Children of a\n\n| b | @ | Work | closed | ok |\n\n## \x1b[1mNotes\x1b[0m\n", "a/b"),
    // Conflict markers.
    ("\n======\n\n========\n\n<<<<<< x\n\n||||||| | x\n", "has cells"),
    ("\n=======\n", "conflict"),
    ("\n<<<<<<<<<< ours\n", "conflict"),
    ("\n||||||| base\n", "conflict"),
    ("\n# <<<<<<< HEAD\n", "conflict"),
];

#[test]
fn each_doubt_begins_just_where_it_should() {
    let mut wrong = Vec::new();
    for (rest, expected) in CASES {
        let family = Family::parse(family(&[closed("a"), rest.replace('@', EARLIER)])).unwrap();
        let doubts: Vec<String> = family
            .verdict()
            .doubts
            .iter()
            .map(|doubt| format!("{}; {}", doubt.message(), doubt.remedy()))
            .collect();
        let rows: Vec<String> = outline(&family)
            .iter()
            .map(|row| row.split(':').next().unwrap().to_owned())
            .filter(|row| row != "a")
            .collect();
        let is_as_expected = match doubts.as_slice() {
            [] => rows.join(" ") == *expected,
            [doubt] => expected.len() > 4 && doubt.contains(expected),
            _ => false,
        };
        if !is_as_expected {
            wrong.push(format!("{rest:?} gave {doubts:?} and {rows:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn messages(text: &str) -> Vec<String> {
    Family::parse(text).unwrap().verdict().doubts.iter().map(|doubt| doubt.message().to_owned()).collect()
}

#[test]
fn a_title_about_agents_does_not_make_the_notes_under_it_children() {
    for (text, doubts) in [
        ("# Agents at work\n\n- [ ] Audit\n\n@", 0),
        ("# Agents at work\n\nb: open\n\n@", 0),
        ("## Intro\n\n# Sub-agent family — Port\n\n- [ ] Audit\n\n## Children\n\n@", 0),
        ("# Agents at work\n\n- b: open\n\n@", 1),
        ("# Agents at work\n\n@\n- [ ] Audit\n", 1),
        ("## Agents at work\n\n- [ ] Audit\n\n## Children\n\n@", 1),
        ("# Children\n\n- [ ] Audit\n\n@", 1),
        ("# Plan\n\n# Agents\n\n- [ ] Audit\n\n## Children\n\n@", 1),
    ] {
        let found = messages(&text.replace('@', &format!("{HEADER}{}", closed("a"))));
        assert_eq!(found.len(), doubts, "{text:?} gave {found:?}");
    }
}

#[test]
fn a_table_under_the_title_that_lacks_only_a_status_may_hold_children() {
    for (heading, names, doubts) in
        [("# Plan", "id | brief", 1), ("## Notes", "id | brief", 0), ("# Plan", "name | size", 0)]
    {
        let text = format!("{heading}\n\n| {names} |\n|-|-|\n| b | Audit |\n\n## Children\n\n{HEADER}");
        assert_eq!(messages(&text).len(), doubts, "{text}");
    }
}

#[test]
fn a_plain_table_under_any_heading_is_the_family_where_none_says_children() {
    let text = "# Plan\n\n## Monday\n\n| Agent | Focus | Status |\n|-|-|-|\n| b | Count | Done |\n";
    assert_eq!(outline(&Family::parse(text).unwrap()).len(), 1);
}

#[test]
fn one_sign_of_a_family_is_enough_for_lint_not_to_pass_a_file_that_it_cannot_read() {
    for text in ["b | open\n", "## Children\n", "<!--\n| id | brief | status |\n-->\n"] {
        Project::with(text).run("lint subagents.md").exits(1).says("missing-table");
    }
    Project::with("How to write a sub-agent.\n").ok("lint subagents.md");
}

#[test]
fn a_file_with_no_family_table_is_told_what_comes_nearest() {
    const NOTHING: &str = "the file has no family table";
    const FENCED: &str = "so it is only a sample";
    for (text, ending) in [
        ("| id | status |\n|-|-|\n", "no `brief` column"),
        ("| id | brief |\n|-|-|\n\n| brief | status |\n|-|-|\n", "no `status` column"),
        ("| brief | status | result |\n|-|-|-|\n", "no `id` column"),
        ("| id | colour |\n|-|-|\n", NOTHING),
        ("| brief | result |\n|-|-|\n", NOTHING),
        ("<!-- famfile: not children -->\n| id | brief |\n|-|-|\n", NOTHING),
        ("```\n# Sub-agent family — Port\n```\n", FENCED),
        ("```\n**Parent (you)**: t\n```\n", FENCED),
        ("```\n| id | brief | status |\n```\n", FENCED),
        ("```\nls | wc\n```\n", NOTHING),
        ("<!-- famfile: not children -->\n```\n| id | brief | status |\n```\n", NOTHING),
    ] {
        let found = messages(text);
        assert!(matches!(found.as_slice(), [only] if only.ends_with(ending)), "{text:?} gave {found:?}");
    }
}

#[test]
fn fields_above_a_ruler_and_a_title_that_is_underlined_are_read() {
    let family =
        Family::parse(format!("Sub-agent family — Old\n===\n\n**Parent (you)**: t\n---\n\n{HEADER}"))
            .unwrap();
    assert_eq!((family.title().unwrap(), family.thread().unwrap()), ("Old".into(), "t".into()));
}

#[test]
fn a_list_under_an_open_status_and_a_child_that_is_still_at_work_hold_the_gate() {
    let answer = |rest: String| Family::parse(family(&[closed("a"), rest])).unwrap().verdict().answer();
    for rest in [
        "### Running\n\n- b: profile the importer",
        "## 🔄 In progress\n\n- [ ] b: profile the importer",
        "## Still running\n\n- b",
        "Still open: b, c",
        "b is still running.",
    ] {
        assert_eq!(answer(format!("\n{rest}\n")), famfile::Answer::Unknown, "{rest}");
    }
    for rest in [
        "## Open questions\n\n- b: was it needed?",
        "## Pending\n\n- Ask the lead about staging",
        "## In progress\n\n- [x] b: profile\n- c: count — done",
        "Nothing is still running.",
        "Still open: none",
    ] {
        assert_eq!(answer(format!("\n{rest}\n")), famfile::Answer::Closed, "{rest}");
    }
    for status in [
        "failed → relaunched",
        "timed out, respawned",
        "done (2 left)",
        "partial (more coming)",
        "完成 (还在跑)",
        "失败，重试中",
    ] {
        assert_eq!(answer(row("b", status, "x")), famfile::Answer::Unknown, "{status}");
    }
}

#[test]
fn the_formats_own_words_are_taken_at_their_word_and_others_must_agree_with_the_result() {
    let answer =
        |status: &str, result| Family::parse(family(&[row("a", status, result)])).unwrap().verdict().answer();
    let closed = "closed (no open issues) ¦ closed (after retry) ¦ closed — but see notes ¦ closed (3/5) ¦ ✅ Closed (if CI agrees) ¦ \
                  closed-failed (will not retry) ¦ closed (see /pulls?id=7) ¦ done ¦ merged ¦ ✅";
    for status in closed.split(" ¦ ") {
        assert_eq!(answer(status, "(pending)"), famfile::Answer::Closed, "{status}");
    }
    let doubtful = "closed (still running) ¦ closed (not yet) ¦ closed? ¦ closed (is it?) ¦ closed ⏳ ¦ closed-ish ¦ ~~closed~~ ¦ \
                    ❌ closed (but fine) ¦ closed-failed (retrying) ¦ done (after retry)";
    for status in doubtful.split(" ¦ ") {
        assert_eq!(answer(status, "ok"), famfile::Answer::Unknown, "{status}");
    }
    for status in ["done (awaits review)", "done by 5pm", "failed: so far"] {
        assert_eq!(
            (answer(status, "ok"), answer(status, "(pending)")),
            (famfile::Answer::Closed, famfile::Answer::Unknown)
        );
    }
}

#[test]
fn strict_takes_only_plain_success() {
    let strict =
        |status: &str, result| Project::with(family(&[row("a", status, result)])).run("check --strict").code;
    for status in
        ["closed (PASS)", "Done (PR #7)", "✅ 2026-02-03", "closed (no open issues)", "done (6/6, 0 failed)"]
    {
        assert_eq!(strict(status, "ok"), 0, "{status}");
    }
    for status in [
        "done (tests fail)",
        "done (2 errors)",
        "closed — 3 tests failed",
        "closed (3/5)",
        "closed, but slow",
    ] {
        assert_eq!(strict(status, "ok"), 1, "{status}");
    }
    assert_eq!(["(pending)", "", "-"].map(|result| strict("closed", result)), [1; 3]);
    let project = Project::with("| id | brief | status |\n|-|-|-|\n| a | Work | done |\n");
    for command in ["check --strict", "fold", "check --strict"] {
        project.ok(command);
    }
}

#[test]
fn a_recap_of_a_child_stays_no_doubt_once_its_row_is_folded() {
    let project = Project::with(family(&[closed("a")]) + "\n- a: see reports/a.md\n");
    for command in ["check", "fold", "check"] {
        project.ok(command);
    }
}
