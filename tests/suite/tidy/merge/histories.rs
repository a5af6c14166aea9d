//! Random histories with folds, joined by real git.

use std::collections::BTreeMap;

use famfile::{Assignment, Closing, Correction, Family, Op, Outcome, Rerun, Store};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

const IDS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

#[derive(Debug, Clone)]
enum Step {
    Spawn {
        parent: Option<&'static str>,
    },
    Close(&'static str, Outcome),
    Retry(&'static str),
    Rename(&'static str),
    Set(&'static str, &'static str),
    /// To the top, or under a row with an earlier id, so that no two moves make a cycle.
    Move(&'static str, Option<&'static str>),
    Fold,
}

type Commit = Vec<Step>;

fn commits(most: usize) -> impl Strategy<Value = Vec<Commit>> {
    let id = || select(IDS.to_vec());
    let step = prop_oneof![
        2 => prop::option::of(id()).prop_map(|parent| Step::Spawn { parent }),
        3 => (id(), select(vec![Outcome::Accepted, Outcome::Failed])).prop_map(|(id, outcome)| Step::Close(id, outcome)),
        1 => id().prop_map(Step::Retry),
        2 => id().prop_map(Step::Rename),
        2 => (id(), select(vec!["cost", "lane"])).prop_map(|(id, column)| Step::Set(id, column)),
        1 => (id(), id()).prop_map(|(id, parent)| Step::Move(id, (parent < id).then_some(parent))),
        5 => Just(Step::Fold),
    ];
    prop::collection::vec(prop::collection::vec(step, 1..4), 1..=most)
}

#[derive(Debug, Clone, Copy)]
enum Join {
    Merge,
    Rebase,
    Pick,
}

/// Each cell by its child and its name. The state and the result are one, as they are to a merge.
type Cells = BTreeMap<(String, &'static str), String>;

fn cells(family: &Family) -> Cells {
    let mut cells = Cells::new();
    for child in family.all_rows() {
        let values = [
            ("outcome", format!("{} {} {:?}", child.state(), child.attempt(), child.result())),
            ("brief", child.brief().into_owned()),
            ("parent", child.parent().map(|parent| parent.id().to_string()).unwrap_or_default()),
            ("cost", child.cell("cost").unwrap_or_default().into_owned()),
            ("lane", child.cell("lane").unwrap_or_default().into_owned()),
        ];
        for (name, value) in values {
            assert!(
                cells.insert((child.id().to_string(), name), value).is_none(),
                "{} counts twice",
                child.id()
            );
        }
    }
    cells
}

/// Whether applying each step through `their_versions` to `ours` meets a cell that the sides have changed in two ways.
fn changes_a_cell_twice(ours: &Cells, their_versions: &[&Cells]) -> bool {
    let mut merged = ours.clone();
    for step in their_versions.windows(2) {
        for (cell, new) in step[1] {
            let old = step[0].get(cell);
            if old == Some(new) {
                continue;
            }
            let replaced = merged.insert(cell.clone(), new.clone());
            if replaced.is_some_and(|replaced| Some(&replaced) != old && replaced != *new) {
                return true;
            }
        }
    }
    false
}

struct Repository {
    project: Project,
    /// It makes every text that is written a new one.
    writes: usize,
    max_lines: usize,
}

impl Repository {
    fn new() -> Self {
        let project = Project::in_git();
        let rows = IDS.map(|id| if id < "e" { closed(id) } else { open(id) });
        project.write("subagents.md", family(&rows));
        project.write(".gitignore", "*.jsonl\n");
        project.ok("install git");
        Self { project, writes: 0, max_lines: 0 }
    }

    fn take(&mut self, step: &Step) {
        self.writes += 1;
        // Two children that were spawned in one second, at the same place in a table, could be one that was renamed.
        let clock = format!("2026-03-10T09:45:{:02}Z", self.writes).parse().unwrap();
        let store = Store::at(self.project.file()).with_clock(clock).with_max_lines(self.max_lines);
        let text: famfile::Text = format!("text {}", self.writes).parse().unwrap();
        let mut correction = Correction::default();
        let op = match *step {
            Step::Fold => return drop(store.fold().unwrap()),
            Step::Spawn { parent } => {
                let mut child = Assignment::new(format!("n{}", self.writes).as_str().into(), text);
                child.parent = parent.map(Into::into);
                Op::Spawn(child)
            }
            Step::Close(id, outcome) => {
                let mut closing = Closing::new(outcome, text);
                closing.amend = true;
                closing.fence.attempt = store.read().unwrap().get(&id.into()).map(|child| child.attempt());
                Op::Close(id.into(), closing)
            }
            Step::Retry(id) => Op::Retry(id.into(), Rerun::new(text)),
            Step::Rename(id) => {
                correction.brief = Some(text);
                Op::Update(id.into(), correction)
            }
            Step::Move(id, parent) => {
                correction.parent = Some(parent.map(Into::into));
                Op::Update(id.into(), correction)
            }
            Step::Set(id, column) => {
                correction.cells.push((column.parse().unwrap(), text));
                Op::Update(id.into(), correction)
            }
        };
        if let Err(error) = store.update(|_| Ok(vec![op.clone()])) {
            assert!(error.kind().is_refusal(), "{step:?}: {error}");
        }
    }

    /// Makes the commits, and gives the cells before the first of them and after each.
    fn commit(&mut self, commits: &[Commit]) -> Vec<Cells> {
        let mut versions = vec![self.cells()];
        for steps in commits {
            for step in steps {
                self.take(step);
            }
            // Git refuses to pick a commit that changes nothing.
            self.project.write(&format!("file-{}", self.writes), self.writes.to_string());
            self.project.git("add -A").exits(0);
            self.project.git("commit -q -m work").exits(0);
            versions.push(self.cells());
        }
        // Each branch stands for another person's clone, which has no history of this one's work.
        let _ = std::fs::remove_file(self.project.root.join("subagents.history.jsonl"));
        versions
    }

    fn cells(&self) -> Cells {
        cells(&self.project.family())
    }

    /// Works on two branches and joins them. False if git stops at a conflict, which the changes must justify.
    fn diverge_and_join(&mut self, ours: &[Commit], theirs: &[Commit], join: Join) -> bool {
        self.project.git("checkout -q -B side").exits(0);
        let their_versions = self.commit(theirs);
        self.project.git("checkout -q main").exits(0);
        let ours = self.commit(ours).pop().unwrap();
        let last = their_versions.len() - 1;
        // Git applies the difference between each of these versions and the next.
        let (applied, command) = match join {
            Join::Merge => (vec![&their_versions[0], &their_versions[last]], "merge side -m merge"),
            Join::Rebase => (their_versions.iter().collect(), "rebase main side"),
            Join::Pick => (vec![&their_versions[last - 1], &their_versions[last]], "cherry-pick side"),
        };
        let base = applied[0];
        let theirs = &their_versions[last];
        let joined = self.project.git(command);
        let files = || format!("{}{}{}", joined.err, self.project.text(), self.archive());
        if joined.code != 0 {
            // Git stops by itself at a pick that changes an archive which this branch has never had.
            if !joined.out.contains("CONFLICT (modify/delete)") {
                assert!(files().contains("<<<<<<< ours"), "{}", files());
                self.project.run("check").exits(2);
                // A column that a skipped commit added looks deleted on our side, and a picked row may have a cell in it.
                let skips_a_column = base.iter().any(|(cell, value)| {
                    ["cost", "lane"].contains(&cell.1)
                        && !value.is_empty()
                        && their_versions[0].get(cell) != Some(value)
                });
                assert!(
                    skips_a_column || changes_a_cell_twice(&ours, &applied),
                    "a needless conflict in\n{}",
                    files()
                );
            }
            return false;
        }
        self.project.git("checkout -q -B main").exits(0);
        let merged = self.cells();
        for cell in ours.keys().chain(theirs.keys()) {
            let base = base.get(cell);
            let ours = ours.get(cell);
            let theirs = theirs.get(cell);
            // A pick may bring along a row that only an earlier commit of its branch added.
            let wanted = if theirs == base { ours } else { theirs };
            assert!(
                wanted.is_none() || merged.get(cell) == wanted,
                "{cell:?} is not {wanted:?} in\n{}",
                files()
            );
            let is_changed_twice = ours.is_some() && ours != base && theirs != base && ours != theirs;
            assert!(!is_changed_twice, "{cell:?} was changed twice, with no conflict in\n{}", files());
        }
        true
    }

    fn archive(&self) -> String {
        std::fs::read_to_string(self.project.root.join("subagents.archive.md")).unwrap_or_default()
    }
}

fn round() -> impl Strategy<Value = (Vec<Commit>, Vec<Commit>, Join)> {
    (commits(2), commits(2), select(vec![Join::Merge, Join::Rebase, Join::Pick]))
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 100, ..seeded(12) })]

    /// The second round starts from whatever copies the first has left in the archive.
    #[test]
    fn no_clean_merge_rebase_or_pick_loses_a_changed_cell(common in commits(1), rounds in [round(), round()], max_lines in select(vec![0, 0, 15])) {
        let mut repository = Repository { max_lines, ..Repository::new() };
        repository.commit(&common);
        if rounds.iter().all(|(ours, theirs, join)| repository.diverge_and_join(ours, theirs, *join)) {
            let merged = repository.cells();
            repository.take(&Step::Fold);
            prop_assert_eq!(repository.cells(), merged);
        }
    }
}

#[test]
fn changes_to_different_cells_of_a_row_join_cleanly_wherever_each_side_has_it() {
    let with_fold = |step: &Step, folds: bool| {
        vec![[step.clone()].into_iter().chain(folds.then_some(Step::Fold)).collect()]
    };
    for join in [Join::Merge, Join::Rebase, Join::Pick] {
        for [base_folds, we_fold, they_fold] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
            let mut repository = Repository::new();
            repository.commit(&with_fold(&Step::Rename("b"), base_folds));
            let ours = with_fold(&Step::Rename("a"), we_fold);
            let theirs = with_fold(&Step::Close("a", Outcome::Failed), they_fold);
            assert!(
                repository.diverge_and_join(&ours, &theirs, join),
                "{join:?} {base_folds} {we_fold} {they_fold}"
            );
            assert!(
                !repository.project.rules("").contains(&"stale-summary".to_owned()),
                "{}",
                repository.project.text()
            );
        }
    }
}

#[test]
fn a_rebased_fold_replaces_the_copy_that_an_earlier_pick_left() {
    let mut repository = Repository::new();
    repository.commit(&[vec![Step::Rename("b")]]);
    let theirs = [vec![Step::Rename("a")], vec![Step::Fold]];
    assert!(repository.diverge_and_join(&[vec![Step::Fold]], &theirs, Join::Rebase));
    assert!(repository.archive().contains("- a had brief: Work on a\n"), "{}", repository.archive());
}

#[test]
fn notes_of_replaced_copies_that_both_sides_wrote_do_not_conflict() {
    let mut repository = Repository::new();
    repository.commit(&[vec![Step::Rename("c")]]);
    let changes = [vec![Step::Rename("a"), Step::Rename("b")]];
    assert!(repository.diverge_and_join(&changes, &[vec![Step::Fold]], Join::Merge));
    // The archive now has copies of both rows. Our fold replaces both, and so does theirs, with one more difference to note.
    let theirs = [vec![Step::Close("b", Outcome::Failed), Step::Fold]];
    assert!(repository.diverge_and_join(&[vec![Step::Fold]], &theirs, Join::Merge));
    let archive = repository.archive();
    let notes: Vec<&str> = archive.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(notes.len(), 3, "{archive}");
}
