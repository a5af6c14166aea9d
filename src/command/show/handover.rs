//! `show --handover`: what a child's successor needs in order to carry on its work.

use super::ShowReport;
use crate::base::shell::quote;
use crate::base::text::shorten;
use crate::family::Child;
use crate::family::receipt::ReceiptDetails;
use crate::render::{Output, receipt};
use crate::store::sidecar::Sidecar;
use crate::view::receipts::Receipts;

#[derive(Debug, serde::Serialize)]
pub struct Handover {
    pub prompt: Option<String>,
    /// The error that ended it, in its transcript's words.
    pub error: Option<String>,
    pub last_words: Option<String>,
    pub transcript: Option<String>,
    /// The command that resumes the conversation.
    pub resume: Option<String>,
}

impl Handover {
    pub fn of(child: Child<'_>, sidecar: &Sidecar, details: ReceiptDetails, receipts: &Receipts) -> Self {
        let note = sidecar.note_of(child);
        let host = receipts.host_of(&note);
        Self {
            prompt: details.prompt,
            error: details.error,
            last_words: details.last_words.or_else(|| sidecar.answer(child)),
            transcript: note.transcript,
            resume: host
                .zip(note.conversation)
                .map(|(host, id)| format!("{} {}", host.resume_command(), quote(&id))),
        }
    }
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

/// The handover as text. Each part has its own share of 8 KB, apart from the prompt, which is given whole.
pub fn render(shown: &ShowReport, handover: &Handover) -> Output {
    let row = &shown.child.row;
    let mut output = Output::default();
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
            section("Files that its edit tools changed", listed);
            let mut commands =
                fitting(receipt.commands.iter().rev().take(15).map(|last| receipt::command(last, 200)), 1800);
            commands.reverse();
            section("Its last commands", commands);
            section("Left out of its receipt", Vec::from_iter(receipt::gaps(receipt)));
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
