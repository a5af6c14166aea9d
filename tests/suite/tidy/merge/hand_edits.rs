//! Random edits by hand beside commands and folds, joined by real git.

use std::collections::{BTreeMap, BTreeSet};

use famfile::Family;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

const ARCHIVE: &str = "subagents.archive.md";
/// A renamed column keeps the start of its name, by which it is known here.
const COLUMNS: [&str; 2] = ["cost", "lane"];

/// Each number picks a child, a heading or a column from those that there are.
#[derive(Debug, Clone, Copy)]
enum Step {
    Spawn(Option<usize>),
    Close(usize),
    Set(usize, &'static str),
    Fold,
    Note { heading: usize, is_first: bool },
    Section(usize),
    Sort { is_reversed: bool },
    RenameColumn(&'static str),
    DeleteColumn(&'static str),
    RenameId(usize),
}

/// What a step has changed. A child is named by its brief, and so is the section of its children.
#[derive(Debug, Clone, PartialEq)]
enum Change {
    Outcome(String),
    Cell(String, &'static str),
    Id(String),
    NewChild,
    Fold,
    /// A folded row has become live again.
    Unfold,
    /// The prose under a heading.
    Prose(String),
    Order,
    ColumnName(&'static str),
    ColumnDeleted(&'static str),
}

impl Change {
    /// Whether this change on one side and `other` on the other side may conflict. It is asked both ways round.
    fn may_conflict_with(&self, other: &Self) -> bool {
        match (self, other) {
            // The archive is merged by itself, so a rename cannot follow a row into it.
            (Self::Id(_), Self::Fold) => true,
            // A row that moves between the files takes its cells along.
            (Self::ColumnDeleted(_), Self::Fold | Self::Unfold) => true,
            (Self::NewChild | Self::Fold | Self::Unfold, _) => false,
            (Self::ColumnDeleted(deleted), Self::Cell(_, column) | Self::ColumnName(column)) => {
                deleted == column
            }
            _ => self == other,
        }
    }
}

fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    let pick = || 0..12_usize;
    let column = || select(COLUMNS.to_vec());
    let step = prop_oneof![
        3 => prop::option::of(pick()).prop_map(Step::Spawn),
        3 => pick().prop_map(Step::Close),
        2 => (pick(), column()).prop_map(|(child, column)| Step::Set(child, column)),
        2 => Just(Step::Fold),
        4 => (pick(), any::<bool>()).prop_map(|(heading, is_first)| Step::Note { heading, is_first }),
        1 => pick().prop_map(Step::Section),
        2 => any::<bool>().prop_map(|is_reversed| Step::Sort { is_reversed }),
        1 => column().prop_map(Step::RenameColumn),
        1 => column().prop_map(Step::DeleteColumn),
        2 => pick().prop_map(Step::RenameId),
    ];
    prop::collection::vec(step, 0..=most)
}

fn cells(line: &str) -> Vec<&str> {
    line.strip_prefix('|').map_or(Vec::new(), |line| line.split_terminator('|').map(str::trim).collect())
}

fn is_header(line: &str) -> bool {
    line.starts_with("| id |")
}

fn is_row(line: &str) -> bool {
    line.starts_with("| ") && !is_header(line)
}

fn column_names(text: &str) -> BTreeSet<String> {
    text.lines().filter(|line| is_header(line)).flat_map(cells).map(String::from).collect()
}

/// What a version says. A child is known by its brief, which no step changes.
struct Reading {
    /// Each fact by what it is about: a value of a child, or the heading above a note.
    facts: BTreeMap<(String, &'static str), String>,
    /// The briefs in each table, in order.
    tables: Vec<Vec<String>>,
    columns: BTreeSet<String>,
    archived_columns: BTreeSet<String>,
    has_folded: bool,
}

impl Reading {
    fn of(project: &Project) -> Self {
        let family = project.family();
        let mut facts = BTreeMap::new();
        for child in family.all_rows() {
            let cell = |column: &str| {
                let cells = child.extra().filter(|(name, _)| name.starts_with(column));
                cells
                    .map(|(_, cell)| cell.into_owned())
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect::<String>()
            };
            let values = [
                ("id", child.id().to_string()),
                ("parent", child.parent().map(|parent| parent.brief().into_owned()).unwrap_or_default()),
                ("outcome", format!("{} {:?}", child.state(), child.result())),
            ];
            for (name, value) in values.into_iter().chain(COLUMNS.map(|column| (column, cell(column)))) {
                let twice = facts.insert((child.brief().into_owned(), name), value);
                assert!(twice.is_none(), "{} counts twice in\n{}", child.brief(), family.text());
            }
        }
        let mut heading = String::new();
        let mut tables = Vec::<Vec<String>>::new();
        for line in family.text().lines() {
            if line.starts_with('#') {
                heading = heading_by_brief(&family, line);
            } else if line.starts_with("Note ") {
                assert!(
                    facts.insert((line.to_owned(), "heading"), heading.clone()).is_none(),
                    "{line} is there twice"
                );
            } else if is_header(line) {
                tables.push(Vec::new());
            } else if is_row(line) {
                tables.last_mut().unwrap().push(cells(line)[2].to_owned());
            }
        }
        let archive = std::fs::read_to_string(project.root.join(ARCHIVE)).unwrap_or_default();
        let columns = column_names(family.text());
        let archived_columns = column_names(&archive);
        Self { facts, tables, columns, archived_columns, has_folded: !archive.is_empty() }
    }

    /// Each pair of rows of one table, the upper first.
    fn pairs(&self) -> BTreeSet<(&String, &String)> {
        let tables = self.tables.iter();
        tables
            .flat_map(|rows| {
                (0..rows.len()).flat_map(move |at| rows[at + 1..].iter().map(move |lower| (&rows[at], lower)))
            })
            .collect()
    }
}

fn heading_by_brief(family: &Family, line: &str) -> String {
    let parent = line.strip_prefix("## Children of ").and_then(|id| family.get(&id.into()));
    parent.map_or_else(|| line.to_owned(), |parent| parent.brief().into_owned())
}

/// What `step` is about to change in `family`.
fn change_by(step: Step, family: &Family) -> Change {
    let briefs: Vec<String> = family.all_rows().map(|child| child.brief().into_owned()).collect();
    let child = |pick: usize| briefs[pick % briefs.len()].clone();
    let headings: Vec<&str> = family.text().lines().filter(|line| line.starts_with("## ")).collect();
    match step {
        Step::Spawn(_) => Change::NewChild,
        Step::Close(pick) => Change::Outcome(child(pick)),
        Step::Set(pick, column) => Change::Cell(child(pick), column),
        Step::Fold => Change::Fold,
        Step::Note { heading, .. } | Step::Section(heading) => {
            Change::Prose(heading_by_brief(family, headings[heading % headings.len()]))
        }
        Step::Sort { .. } => Change::Order,
        Step::RenameColumn(column) => Change::ColumnName(column),
        Step::DeleteColumn(column) => Change::ColumnDeleted(column),
        Step::RenameId(pick) => Change::Id(child(pick)),
    }
}

struct Repository {
    project: Project,
    /// It makes every text and id that is written a new one.
    writes: usize,
    /// What the steps of the latest commit have changed.
    changes: Vec<Change>,
}

impl Repository {
    fn new() -> Self {
        let project = Project::in_git();
        let rows = [open("k3"), closed("k1"), open("k4"), closed("k2")];
        project.write("subagents.md", family(&rows) + &section("k3", &[open("k6"), closed("k5")]));
        project.write(".gitignore", "*.jsonl\n");
        project.ok("install git");
        batch(&project, "update k1 --set cost=1 --set lane=2\nupdate k4 --set cost=3 --set lane=4").exits(0);
        Self { project, writes: 0, changes: Vec::new() }
    }

    fn take(&mut self, step: Step) {
        self.writes += 1;
        let new = self.writes;
        let family = self.project.family();
        let ids: Vec<String> = family.all_rows().map(|child| child.id().to_string()).collect();
        let id = |pick: usize| &ids[pick % ids.len()];
        self.changes.push(change_by(step, &family));
        let command = match step {
            Step::Spawn(None) => format!("spawn n{new} 'Job {new}'"),
            Step::Spawn(Some(parent)) => format!("spawn n{new} 'Job {new}' --parent {}", id(parent)),
            Step::Close(child) => format!("close {} 'result {new}' --amend", id(child)),
            Step::Set(child, column) => {
                let name = column_names(family.text()).into_iter().rfind(|name| name.starts_with(column));
                format!("update {} --set {}=v{new}", id(child), name.as_deref().unwrap_or(column))
            }
            Step::Fold => "fold".to_owned(),
            _ => return self.edit(step, &ids),
        };
        self.project.ok(&command);
        let after = self.project.family();
        if after.rows().any(|child| family.get(child.id()).is_some_and(|before| before.is_archived())) {
            self.changes.push(Change::Unfold);
        }
    }

    fn edit(&self, step: Step, ids: &[String]) {
        let new = self.writes;
        let mut lines: Vec<String> = self.project.text().lines().map(String::from).collect();
        let headings: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].starts_with("## ")).collect();
        let end_of =
            |pick: usize| headings.get(pick % headings.len() + 1).map_or(lines.len(), |next| next - 1);
        let (at, added) = match step {
            Step::Note { heading, is_first: true } => {
                (headings[heading % headings.len()] + 1, format!("\nNote {new}."))
            }
            Step::Note { heading, .. } => (end_of(heading), format!("\nNote {new}.")),
            Step::Section(above) => (end_of(above), format!("\n## Topic {new}\n\nNote {new}.")),
            Step::RenameId(child) => return self.rename(&ids[child % ids.len()]),
            _ => {
                lines
                    .chunk_by_mut(|one, other| one.starts_with('|') && other.starts_with('|'))
                    .for_each(|table| self.edit_table(step, table));
                return self.project.write("subagents.md", lines.join("\n") + "\n");
            }
        };
        lines.insert(at, added);
        self.project.write("subagents.md", lines.join("\n") + "\n");
    }

    fn edit_table(&self, step: Step, table: &mut [String]) {
        let header = table[0].clone();
        let place = |column: &str| cells(&header).iter().position(|name| name.starts_with(column));
        match step {
            Step::Sort { is_reversed } if is_header(&header) => {
                table[2..].sort_by(|one, other| if is_reversed { other.cmp(one) } else { one.cmp(other) });
            }
            Step::RenameColumn(column) if let Some(at) = place(column) => {
                table[0] = header
                    .replace(&format!(" {} |", cells(&header)[at]), &format!(" {column}{} |", self.writes));
            }
            Step::DeleteColumn(column) if let Some(at) = place(column) => {
                for line in table {
                    let mut slots: Vec<&str> = line.split('|').collect();
                    slots.remove(at + 1);
                    *line = slots.join("|");
                }
            }
            _ => {}
        }
    }

    /// Renames an id in both files, as a row and as a parent.
    fn rename(&self, old: &str) {
        let new = format!("r{}", self.writes);
        for name in ["subagents.md", ARCHIVE].into_iter().filter(|name| self.project.root.join(name).exists())
        {
            let forms = [("| ", " |"), ("Children of ", "\n"), ("- ", " (")];
            let text = forms.iter().fold(self.project.read(name), |text, (before, after)| {
                text.replace(&format!("{before}{old}{after}"), &format!("{before}{new}{after}"))
            });
            self.project.write(name, text);
        }
    }

    fn commit(&mut self, steps: &[Step]) -> Reading {
        self.changes.clear();
        steps.iter().for_each(|&step| self.take(step));
        let _ = std::fs::remove_file(self.project.root.join("subagents.history.jsonl"));
        self.project.git("add -A").exits(0);
        self.project.git("commit -q --allow-empty -m work").exits(0);
        Reading::of(&self.project)
    }
}

/// Merges two branches, and asserts that a clean merge has each side's edits. False if git stops at a conflict,
/// which the edits must justify.
fn merges_cleanly(common: &[Step], ours: &[Step], theirs: &[Step]) -> bool {
    let mut repository = Repository::new();
    let base = repository.commit(common);
    repository.project.git("checkout -q -b side").exits(0);
    let theirs = repository.commit(theirs);
    let their_changes = repository.changes.clone();
    repository.project.git("checkout -q main").exits(0);
    let ours = repository.commit(ours);
    let project = &repository.project;
    if project.git("merge side -m merge").code != 0 {
        project.run("check").exits(2);
        let our_changes = &repository.changes;
        let is_justified = our_changes.iter().any(|ours| {
            their_changes
                .iter()
                .any(|theirs| ours.may_conflict_with(theirs) || theirs.may_conflict_with(ours))
        });
        assert!(is_justified, "{our_changes:?} conflicts with {their_changes:?} in\n{}", project.text());
        return false;
    }
    let merged = Reading::of(project);
    let text = project.text();
    assert_eq!(project.family().verdict().doubts.len(), 0, "{text}");
    // Where both sides took a column out, a cell stays that one of them had folded, or has put into a new column.
    let is_dropped_twice = |column: &str| {
        let mut names =
            base.columns.iter().filter(|name| COLUMNS.contains(&column) && name.starts_with(column));
        names.any(|name| !ours.columns.contains(name) && !theirs.columns.contains(name))
    };
    // A row that stays folded keeps its cell in a column that either side took out.
    let merged_family = project.family();
    let is_folded_with = |(brief, column): &(String, &str)| {
        let mut names =
            base.columns.iter().filter(|name| COLUMNS.contains(column) && name.starts_with(column));
        names.any(|name| !ours.columns.contains(name) || !theirs.columns.contains(name))
            && merged_family.all_rows().any(|child| child.is_archived() && child.brief() == *brief)
    };
    for about in ours.facts.keys().chain(theirs.facts.keys()) {
        let values = [&ours, &theirs].map(|side| side.facts.get(about));
        if (is_dropped_twice(about.1) || is_folded_with(about)) && values.contains(&Some(&String::new())) {
            assert!(values.contains(&merged.facts.get(about)), "{about:?} in\n{text}");
            continue;
        }
        let [base, ours, theirs] = [&base, &ours, &theirs].map(|version| version.facts.get(about));
        assert!(ours == base || theirs == base || ours == theirs, "{about:?} was changed twice in\n{text}");
        assert_eq!(
            merged.facts.get(about),
            if theirs == base { ours } else { theirs },
            "{about:?} in\n{text}"
        );
    }
    for side in [&ours, &theirs] {
        for gone in
            base.columns.difference(&side.columns).filter(|gone| !side.archived_columns.contains(*gone))
        {
            assert!(!merged.columns.contains(gone), "{gone} is back in\n{text}");
        }
        // An unfolding moves rows too, and need not be kept.
        for (upper, lower) in side.pairs().into_iter().filter(|_| !side.has_folded) {
            let is_undone = [&base, &merged].iter().all(|version| version.pairs().contains(&(lower, upper)));
            assert!(!is_undone, "{upper} is below {lower} again in\n{text}");
        }
    }
    true
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..seeded(40) })]

    #[test]
    fn a_clean_merge_has_each_sides_edits_and_each_note_under_its_heading(common in steps(3), ours in steps(4), theirs in steps(4)) {
        merges_cleanly(&common, &ours, &theirs);
    }
}

#[test]
fn each_edit_by_hand_merges_cleanly_with_a_days_work_and_a_fold() {
    let work = [Step::Close(4), Step::Spawn(Some(0)), Step::Spawn(None), Step::Fold];
    for edit in [
        Step::Note { heading: 1, is_first: false },
        Step::Section(1),
        Step::Sort { is_reversed: true },
        Step::RenameColumn("cost"),
        Step::DeleteColumn("cost"),
        Step::RenameId(1),
    ] {
        assert!(merges_cleanly(&[], &[edit], &work) && merges_cleanly(&[], &work, &[edit]), "{edit:?}");
    }
}
