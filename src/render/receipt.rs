//! A receipt in words, and the handover.

use super::Output;
use crate::base::text::{count, shorten, some_of};
use crate::command::handover::Handover;
use crate::command::receipts::{Summary, Whole};
use crate::command::redact::outside_the_project;
use crate::command::show::Shown;
use crate::family::receipt::{Command, Flag};

/// This stands wherever a receipt's files do.
pub const SHELL_UNSEEN: &str = "changes made by a shell command are not seen";

pub fn flag(flag: &Flag) -> String {
    match flag {
        Flag::Blocked => "blocked: its edits or commands were refused".to_owned(),
        Flag::NoToolCall => "no tool call".to_owned(),
        Flag::EmptyAnswer => "empty answer".to_owned(),
        Flag::LastCommandFailed => "last command failed".to_owned(),
        Flag::Overlap(shared) => format!("another child also changed {}", files(shared)),
        Flag::OutsideClaim(outside) => format!("changed {} outside its claim", files(outside)),
    }
}

/// `None` if there are none.
pub fn flags(flags: &[Flag]) -> Option<String> {
    (!flags.is_empty()).then(|| flags.iter().map(flag).collect::<Vec<_>>().join("; "))
}

pub fn files(files: &[String]) -> String {
    some_of(&files.iter().map(|file| shorten(file, 120)).collect::<Vec<_>>())
}

/// The files that a child changed, and how many more it changed outside the project. `None` if it changed none.
pub fn changed(summary: &Summary) -> Option<String> {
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

pub fn rounded(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}.{}k", number / 1000, number % 1000 / 100),
        _ => format!("{}.{}M", number / 1_000_000, number % 1_000_000 / 100_000),
    }
}

fn command(command: &Command, most: usize) -> String {
    let outcome = match command {
        Command { refused: true, .. } => "  (refused)",
        Command { failed: true, .. } => "  (failed)",
        _ => "",
    };
    format!("{}{outcome}", shorten(&command.text, most))
}

/// The lines of `show`, each with its name.
pub fn facts(receipt: &Whole) -> Vec<(&'static str, String)> {
    const COMMANDS: usize = 5;
    let mut facts = Vec::from_iter(flags(&receipt.summary.flags).map(|flags| ("flags", flags)));
    let changed =
        if receipt.summary.files.is_empty() { "none".to_owned() } else { files(&receipt.summary.files) };
    facts.push(("files", format!("{changed} ({SHELL_UNSEEN})")));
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
fn gaps(receipt: &Whole) -> Option<String> {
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

/// `text`, cut to at most `bytes`.
fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)])
    }
}

/// As many of `lines` as fit in `bytes`.
fn fitting(lines: impl Iterator<Item = String>, mut bytes: usize) -> Vec<String> {
    let fit = |line: String| {
        bytes = bytes.checked_sub(line.len() + 3)?;
        Some(line)
    };
    lines.map_while(fit).collect()
}

/// Each part has a share of 8 KB, apart from the prompt, which is given whole.
pub fn handover(shown: &Shown, handover: &Handover) -> Output {
    let (row, mut output) = (&shown.row, Output::default());
    output.line(cut(&format!("{}: {}", row.id, row.brief), 400));
    let why = handover
        .error
        .as_ref()
        .or(row.result.as_ref())
        .map(|why| format!(": {}", shorten(why, 400)))
        .unwrap_or_default();
    output.line(cut(&format!("It is {}{why}", row.standing()), 600));
    // The indentation keeps a child's text from passing for famfile's own lines.
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            output.line(format!("\n{title}:\n  {}", lines.join("\n  ")));
        }
    };
    let lines_of = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
    match &shown.receipt {
        Some(receipt) => {
            let changed = &receipt.summary.files;
            let mut listed = fitting(changed.iter().map(|file| cut(&shorten(file, 300), 400)), 2000);
            let left_out = changed.len() - listed.len();
            listed.extend((left_out > 0).then(|| format!("and {left_out} more")));
            listed.extend(changed.is_empty().then(|| "none".to_owned()));
            section(&format!("Files that it changed ({SHELL_UNSEEN})"), listed);
            let mut commands =
                fitting(receipt.commands.iter().rev().take(15).map(|last| command(last, 200)), 1800);
            commands.reverse();
            section("Its last commands", commands);
            section("Left out of its receipt", Vec::from_iter(gaps(receipt)));
        }
        None => section("No receipt", lines_of("famfile has no transcript of it that it can read")),
    }
    let words = cut(handover.last_words.as_deref().unwrap_or_default(), 1500);
    section("Its last words", fitting(lines_of(&words).into_iter(), 1800));
    section(
        "Its transcript",
        Vec::from_iter(handover.transcript.as_deref().map(|path| cut(&shorten(path, 500), 600))),
    );
    section(
        "To resume the conversation",
        Vec::from_iter(handover.resume.as_deref().map(|command| cut(command, 300))),
    );
    if let Some(prompt) = &handover.prompt {
        output.line(format!("\nIts prompt, from here to the end:\n{prompt}"));
    }
    output
}
