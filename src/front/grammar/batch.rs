//! Reads a batch: a command that changes rows on each line, in the command line's own syntax. No shell runs.

use clap::{Command, FromArgMatches, Subcommand};

use super::change::WriteCommand;
use super::{ops, options};
use crate::base::error::{Error, ErrorKind};
use crate::base::limits::{BATCH_LINE_BYTES, BATCH_LINES, batch_line_too_long, batch_too_long};
use crate::base::text::Text;
use crate::command::batch::{Batch, Line, on_line};
use crate::family::op::Op;
use crate::markdown::syntax::line;

pub fn parse(text: &str) -> Result<Batch, Error> {
    let text = text.trim_start_matches('\u{feff}');
    if line::lines(text).nth(BATCH_LINES).is_some() {
        return Err(batch_too_long());
    }
    let mut grammar = WriteCommand::augment_subcommands(
        Command::new("famfile").no_binary_name(true).disable_help_subcommand(true),
    );
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(line::lines(text)) {
        if let Some(op) =
            parse_line(&mut grammar, line.span.of(text)).map_err(|error| on_line(number, error))?
        {
            lines.push(Line { number, op });
        }
    }
    Ok(Batch(lines))
}

/// Whether a batch takes the command `name`.
pub fn takes(name: &str) -> bool {
    WriteCommand::has_subcommand(name)
}

/// The op of a line, unless that is blank or a comment.
fn parse_line(grammar: &mut Command, line: &str) -> Result<Option<Op>, Error> {
    if line.len() > BATCH_LINE_BYTES {
        return Err(batch_line_too_long());
    }
    let usage = |message: String| Error::new(ErrorKind::Usage, message);
    let words = shlex::split(line).ok_or_else(|| {
        usage("a quotation is not closed, or the line ends in a backslash".to_owned())
            .hint("write each command on one line")
    })?;
    let words = words.strip_prefix(&["famfile".to_owned()]).unwrap_or(&words);
    let Some(name) = words.first() else { return Ok(None) };
    if !takes(name) {
        let names: Vec<&str> = grammar.get_subcommands().map(Command::get_name).collect();
        return Err(usage(format!("`{name}` is not a command that changes rows"))
            .hint(format!("a batch takes {}", names.join(", "))));
    }
    let parsed = grammar
        .try_get_matches_from_mut(words)
        .and_then(|mut matches| WriteCommand::from_arg_matches_mut(&mut matches));
    let change = parsed.map_err(|error| match words.iter().find(|word| options::is_shared(word)) {
        Some(option) => {
            usage(format!("a line cannot take `{option}`")).hint("give it to the batch as a whole")
        }
        None if error.use_stderr() => usage(options::cause(&error)),
        None => usage("a line cannot ask for help".to_owned()),
    })?;
    ops::op(change, text).map(Some)
}

fn text(argument: &str) -> Result<Text, Error> {
    if argument == "-" {
        return Err(Error::new(ErrorKind::Usage, "`-` cannot read standard input within a batch")
            .hint("write the text on the line"));
    }
    argument.parse()
}
