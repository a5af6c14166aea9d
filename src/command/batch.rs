//! `batch`: many ops, applied all or none.
//!
//! Each line is a command that changes rows, in the command line's own syntax. No shell runs.

use std::collections::HashMap;

use clap::Args;

use super::input::{self, Texts};
use super::invocation::{Command, CommandEntry, Invocation, Response, SharedOptions, Usage, usage_error};
use super::workspace::Purpose;
use super::written::{Deed, Written};
use super::{Request, Workspace};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{BATCH_LINE_BYTES, BATCH_LINES, batch_line_too_long, batch_too_long};
use crate::family::Family;
use crate::family::op::Op;
use crate::markdown::read::id::Id;
use crate::markdown::syntax::line;
use crate::store::side::Side;

/// Apply the commands on standard input, one a line, all or none
#[derive(Debug, Args)]
pub struct ReadBatch;

impl Command for ReadBatch {
    const USAGE: Usage = Usage::writing("batch < plan.txt");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(parse(&input::whole_stdin()?)?)
    }
}

#[derive(Debug)]
pub struct Batch(Vec<Line>);

#[derive(Debug)]
struct Line {
    /// Counted from 1, with blank lines and comments.
    number: usize,
    op: Op,
}

/// `error`, as that of the line `number`.
fn on_line(number: usize, error: Error) -> Error {
    error.within(&format!("line {number} of the batch"))
}

pub fn parse(text: &str) -> Result<Batch> {
    let text = text.trim_start_matches('\u{feff}');
    if line::lines(text).nth(BATCH_LINES).is_some() {
        return Err(batch_too_long());
    }
    let mut parsers = HashMap::new();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(line::lines(text)) {
        let op = parse_line(&mut parsers, line.span.of(text)).map_err(|error| on_line(number, error))?;
        lines.extend(op.map(|op| Line { number, op }));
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
    read_op(&mut matches, Texts::InBatch).map(Some)
}

impl Request for Batch {
    type Report = Written;

    fn run(self, workspace: &Workspace) -> Result<Written> {
        let store = workspace.family(Purpose::of_write(self.0.first().map(|line| &line.op)))?;
        let mut order: Vec<&Line> = Vec::new();
        let updated = store.update(|family| {
            order = self.in_working_order(family)?;
            Ok(order.iter().map(|line| line.op.clone()).collect())
        });
        let update = updated.map_err(|error| match error.op().and_then(|op| order.get(op)) {
            Some(line) => on_line(line.number, error),
            None => error,
        })?;
        let mut events = update.own_events();
        let (mut deeds, side) = (Vec::new(), Side::existing(&update.real));
        for (number, line) in order.iter().enumerate() {
            let (own, later) = events.split_at(events.partition_point(|event| event.op == Some(number)));
            deeds.push(Deed::of(&line.op, own, &update, side.as_ref()));
            events = later;
        }
        Ok(Written { is_batch: true, ..Written::of(workspace, &store, update, deeds) })
    }
}

impl Batch {
    /// The lines in their order, except that one which adds a row comes before the first line to name that row
    /// as a parent or an input.
    fn in_working_order(&self, family: &Family) -> Result<Vec<&Line>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Progress {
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
        let (mut order, mut progress) = (Vec::new(), vec![Progress::Waiting; lines.len()]);
        for first in 0..lines.len() {
            // A plan may be a chain of thousands of rows, so this keeps a stack of its own and does not recurse.
            let mut stack = vec![(first, needed_rows(&lines[first].op))];
            while let Some((at, needed)) =
                stack.last_mut().filter(|(at, _)| progress[*at] != Progress::Placed)
            {
                progress[*at] = Progress::Begun;
                let Some(id) = needed.pop() else {
                    progress[*at] = Progress::Placed;
                    order.push(&lines[*at]);
                    stack.pop();
                    continue;
                };
                let adder = adders
                    .get(id)
                    .filter(|&&adder| progress[adder] != Progress::Placed && family.get(id).is_none());
                match adder {
                    Some(&adder) if progress[adder] == Progress::Waiting => {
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

/// The rows that `op` names as a parent or an input, the last first.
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
