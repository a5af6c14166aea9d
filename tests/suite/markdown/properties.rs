//! Properties of single edits, of text in cells, and of the gate under damage.

use comrak::nodes::NodeValue;
use famfile::testing::{LintOptions, fix, format};
use famfile::{Answer, Assignment, Closing, Correction, ErrorKind, Family, Op, Outcome, Text};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

/// Text that is dense in whatever Markdown or famfile could take for markup.
pub fn tricky_text() -> impl Strategy<Value = String> {
    let signs = "| \\ ` `` * ** _ __ ~ ~~ < > <b> <!-- --> [ ] ( ) ]( ! & &amp; &#35; # $ : ｜ a b 1 é 字 👩‍🔬 . - www. http://a.io/ me@a.io (pending) (attempt open";
    let mut pieces: Vec<&str> = signs.split(' ').collect();
    pieces.extend([" ", " ", " ", " 2)", "\n", "\t", "\u{a0}", "\x1b[0m"]);
    prop_oneof![9 => prop::collection::vec(select(pieces), 1..14).prop_map(|pieces| pieces.concat()), 1 => ".{1,20}"]
}

/// What GitHub shows in each cell of the last table row, with backticks and spaces taken out,
/// since a code span shows without its own.
fn rendered_cells(markdown: &str) -> Vec<String> {
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.extension.autolink = true;
    let arena = comrak::Arena::new();
    let document = comrak::parse_document(&arena, markdown, &options);
    let row = document
        .descendants()
        .filter(|node| matches!(node.data().value, NodeValue::TableRow(_)))
        .last()
        .unwrap();
    let shown = |node: comrak::Node<'_>| match &node.data().value {
        NodeValue::Text(text) => text.to_string(),
        NodeValue::Code(code) => code.literal.clone(),
        NodeValue::TableCell | NodeValue::Link(_) => String::new(),
        markup => format!("MARKUP {markup:?}"),
    };
    row.children()
        .map(|cell| cell.descendants().map(shown).collect::<String>().replace(['`', ' '], ""))
        .collect()
}

fn close(id: &str, result: Text) -> Op {
    Op::Close(id.into(), Closing::new(Outcome::Accepted, result))
}

fn readable() -> impl Strategy<Value = String> {
    select(fixtures("readable").into_iter().map(|(_, text)| text).collect::<Vec<_>>())
}

/// One way to damage one line. None of them deletes a row, hides one or writes a closed status.
fn damaged(lines: &[&str], at: usize, kind: u8, place: Index, sign: &str) -> String {
    let line = lines[at];
    let bounds: Vec<usize> = line.char_indices().map(|(at, _)| at).collect();
    let (before, after) = line.split_at(*place.get(&bounds));
    let rest = &after[after.chars().next().unwrap().len_utf8()..];
    let new = match kind {
        0 => format!("{before}{rest}"),
        1 => format!("{before}{sign}{after}"),
        2 => format!("{before}{sign}{rest}"),
        3 => format!("{sign}{line}"),
        4 => format!("{} ", line.trim_end()),
        5 => line.repeat(2),
        6 => line.replace('|', sign),
        7 => String::new(),
        _ => format!("{line}{sign}\n"),
    };
    [&lines[..at].concat(), new.as_str(), &lines[at + 1..].concat()].concat()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_text_reads_back_and_renders_as_it_went_in(text in tricky_text()) {
        let text: Text = text.parse().unwrap();
        prop_assume!(!text.as_str().is_empty());
        let family = Family::parse("").unwrap().apply(&Op::Spawn(Assignment::new("a".into(), text.clone())), now()).unwrap();
        let family = family.apply(&close("a", text.clone()), now()).unwrap();
        let child = family.rows().next().unwrap();
        prop_assert_eq!((child.brief(), child.result().unwrap()), (text.as_str().into(), text.as_str().into()));
        prop_assert_eq!(family.verdict().answer(), Answer::Closed);
        let shown = text.as_str().replace(['`', ' '], "");
        prop_assert_eq!(rendered_cells(family.text()), ["a", NOW, &shown, "closed", &shown], "{}", family.text());
    }

    #[test]
    fn any_valid_id_can_be_a_parent(id in "[a-c_~&;:()\\[\\]#$!.é（=-]{1,6}") {
        let spawn = |family: &Family, id: &str, parent: Option<&str>| {
            let mut child = Assignment::new(id.into(), "Work".parse().unwrap());
            child.parent = parent.map(Into::into);
            family.apply(&Op::Spawn(child), now())
        };
        match spawn(&Family::parse("").unwrap(), &id, None) {
            Ok(family) => prop_assert!(outline(&spawn(&family, "kid", Some(&id)).unwrap()).contains(&[&id, "/kid:open"].concat())),
            Err(error) => {
                prop_assert!(error.to_string().contains("placeholder"), "{}", error);
                // A placeholder is a word in brackets, or has no letter at all.
                prop_assert!(id.starts_with(['(', '（', '[', '_', '~']) || !id.contains(char::is_alphabetic), "{}", error);
            }
        }
    }

    #[test]
    fn an_edit_changes_only_its_row_and_the_stamp(before in readable(), id in select(vec!["perf", "links"]), text in tricky_text(), closes: bool) {
        let text: Text = format!("x{text}").parse().unwrap();
        let mut correction = Correction::default();
        correction.brief = Some(text.clone());
        let op = if closes { close(id, text) } else { Op::Update(id.into(), correction) };
        let family = Family::parse(before.as_str()).unwrap();
        let after = family.apply(&op, now()).unwrap();
        let row = family.get(&id.into()).unwrap().line();
        prop_assert_eq!(before.lines().count(), after.text().lines().count());
        for (at, (old, new)) in before.lines().zip(after.text().lines()).enumerate() {
            prop_assert_eq!(old != new, at + 1 == row || old.contains("Last updated"), "{}", old);
        }
    }
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn no_damage_to_one_line_lets_an_open_row_pass(
        text in readable(),
        survivor in select(vec!["perf", "links"]),
        line: Index,
        kind in 0u8..9,
        place: Index,
        sign in select(vec!["|", "｜", "\\", "`", " ", "    ", "\t", "\n", "\n\n", "#", "## ", "> ", "- ", "x", "-", "*", "(", "|---|---|---|---|---|", "===", "---"]),
    ) {
        let other = if survivor == "perf" { "links" } else { "perf" };
        let family = Family::parse(text).unwrap().apply(&close(other, "ok".parse().unwrap()), now()).unwrap();
        let row = family.get(&survivor.into()).unwrap().line() - 1;
        let lines: Vec<&str> = family.text().split_inclusive('\n').collect();
        let at = line.index(lines.len());
        // Deleting the row is no damage, and a row with neither pipes nor a marker is a sentence.
        prop_assume!(at != row || !(kind == 7 || kind == 6 && !(["\t", " ", "｜"].contains(&sign) && lines[at].contains("| open | (pending)"))));
        let text = damaged(&lines, at, kind, place, sign);
        let family = Family::parse(text.as_str()).unwrap();
        prop_assert_ne!(family.verdict().answer(), Answer::Closed, "{}", text);
    }
}

/// An open child `b` in one of the shapes that people and agents write. `?` is its status, which may be any words in the first few.
const SHAPES: [&str; 27] = [
    "| b | 09:00 | Audit | ? | |",
    "| Agent | Focus | Status |\n|---|---|---|\n| b | Audit | ? |",
    "| Worker name | Current state |\n|:-|-:|\n| a9 | done |\n| b | ? |",
    "Sub-agent | Status\n--- | ---\nb | ?",
    "| Run ID | Status |\n| b | ? |",
    "> | Agent | Status |\n> |---|---|\n> | b | ? |",
    "<table>\n  <tr><th>Agent</th><th>Status</th></tr>\n  <tr><td>b</td><td><b>?</b></td></tr>\n</table>",
    "<details><table><tr><th>ID<th>Status<tr><td>b<td>?</table></details>",
    "- b: audit, status: ?",
    "### b\n\n**Status**: ?",
    "| b | 09:00 | cut | sort | ? | |",
    "- **b** (09:00) — Audit — ?",
    "* `b` - Audit - ?",
    "1. b: Audit (?)",
    "+ Audit the licences: ?",
    "- a9: Port — done\n- b: Audit — ?",
    "- Second wave\n  - b: ?",
    "> - b → ?",
    "- [ ] b: Audit",
    "- [ ] Audit the licences",
    "b: Audit — ?",
    "☐ Audit the licences",
    "<ul><li>a9: done</li><li>b: ?</li></ul>",
    "<details><summary>b — ?</summary>\n</details>",
    "\x1b[33m- b: Audit — ?\x1b[0m",
    "| b | 09:00 | it`s | ? | a`b | closed | x |",
    "| a9 | 09:00 | Port | closed | ok | | b | 09:00 | Audit | ? | |",
];
const SHAPES_FOR_ANY_WORDS: usize = 11;

fn hidden_child() -> impl Strategy<Value = String> {
    let open = select(vec![
        "open",
        "Running",
        "in progress",
        "⏳",
        "🔄 Working",
        "TODO",
        "still running",
        "blocked",
        "进行中",
        "not done",
    ]);
    let doubtful = select(vec![
        "Simmering",
        "⏳ done",
        "done?",
        "closed (still running)",
        "✅ pending review",
        "done (2/5)",
    ]);
    prop_oneof![
        3 => (select(&SHAPES[..]), open).prop_map(|(shape, status)| shape.replace('?', status)),
        1 => (select(&SHAPES[..SHAPES_FOR_ANY_WORDS]), doubtful).prop_map(|(shape, status)| shape.replace('?', status)),
    ]
}

/// A file of closed rows, with `@` where the open child goes.
fn hiding_place() -> impl Strategy<Value = String> {
    let table = family(&[closed("a"), closed("c")]);
    select(vec![
        format!("{table}@\n"),
        format!("{table}\n@\n\n## Notes\n\nAsk again.\n"),
        format!("{HEAD}## Children\n\n@\n"),
        format!("{HEAD}## Children\n\n@\n\n{HEADER}{}", closed("a")),
        format!("{table}\n## Children of a\n\n@\n"),
        format!("{table}{}\n@\n", section("a", &[closed("a1")])),
        format!("{table}\n## More sub-agents\n\n@\n"),
        format!("{table}\n### Grandchildren\n\nThese came later.\n\n@\n"),
        format!("---\n\n## Agents\n\n@\n\n---\n\n{table}"),
        format!("```markdown\n{table}\n@\n```\n"),
    ])
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_open_child_in_any_shape_holds_the_gate_whatever_is_run(
        child in hidden_child(),
        place in hiding_place(),
        ending in select(vec!["\n", "\r\n"]),
        steps in Just(vec!["spawn", "spawn under", "fix", "format", "fix and fold"]).prop_shuffle(),
    ) {
        let mut family = Family::parse(place.replace('@', &child).replace('\n', ending)).unwrap();
        prop_assert_ne!(family.verdict().answer(), Answer::Closed, "{}", family.text());
        for step in steps {
            let spawn_and_close = |id: &str, parent: Option<&str>| {
                let mut assignment = Assignment::new(id.into(), "Work".parse().unwrap());
                assignment.parent = parent.map(Into::into);
                family.apply(&Op::Spawn(assignment), now())?.apply(&close(id, "ok".parse().unwrap()), now())
            };
            let after = match step {
                "spawn" => spawn_and_close("n", None),
                "spawn under" => spawn_and_close("m", Some("a")),
                "format" => format(&family, None),
                "fix" => Ok(fix(&family, &LintOptions::default(), None, now()).family),
                _ => Ok(fix(&family, &LintOptions { max_lines: Some(5), ..LintOptions::default() }, None, now()).family),
            };
            match after {
                Ok(after) => family = after,
                // Only a doubt, a family inside a fence, or a parent that this file lacks, excuses a step.
                Err(error) => {
                    let is_excused = match error.kind() {
                        ErrorKind::Doubt => !family.verdict().doubts.is_empty(),
                        ErrorKind::ForeignFile => place.starts_with("```"),
                        ErrorKind::UnknownId => family.get(&"a".into()).is_none(),
                        _ => false,
                    };
                    prop_assert!(is_excused, "{}: {:?}: {}\n{}", step, error.kind(), error, family.text());
                }
            }
            prop_assert_ne!(family.verdict().answer(), Answer::Closed, "after {}:\n{}", step, family.text());
        }
    }
}

#[test]
fn no_command_gets_an_open_child_in_any_shape_past_check() {
    for shape in SHAPES {
        let project = Project::with(family(&[closed("a")]) + "\n" + &shape.replace('?', "running") + "\n");
        for command in ["spawn n Work", "close n ok", "fold", "fmt", "lint --fix", "fold"] {
            let ran = project.run(command);
            assert!(matches!(ran.code, 0..=2), "`{command}` crashed: {}", ran.err);
            let verdict = project.family().verdict().answer();
            assert_ne!(verdict, Answer::Closed, "after {command}:\n{}", project.text());
            project.run("check").exits(if verdict == Answer::Open { 1 } else { 2 });
        }
    }
}

#[test]
fn a_new_section_of_children_does_not_adopt_the_rows_of_a_subsection() {
    let project =
        Project::with(family(&[open("a")]) + "\n### Second wave\n\nThese came later.\n\n" + &open("b"));
    project.ok("spawn a1 Work --parent a");
    assert_eq!(outline(&project.family()), ["a/a1:open", "a:open", "b:open"]);
}
