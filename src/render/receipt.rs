//! Words for what a receipt holds: files, commands, flags and tokens.

use crate::base::text::{count, shorten, some_of};
use crate::family::receipt::{Flag, ShellCommand};
use crate::view::family::FamilyView;
use crate::view::receipts::{FullReceipt, ReceiptSummary};
use crate::view::redact::outside_the_project;

pub fn flag(flag: &Flag) -> String {
    match flag {
        Flag::Blocked => "blocked: its edits or commands were refused".to_owned(),
        Flag::NoToolCall => "no tool call".to_owned(),
        Flag::EmptyAnswer => "empty answer".to_owned(),
        Flag::LastCommandFailed => "last command failed".to_owned(),
        Flag::Overlap { others, files: shared } => {
            format!("{} also changed {}", some_of(others), files(shared))
        }
        Flag::OutsideClaim(outside) => format!("changed {} outside its claim", files(outside)),
    }
}

/// All of `flags` on one line. `None` if there are none.
pub fn flags(flags: &[Flag]) -> Option<String> {
    (!flags.is_empty()).then(|| flags.iter().map(flag).collect::<Vec<_>>().join("; "))
}

pub fn files(files: &[String]) -> String {
    some_of(&files.iter().map(|file| shorten(file, 120)).collect::<Vec<_>>())
}

/// The files that a child changed, and how many more it changed outside the project. `None` if it changed none.
pub fn changed(summary: &ReceiptSummary) -> Option<String> {
    match (summary.files.as_slice(), summary.files_outside) {
        ([], 0) => None,
        ([], outside) => Some(outside_the_project(outside)),
        (inside, 0) => Some(files(inside)),
        (inside, outside) => Some(format!("{}, {}", files(inside), outside_the_project(outside))),
    }
}

pub fn tokens(tokens: u64) -> String {
    format!("{} tokens", rounded(tokens))
}

/// The tokens of all the children of `families`, if any has a figure. It says so if some have none.
pub fn total_tokens(families: &[FamilyView]) -> Option<String> {
    let total = families.iter().filter_map(|family| family.tokens).reduce(u64::saturating_add)?;
    let bound = if families.iter().any(|family| family.lacks_tokens) { "at least " } else { "" };
    Some(format!("{bound}{}", tokens(total)))
}

/// `number` in at most one decimal place, as in `48.2k`.
pub fn rounded(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}.{}k", number / 1000, number % 1000 / 100),
        1_000_000..1_000_000_000 => format!("{}.{}M", number / 1_000_000, number % 1_000_000 / 100_000),
        _ => format!("{}.{}B", number / 1_000_000_000, number % 1_000_000_000 / 100_000_000),
    }
}

/// A command's text, cut at `most` characters, and whether it failed or was refused.
pub fn command(command: &ShellCommand, most: usize) -> String {
    let outcome = match command {
        ShellCommand { refused: true, .. } => "  (refused)",
        ShellCommand { failed: true, .. } => "  (failed)",
        _ => "",
    };
    format!("{}{outcome}", shorten(&command.text, most))
}

/// The lines that `show` gives for `receipt`, each with its label.
pub fn facts(receipt: &FullReceipt) -> Vec<(&'static str, String)> {
    const COMMANDS: usize = 5;
    let mut facts = Vec::from_iter(flags(&receipt.summary.flags).map(|flags| ("flags", flags)));
    let changed =
        if receipt.summary.files.is_empty() { "none".to_owned() } else { files(&receipt.summary.files) };
    facts.push(("edited", changed));
    let earlier = receipt.commands.len().saturating_sub(COMMANDS);
    let note =
        (earlier > 0).then(|| format!("({} before these; --json has them)", count(earlier, "command")));
    for (at, line) in
        note.into_iter().chain(receipt.commands[earlier..].iter().map(|last| command(last, 100))).enumerate()
    {
        facts.push((if at == 0 { "commands" } else { "" }, line));
    }
    facts.extend(
        (receipt.failed_calls > 0)
            .then(|| ("calls", format!("{} of {} failed", receipt.failed_calls, receipt.tool_calls))),
    );
    facts.extend(gaps(receipt).map(|gaps| ("left out", gaps)));
    facts
}

/// What the receipt lacks, if anything.
pub fn gaps(receipt: &FullReceipt) -> Option<String> {
    let gaps = [
        (receipt.files_left_out, "further file"),
        (receipt.commands_left_out, "earlier command"),
        (receipt.unread_lines, "unreadable line"),
    ];
    let gaps = gaps.into_iter().filter(|(number, _)| *number > 0);
    let gaps: Vec<String> =
        gaps.map(|(number, noun)| count(usize::try_from(number).unwrap_or(usize::MAX), noun)).collect();
    (!gaps.is_empty()).then(|| gaps.join(", "))
}
