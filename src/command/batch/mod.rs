//! `batch`: many ops, applied all or none.
//!
//! Each line is a command that changes rows, in the command line's own syntax. No shell runs.

mod repeat;

use std::collections::{HashMap, HashSet};

use clap::Args;

use super::input::TextSource;
use super::invocation::{
    Command, CommandEntry, CommandUsage, Invocation, Response, SharedOptions, usage_error,
};
use super::workspace::Purpose;
use super::written::{OpResult, WriteReport};
use super::{Request, Workspace, input};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{BATCH_LINE_BYTES, BATCH_LINES, batch_line_too_long, batch_too_long};
use crate::family::event::Event;
use crate::family::op::Op;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::syntax::line;
use crate::store::filing::start_next_job;
use crate::store::fs;
use crate::store::sidecar::Sidecar;
use crate::view::gate::SHOWN_WARNINGS;

/// Apply the commands on standard input, one a line, all or none
#[derive(Debug, Args)]
pub struct BatchArgs;

impl Command for BatchArgs {
    const USAGE: CommandUsage = CommandUsage::writing("batch < plan.txt");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(parse(&input::whole_stdin()?)?)
    }
}

/// The ops of a batch, in the order of its lines.
#[derive(Debug)]
pub struct Batch(Vec<BatchLine>);

#[derive(Debug)]
struct BatchLine {
    /// Counted from 1, with blank lines and comments.
    number: usize,
    op: Op,
}

/// `error`, with the number of the batch's line that caused it.
fn on_line(number: usize, error: Error) -> Error {
    error.within(&format!("line {number} of the batch"))
}

/// Reads each line of `text` as a command. The first line that is not one is an error.
pub fn parse(text: &str) -> Result<Batch> {
    let text = text.trim_start_matches('\u{feff}');
    if line::lines(text).nth(BATCH_LINES).is_some() {
        return Err(batch_too_long());
    }
    let mut parsers = HashMap::new();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(line::lines(text)) {
        let op = parse_line(&mut parsers, line.span.of(text)).map_err(|error| on_line(number, error))?;
        lines.extend(op.map(|op| BatchLine { number, op }));
    }
    if let Some(line) = lines.iter().skip(1).find(|line| line.op.starts_a_new_job()) {
        return Err(on_line(line.number, Error::usage("`init --new` must be the first line")));
    }
    Ok(Batch(lines))
}

/// The names of the commands that a batch takes.
pub fn command_names() -> impl Iterator<Item = &'static str> {
    super::commands().filter(|command| command.op.is_some()).map(CommandEntry::name)
}

/// The op of a line, unless that is blank or a comment. `parsers` keeps those that earlier lines have built.
fn parse_line(parsers: &mut HashMap<&str, clap::Command>, line: &str) -> Result<Option<Op>> {
    if line.len() > BATCH_LINE_BYTES {
        return Err(batch_line_too_long());
    }
    let words = shlex::split(line).ok_or_else(|| {
        Error::usage("a quotation is not closed, or the line ends in a backslash")
            .hint("write each command on one line")
    })?;
    let words = words.strip_prefix(&["famfile".to_owned()]).unwrap_or(&words);
    let Some(name) = words.first() else { return Ok(None) };
    let command = super::commands().find(|command| command.name() == name);
    let Some(command @ CommandEntry { op: Some(read_op), .. }) = command else {
        let names: Vec<&str> = command_names().collect();
        return Err(Error::usage(format!("`{name}` is not a command that changes rows"))
            .hint(format!("a batch takes {}", names.join(", "))));
    };
    let parser = parsers.entry(command.name()).or_insert_with(|| command.parser());
    let mut matches = parser.try_get_matches_from_mut(words).map_err(|error| {
        match words.iter().find(|word| SharedOptions::named(word).is_some()) {
            Some(option) => {
                Error::usage(format!("a line cannot take `{option}`")).hint("give it to the batch as a whole")
            }
            None if error.use_stderr() => usage_error(&error),
            None => Error::usage("a line cannot ask for help"),
        }
    })?;
    read_op(&mut matches, TextSource::InBatch).map(Some)
}

impl Request for Batch {
    type Report = WriteReport;

    fn run(self, workspace: &Workspace) -> Result<WriteReport> {
        let store = workspace.family(Purpose::of_write(self.0.first().map(|line| &line.op)))?;
        let real = fs::resolve(store.path())?;
        let mut order: Vec<&BatchLine> = Vec::new();
        let mut applied = HashSet::new();
        // The lines of `order` that are run. An error or an event names its op by its place among these.
        let mut fresh: Vec<&BatchLine> = Vec::new();
        let plan = |family: &Family| {
            order = self.in_working_order(family)?;
            applied = repeat::applied_rows(&real, family, order.iter().map(|line| &line.op));
            fresh = order.iter().copied().filter(|line| !repeat::is_repeat(&line.op, &applied)).collect();
            Ok(fresh.iter().map(|line| line.op.clone()).collect())
        };
        let is_new_job = self.0.first().is_some_and(|line| line.op.starts_a_new_job());
        let updated = if is_new_job { start_next_job(&store, plan) } else { store.update(plan) };
        let mut update = updated.map_err(|error| match error.op().and_then(|op| fresh.get(op)) {
            Some(line) => on_line(line.number, error),
            None => error,
        })?;

        let sidecar = Sidecar::existing(&update.real);
        let mut events = update.own_events();
        let mut results = Vec::new();
        let mut op_number = 0;
        let mut closed_since = Vec::new();
        for line in order {
            let mut own: &[Event] = &[];
            if !repeat::is_repeat(&line.op, &applied) {
                (own, events) = events.split_at(events.partition_point(|event| event.op == Some(op_number)));
                op_number += 1;
            } else if let Op::Plan(new) = &line.op {
                closed_since.extend(update.family.get(&new.id).filter(|child| !child.is_open()));
            }
            results.push(OpResult::of(&line.op, own, &update, sidecar.as_ref()));
        }
        // "Already planned" must not pass for work that is still to come.
        let moved_on = |child: &Child<'_>| Warning::MovedOn { id: child.id().clone(), state: child.state() };
        let warnings: Vec<Warning> = closed_since.iter().take(SHOWN_WARNINGS).map(moved_on).collect();
        update.warnings.extend(warnings);
        Ok(WriteReport { is_batch: true, ..WriteReport::of(workspace, &store, update, results) })
    }
}

impl Batch {
    /// The lines in the order in which to apply them.
    ///
    /// That is their own order, except that a line which adds a row is moved before the first line that names that row
    /// as a parent or an input. It is a depth-first topological sort, and a cycle is an error.
    fn in_working_order(&self, family: &Family) -> Result<Vec<&BatchLine>> {
        #[derive(Clone, Copy, PartialEq)]
        enum VisitState {
            Waiting,
            Begun,
            Placed,
        }
        let lines = &self.0;
        let mut adders: HashMap<&Id, usize> = HashMap::new();
        for (at, line) in lines.iter().enumerate() {
            if let Op::Plan(assignment) | Op::Spawn(assignment) = &line.op {
                adders.entry(&assignment.id).or_insert(at);
            }
        }
        let mut order = Vec::new();
        let mut progress = vec![VisitState::Waiting; lines.len()];
        for first in 0..lines.len() {
            // A plan may be a chain of thousands of rows, so this keeps a stack of its own and does not recurse.
            let mut stack = vec![(first, needed_rows(&lines[first].op))];
            while let Some((at, needed)) =
                stack.last_mut().filter(|(at, _)| progress[*at] != VisitState::Placed)
            {
                progress[*at] = VisitState::Begun;
                let Some(id) = needed.pop() else {
                    progress[*at] = VisitState::Placed;
                    order.push(&lines[*at]);
                    stack.pop();
                    continue;
                };
                let adder = adders
                    .get(id)
                    .filter(|&&adder| progress[adder] != VisitState::Placed && family.get(id).is_none());
                match adder {
                    Some(&adder) if progress[adder] == VisitState::Waiting => {
                        stack.push((adder, needed_rows(&lines[adder].op)))
                    }
                    Some(_) => return Err(on_line(lines[*at].number, circle(id))),
                    None => {}
                }
            }
        }
        Ok(order)
    }
}

/// The rows that `op` names as a parent or an input, in reverse order, so that they can be popped in order.
fn needed_rows(op: &Op) -> Vec<&Id> {
    match op {
        Op::Plan(assignment) | Op::Spawn(assignment) => {
            assignment.parent.iter().chain(&assignment.after).rev().collect()
        }
        Op::Update(_, correction) => correction.parent.iter().flatten().collect(),
        _ => Vec::new(),
    }
}

fn circle(id: &Id) -> Error {
    Error::new(ErrorKind::Refused, format!("through its inputs or its parent, {id} would wait for itself"))
        .hint("leave one of those links out")
}
