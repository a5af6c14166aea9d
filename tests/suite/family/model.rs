//! Any sequence of operations and folds agrees with a map in memory.

use std::collections::BTreeMap;

use famfile::{Answer, Assignment, Closing, Correction, Op, Outcome, Status, Store};
use proptest::prelude::*;
use proptest::sample::select;

use crate::markdown::properties::tricky_text;
use crate::support::*;

#[derive(Debug, Clone)]
pub enum Step {
    Spawn(&'static str, Option<&'static str>),
    Close(&'static str, bool, String),
    Move(&'static str, Option<&'static str>),
    Set(&'static str, &'static str),
    Fold,
}

pub fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    let id = || select(vec!["docs", "perf", "links", "a", "b", "c", "d", "e"]);
    let step = prop_oneof![
        4 => (id(), prop::option::of(id())).prop_map(|(id, parent)| Step::Spawn(id, parent)),
        5 => (id(), any::<bool>(), tricky_text()).prop_map(|(id, failed, text)| Step::Close(id, failed, format!("r{text}"))),
        1 => (id(), prop::option::of(id())).prop_map(|(id, parent)| Step::Move(id, parent)),
        1 => (id(), select(vec!["cost", "lane"])).prop_map(|(id, column)| Step::Set(id, column)),
        2 => Just(Step::Fold),
    ];
    prop::collection::vec(step, 1..most)
}

impl Step {
    pub fn run(&self, store: &Store) -> Result<famfile::Update, famfile::Error> {
        let mut correction = Correction::default();
        let op = match self {
            Self::Fold => return store.fold(),
            Self::Spawn(id, parent) => {
                let mut child = Assignment::new((*id).into(), "New".parse()?);
                child.parent = parent.map(Into::into);
                Op::Spawn(child)
            }
            Self::Close(id, failed, text) => {
                let mut closing =
                    Closing::new(if *failed { Outcome::Failed } else { Outcome::Accepted }, text.parse()?);
                closing.amend = true;
                Op::Close((*id).into(), closing)
            }
            Self::Move(id, parent) => {
                correction.parent = Some(parent.map(Into::into));
                Op::Update((*id).into(), correction)
            }
            Self::Set(id, column) => {
                correction.cells.push((column.parse()?, "set".parse()?));
                Op::Update((*id).into(), correction)
            }
        };
        store.update(|_| Ok(vec![op.clone()]))
    }
}

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    parent: Option<String>,
    brief: String,
    status: Status,
    result: Option<String>,
    extra: BTreeMap<String, String>,
}

type Model = BTreeMap<String, Entry>;

fn entries(family: &famfile::Family) -> Model {
    let entry = |child: famfile::Child<'_>| Entry {
        parent: child.parent().map(|parent| parent.id().to_string()),
        brief: child.brief().into(),
        status: child.status(),
        result: child.result().map(Into::into),
        extra: child.extra().map(|(name, text)| (name.into(), text.into())).collect(),
    };
    family.all_rows().map(|child| (child.id().to_string(), entry(child))).collect()
}

/// Takes the step in the model; `None` if it must be refused.
fn predict(model: &mut Model, step: &Step) -> Option<()> {
    match step {
        Step::Fold => {}
        Step::Spawn(id, parent) => {
            parent.is_none_or(|parent| model.contains_key(parent)).then_some(())?;
            let new = Entry {
                parent: parent.map(Into::into),
                brief: "New".into(),
                status: Status::Open,
                result: None,
                extra: BTreeMap::new(),
            };
            let entry = model.entry((*id).into()).or_insert(new.clone());
            ((&entry.parent, &entry.brief, entry.status) == (&new.parent, &new.brief, new.status))
                .then_some(())?;
        }
        Step::Close(id, failed, text) => {
            let entry = model.get_mut(*id)?;
            entry.status = if *failed { Status::ClosedFailed } else { Status::Closed };
            entry.result = Some(text.parse::<famfile::Text>().unwrap().to_string());
        }
        Step::Move(id, parent) => {
            let mut above = parent.map(String::from);
            while let Some(ancestor) = above {
                (ancestor != *id).then_some(())?;
                above = model.get(&ancestor)?.parent.clone();
            }
            model.get_mut(*id)?.parent = parent.map(Into::into);
        }
        Step::Set(id, column) => _ = model.get_mut(*id)?.extra.insert((*column).into(), "set".into()),
    }
    Some(())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn operations_and_folds_agree_with_the_model((_, text) in select(fixtures("readable")), steps in steps(30), max_lines in select(vec![0, 24])) {
        let project = Project::with(&text);
        let store = Store::at(project.file()).with_clock(now()).with_max_lines(max_lines);
        let mut model = entries(&project.family());
        for step in &steps {
            let outcome = step.run(&store);
            prop_assert_eq!(outcome.is_ok(), predict(&mut model, step).is_some(), "{:?}: {:?}\n{}", step, outcome.err(), project.text());
            prop_assert!(outcome.is_err() || outcome.unwrap().warnings().iter().all(|warning| !warning.contains("not folded")));
            let family = project.family();
            prop_assert_eq!((&entries(&family), family.all_rows().count()), (&model, model.len()), "{:?}\n{}", step, family.text());
            let answer = if model.values().any(|entry| entry.status == Status::Open) { Answer::Open } else { Answer::Closed };
            prop_assert_eq!(family.verdict().answer(), answer, "{}", family.text());
        }
        let is_prose = |line: &&str| !line.contains('|') && !line.contains("Children of") && !line.contains("Last updated") && !line.starts_with("---");
        prop_assert!(text.lines().filter(is_prose).all(|line| project.text().contains(line)), "{}", project.text());
    }
}
