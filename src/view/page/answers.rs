//! The children's whole answers, as many as a page can hold.

use crate::family::Child;
use crate::store::sidecar::Sidecar;

/// The most text of answers in one page, which a browser must load whole.
const BYTES_IN_A_PAGE: usize = 16 << 20;
/// A hand edit can give a row any attempt number, so only the latest attempts are looked for.
const EARLIER_ATTEMPTS: u32 = 20;

#[derive(Debug)]
pub struct PageAnswer {
    pub attempt: u32,
    /// `None` if the page has no room for it.
    pub text: Option<String>,
}

pub struct AnswerLoader<'a> {
    sidecar: &'a Sidecar,
    room: usize,
}

impl<'a> AnswerLoader<'a> {
    pub fn kept_in(sidecar: &'a Sidecar) -> Self {
        Self { sidecar, room: BYTES_IN_A_PAGE }
    }

    /// The answers of `child`, the latest first, less one that its row holds whole.
    pub fn of(&mut self, child: Child<'_>) -> Vec<PageAnswer> {
        let latest = child.attempt();
        let result = child.result().unwrap_or_default();
        let mut answers = Vec::new();
        if let Some(text) = self.sidecar.answer(child).filter(|text| text.trim() != result) {
            answers.push(self.fit(latest, text));
        }
        for attempt in (latest.saturating_sub(EARLIER_ATTEMPTS).max(1)..latest).rev() {
            if let Some(text) = self.sidecar.earlier_answer(child.id(), attempt) {
                answers.push(self.fit(attempt, text));
            }
        }
        answers
    }

    fn fit(&mut self, attempt: u32, text: String) -> PageAnswer {
        if text.len() > self.room {
            return PageAnswer { attempt, text: None };
        }
        self.room -= text.len();
        PageAnswer { attempt, text: Some(text) }
    }
}
