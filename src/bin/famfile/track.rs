//! The commands that record children, and the gate.

use famfile::internal::check::{Question, check};
use famfile::internal::{Report, written::written};
use famfile::{Assignment, Closing, Correction, Error, Op, Outcome, Setup, Store};

use crate::args::{Global, NewChild, Track};
use crate::input::{ids, optional_text, text};

pub fn run(command: Track, global: &Global) -> Result<Report, Error> {
    let op = match command {
        Track::Init { title } => {
            let mut setup = Setup::default();
            setup.title = optional_text(title.as_ref())?;
            return write(&global.store_to_init()?, &Op::Init(setup), global);
        }
        Track::Spawn(child) => Op::Spawn(assignment(child)?),
        Track::Close { id, result, failed, partial, amend } => {
            let outcome = match (failed, partial) {
                (true, _) => Outcome::Failed,
                (_, true) => Outcome::Partial,
                _ => Outcome::Accepted,
            };
            let mut closing = Closing::new(outcome, text(&result)?);
            closing.amend = amend;
            Op::Close(id, closing)
        }
        Track::Update { id, brief, result, parent, top_level, set } => {
            let mut correction = Correction::default();
            correction.brief = optional_text(brief.as_ref())?;
            correction.result = optional_text(result.as_ref())?;
            correction.parent = (top_level || parent.is_some()).then_some(parent);
            correction.cells = set
                .iter()
                .map(|(column, value)| Ok((column.parse()?, text(value)?)))
                .collect::<Result<_, Error>>()?;
            Op::Update(id, correction)
        }
        Track::Check { id, strict, expect, allow_missing } => {
            return check(
                &global.store()?,
                &Question { under: id, expected: ids(&expect), strict, allow_missing },
                global.json,
            );
        }
    };
    write(&global.store()?, &op, global)
}

pub fn assignment(child: NewChild) -> Result<Assignment, Error> {
    let mut assignment = Assignment::new(child.id, text(&child.brief)?);
    assignment.parent = child.parent;
    assignment.role = optional_text(child.role.as_ref())?;
    Ok(assignment)
}

pub fn write(store: &Store, op: &Op, global: &Global) -> Result<Report, Error> {
    let update = store.update(|_| Ok(vec![op.clone()]))?;
    Ok(written(store, Some(op), &update, global.dry_run, global.json))
}
