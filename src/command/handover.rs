//! `show --handover`: what a child's successor needs.

use super::receipts::Receipts;
use crate::base::shell::quote;
use crate::family::Child;
use crate::family::receipt::Details;
use crate::store::side::Side;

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
    pub fn of(child: Child<'_>, side: &Side, details: Details, receipts: &Receipts) -> Self {
        let note = side.note_of(child);
        let host = receipts.host_of(&note);
        Self {
            prompt: details.prompt,
            error: details.error,
            last_words: details.last_words.or_else(|| side.answer(child)),
            transcript: note.transcript,
            resume: host
                .zip(note.conversation)
                .map(|(host, id)| format!("{} {}", host.resume_command(), quote(&id))),
        }
    }
}
