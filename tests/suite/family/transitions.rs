//! Every state against every command. The outcomes are written out here, apart from the table that they test.

use std::collections::HashSet;

use famfile::testing::{Activity, Actor, ChildActivity, Observation, STEPS, Step};
use famfile::{Op, State, Store};

use crate::support::*;

const STATES: [(&str, &str, &str); 8] = [
    ("planned", "open", "(planned)"),
    ("running", "open", "(pending) old"),
    ("submitted", "open", "(submitted) old"),
    ("lost", "open", "(lost) old"),
    ("accepted", "closed", "old"),
    ("failed", "closed-failed", "old"),
    ("partial", "closed-failed", "(partial) old"),
    ("cancelled", "closed-failed", "(cancelled) old"),
];

/// For each state in the order above: the start of the state that results, `=` for no change, or `-` for a refusal.
const OUTCOMES: [(&str, &str); 21] = [
    ("plan a 'Work on a'", "=   -   -   -   -   -   -   -"),
    ("spawn a 'Work on a'", "-   =   =   =   -   -   -   -"),
    ("start a", "run =   -   -   -   -   -   -"),
    ("progress a new", "-   run -   -   -   -   -   -"),
    ("submit a new", "-   sub sub -   -   -   -   -"),
    ("accept a", "-   -   acc -   =   -   -   -"),
    ("revise a new", "-   -   run -   -   -   -   -"),
    ("close a new", "-   acc acc -   -   -   -   -"),
    ("close a new --failed", "-   fai fai -   -   -   -   -"),
    ("close a new --partial", "-   par par -   -   -   -   -"),
    ("close a new --failed --amend", "-   fai fai -   fai fai fai fai"),
    ("cancel a new", "can can can -   -   -   -   -"),
    ("detach a", "pla run -   los -   -   -   -"),
    ("lost a new", "-   los -   -   -   -   -   -"),
    ("lost --all new", "=   los =   =   =   =   =   ="),
    ("reconcile a --as running --evidence new", "-   -   -   run -   -   -   -"),
    ("reconcile a --as submitted --evidence new", "-   -   -   sub -   -   -   -"),
    ("reconcile a --as failed --evidence new", "-   -   -   fai -   -   -   -"),
    ("retry a new", "-   -   -   -   run run run run"),
    ("release a --evidence new", "-   -   -   -   =   =   =   ="),
    ("dismiss a --reason new", "-   -   fai fai acc fai par can"),
];

#[test]
fn each_command_does_just_this_from_each_state() {
    for (command, outcomes) in OUTCOMES {
        assert_eq!(outcomes.split_whitespace().count(), STATES.len(), "{command}");
        for ((state, status, cell), outcome) in STATES.into_iter().zip(outcomes.split_whitespace()) {
            let project = Project::with(family(&[row("a", status, cell)]));
            match outcome {
                "=" => _ = project.unchanged(command, 0),
                "-" => _ = project.unchanged(command, 1).says(&format!("is {state}")),
                _ => {
                    let before = project.text();
                    project.ok(command);
                    let (expected, ..) =
                        STATES.into_iter().find(|(name, ..)| name.starts_with(outcome)).unwrap();
                    let now = project.family().rows().next().unwrap().state().word();
                    assert_eq!(now, expected, "`{command}` from {state}");
                    assert_ne!(project.text(), before, "`{command}` from {state} changed nothing");
                    project.unchanged(command, 0);
                }
            }
        }
    }
}

#[test]
fn each_next_safe_action_is_a_step_that_is_allowed() {
    let advised = [
        "start",
        "close",
        "accept revise cancel",
        "reconcile",
        "",
        "retry release dismiss",
        "retry release dismiss",
        "retry release dismiss",
    ];
    for ((state, status, cell), advised) in STATES.into_iter().zip(advised) {
        let text =
            format!("{HEAD}| id | status | result | owns |\n|-|-|-|-|\n| -a$ | {status} | {cell} | db |\n");
        let project = Project::with(&text);
        let next = project.ok("show --json -- -a$").json()["next"].as_str().unwrap_or_default().to_owned();
        let commands: Vec<&str> = next
            .split('`')
            .skip(1)
            .step_by(2)
            .map(|command| command.trim_start_matches("famfile "))
            .collect();
        assert_eq!(
            commands.iter().map(|command| command.split(' ').next().unwrap()).collect::<Vec<_>>().join(" "),
            advised,
            "{state}"
        );
        // An alternative may be given by its name alone. Each command that is written out must work.
        for command in commands.iter().filter(|command| command.contains(' ')) {
            Project::with(&text).ok(&command.replace("STATE", "failed"));
        }
    }
}

#[test]
fn the_manual_has_the_table() {
    let names = |states: &[State], none: &str| {
        let names: Vec<&str> = states.iter().map(|state| state.word()).collect();
        match names.join(", ").as_str() {
            "" => none.to_owned(),
            "planned, running, submitted, lost" => "any open".to_owned(),
            "accepted, failed, partial, cancelled" => "any closed".to_owned(),
            "submitted, accepted, failed, partial, cancelled" => "submitted, or any closed".to_owned(),
            "running, submitted, lost, accepted, failed, partial, cancelled" => "the child's".to_owned(),
            "submitted, lost, accepted, failed, partial, cancelled" => {
                "submitted, lost, or any closed".to_owned()
            }
            list => list.to_owned(),
        }
    };
    let line = |step: &&Step| {
        let name = if step.by == Actor::Command {
            format!("`{}`", step.name)
        } else {
            format!("The child {}", step.name)
        };
        let to = if step.name == "dismiss" {
            "failed, or if closed the same".to_owned()
        } else {
            names(step.to, "the same")
        };
        format!("| {name} | {} | {to} |\n", names(step.from, "no row"))
    };
    let table: String = STEPS.iter().map(line).collect();
    assert!(
        std::fs::read_to_string(repository().join("docs/lifecycle.md")).unwrap().contains(&table),
        "\n{table}"
    );
}

/// Whether the table lets `actor` move a row from one state to the other.
pub fn is_in_table(actor: Actor, from: State, to: State) -> bool {
    from == to
        || STEPS.iter().any(|step| step.by == actor && step.from.contains(&from) && step.to.contains(&to))
}

/// The moves that `step` makes, over a row in each state.
fn moves(step: impl Fn(&Project)) -> HashSet<(State, State)> {
    let made = STATES.into_iter().map(|(_, status, cell)| {
        let project = Project::with(family(&[row("a", status, cell)]));
        let state = || project.family().rows().next().unwrap().state();
        let before = state();
        step(&project);
        (before, state())
    });
    made.filter(|(from, to)| from != to).collect()
}

fn moves_of(steps: &[&str]) -> HashSet<(State, State)> {
    let steps = STEPS.iter().filter(|step| steps.contains(&step.name));
    let pairs =
        steps.flat_map(|step| step.from.iter().flat_map(|&from| step.to.iter().map(move |&to| (from, to))));
    pairs.filter(|(from, to)| from != to).collect()
}

#[test]
fn the_commands_make_the_tables_moves_and_no_others() {
    let amendments = ["close a new --amend", "close a new --partial --amend"];
    let commands = OUTCOMES.iter().map(|(command, _)| *command).chain(amendments);
    let run = |command: &str, project: &Project| {
        let ran = project.run(command);
        assert!(matches!(ran.code, 0 | 1), "`{command}` was neither done nor refused: {}", ran.err);
    };
    let made: HashSet<_> = commands.flat_map(|command| moves(|project| run(command, project))).collect();
    let names: Vec<&str> =
        STEPS.iter().filter(|step| step.by == Actor::Command).map(|step| step.name).collect();
    assert_eq!(made, moves_of(&names));
}

#[test]
fn a_hosts_reports_make_the_tables_moves_and_no_others() {
    let text = || "new".to_owned();
    let made = |reports: &[Activity]| -> HashSet<_> {
        let report = |activity: &Activity, project: &Project| {
            let fact = ChildActivity::of("a", activity.clone()).into();
            let op = Op::Observe(Observation::new(Some("s".to_owned()), fact));
            Store::at(project.file()).update(|_| Ok(vec![op.clone()])).unwrap();
        };
        reports.iter().flat_map(|activity| moves(|project| report(activity, project))).collect()
    };
    let only_to =
        |state: State, steps: &[&str]| moves_of(steps).into_iter().filter(|(_, to)| *to == state).collect();
    assert_eq!(
        made(&[Activity::Started]),
        only_to(State::Running, &["started, or made progress", "was resumed"])
    );
    assert_eq!(made(&[Activity::Progressed(Some(5), None)]), moves_of(&["started, or made progress"]));
    assert_eq!(made(&[Activity::Alive]), moves_of(&["is listed"]));
    assert_eq!(made(&[Activity::Waiting(None)]), moves_of(&["waits for its own tasks"]));
    assert_eq!(made(&[Activity::Ended(None), Activity::Reported(text())]), moves_of(&["ended"]));
    assert_eq!(made(&[Activity::Delivered(None)]), only_to(State::Accepted, &["reached its parent"]));
    let admits_failure = Activity::Delivered(Some("FAILED: no access".to_owned()));
    assert_eq!(made(&[admits_failure]), only_to(State::Failed, &["reached its parent"]));
    assert_eq!(made(&[Activity::Lost(text())]), moves_of(&["is no longer listed"]));
    let endings = [Activity::Failed(text()), Activity::Partial(text()), Activity::Cancelled(text())];
    assert_eq!(made(&endings), moves_of(&["failed, or was stopped"]));
    assert_eq!(made(&[Activity::Unchanged]), HashSet::new());
}
