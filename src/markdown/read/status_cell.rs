//! Reads a status cell as people write it: optional marks such as `✅`, a word, and a remark.
//!
//! The rules are uneven on purpose, because wrongly reading a row as closed is the worse mistake:
//!
//! - An open word or mark at the start is enough to make the cell open.
//! - `closed` and `closed-failed` count as closed, unless the remark is a question or starts with an open word.
//! - Any other closed word counts only if nothing else in the cell casts doubt on it. If something does, the state is
//!   unknown.

use super::dismissal::Dismissal;
use super::marker::Marker;
use super::status::{State, Status};
use super::terms::{Term, is_blank, is_filler, terms};
use super::vocabulary::Meaning;
use crate::markdown::syntax::key;

/// What one status cell means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StatusCell<'a> {
    /// The state. A broad word such as `open` or `failed` gives the default state of its status.
    pub state: State,
    /// The Markdown that says more than the state does. It is what follows the status word, and includes that word if
    /// it is more specific, as `blocked` is.
    pub remark: &'a str,
    /// Whether the text would be taken for a status in any column. That is false for the start of a sentence, a
    /// count, or a common word such as `draft`.
    pub stands_alone: bool,
}

impl<'a> StatusCell<'a> {
    const UNKNOWN: Self = Self { state: State::Unknown, remark: "", stands_alone: false };

    pub fn read(cell: &'a str) -> Self {
        let state = match cell {
            "open" => State::Running,
            "closed" => State::Accepted,
            "closed-failed" => State::Failed,
            _ => {
                let read = Self::dismissed(cell).or_else(|| Self::from_terms(cell, &terms(cell)));
                return read.unwrap_or(Self::UNKNOWN);
            }
        };
        Self { state, remark: "", stands_alone: true }
    }

    /// A closed status with a dismissal after it. The dismissal is part of the remark, and has no say in the state.
    fn dismissed(cell: &'a str) -> Option<Self> {
        let (before, _) = Dismissal::split(cell)?;
        let status = Self::from_terms(before, &terms(before))?;
        let remark_start = before.rfind(status.remark)?;
        status.state.status().is_closed().then(|| Self { remark: remark_from(cell, remark_start), ..status })
    }

    /// Reads `cell`, whose words and marks are `terms`, according to its first word after any marks. `None` means
    /// unknown.
    fn from_terms(cell: &'a str, terms: &[Term<'_>]) -> Option<Self> {
        if cell.starts_with("<!--") {
            return None;
        }
        let marks = terms.iter().take_while(|term| term.is_mark).count();
        match terms.get(marks).and_then(|first| first.meaning) {
            Some(Meaning::Negation | Meaning::Hedge) => Self::from_qualified_word(cell, &terms[marks..])
                .or_else(|| Self::from_marks(cell, terms, marks)),
            Some(Meaning::Connective) | None => Self::from_marks(cell, terms, marks),
            Some(_) => Self::from_word(cell, terms, marks),
        }
    }

    /// A status word that follows a negation or a hedge, as in `not done` and `still running`.
    fn from_qualified_word(cell: &'a str, terms: &[Term<'_>]) -> Option<Self> {
        let word = terms
            .iter()
            .position(|term| !matches!(term.meaning, Some(Meaning::Negation | Meaning::Hedge)))?;
        let is_denied = terms[..word].iter().any(|term| term.meaning == Some(Meaning::Negation));
        let state = match terms[word].state()? {
            State::Accepted => State::Running,
            state if state.status() == Status::Open && !is_denied => state,
            _ => return None,
        };
        let next = terms.get(word + 1);
        let stands_alone = ends_phrase(next) || next.is_some_and(|next| next.meaning == Some(Meaning::Hedge));
        Some(Self { state, remark: remark_from(cell, terms[0].range.start), stands_alone })
    }

    /// Reads a cell that starts with `marks` marks and has no status word after them, such as `⏳` or `✅ 2026-02-03`.
    /// An open mark outranks a closed one.
    fn from_marks(cell: &'a str, terms: &[Term<'_>], marks: usize) -> Option<Self> {
        let known = || (0..marks).filter(|&at| terms[at].state().is_some());
        let is_open = |&at: &usize| terms[at].state().is_some_and(|state| state.status() == Status::Open);
        let mark = known().find(is_open).or_else(|| known().next())?;
        let remark = remark_from(cell, terms[marks - 1].range.end);
        if is_open(&mark) {
            return Some(Self { state: terms[mark].state()?, remark, stands_alone: terms[mark].says_open() });
        }
        // A word that is not known may be the real status, as in `✅ Handed out`.
        if !ends_phrase(terms.get(marks)) {
            return None;
        }
        Some(Self { state: certain_state(cell, terms, mark)?, remark, stands_alone: true })
    }

    /// Reads a cell whose status word is `terms[word]`. Only marks come before it.
    fn from_word(cell: &'a str, terms: &[Term<'_>], word: usize) -> Option<Self> {
        let term = &terms[word];
        let state = terms[word].state()?;
        let is_name =
            matches!(term.meaning, Some(Meaning::Synonym(_))) || term.text.eq_ignore_ascii_case(state.word());
        let says_no_more = terms[word + 1..].iter().all(|term| term.is_mark);
        let remark = match (is_name, says_no_more) {
            (true, true) => "",
            (true, false) => remark_from(cell, term.range.end),
            (false, _) => remark_from(cell, term.range.start),
        };
        // A mark of the same status before the word shows that it is a status, whatever follows it.
        let has_own_mark =
            terms[..word].iter().any(|mark| mark.state().map(State::status) == Some(state.status()));
        let is_whole = has_own_mark || ends_phrase(terms.get(word + 1));
        if state.status() == Status::Open {
            let is_count =
                matches!(&terms[word + 1..], [number] if number.is_number() && !cell.contains('%'));
            let stands_alone = (term.says_open() || has_own_mark) && is_whole && !is_count;
            return Some(Self { state, remark, stands_alone });
        }
        let certain = if is_whole { certain_state(cell, terms, word) } else { None };
        let state = certain.or_else(|| is_taken_at_its_word(cell, terms, word).then_some(state))?;
        Some(Self { state, remark, stands_alone: is_whole })
    }

    /// Whether the cell is a state's name or mark and nothing more.
    pub fn is_bare(self) -> bool {
        self.stands_alone && self.remark.is_empty()
    }

    /// Whether it says open so clearly that it does so in any column.
    pub fn is_clearly_open(self) -> bool {
        self.stands_alone && self.state.status() == Status::Open
    }

    /// The cell rewritten with one of famfile's three status words, followed by its remark.
    pub fn respelt(self) -> String {
        let word = self.state.status().name();
        match self.remark.chars().next() {
            None => word.to_owned(),
            Some(':' | ',' | ';' | '.' | '：' | '，') => format!("{word}{}", self.remark),
            Some(first) if !first.is_alphanumeric() => format!("{word} {}", self.remark),
            Some(_) => format!("{word} ({})", self.remark),
        }
    }
}

impl State {
    /// The state that a whole status cell gives.
    pub(crate) fn from_status_cell(cell: &str) -> Self {
        StatusCell::read(cell).state
    }

    /// The state of a row with these `status` and `result` cells.
    ///
    /// It is the state of the status cell, with one exception. A closed word that is not famfile's own, has a remark
    /// and stands beside `(pending)` is unknown, because in `done (awaits review)` the remark may be what matters.
    pub(crate) fn of_row(status: &str, result: &str) -> Self {
        let state = Self::from_status_cell(status);
        let is_pending =
            || Marker::split(result).is_some_and(|(marker, _)| marker.state == Some(Self::Running));
        if !state.status().is_closed() || !is_pending() {
            return state;
        }
        let terms = terms(status);
        let words: Vec<&Term<'_>> = terms.iter().filter(|term| !term.is_mark).collect();
        match words.as_slice() {
            [] => state,
            [first, rest @ ..] if is_own_word(first) || (first.state().is_some() && rest.is_empty()) => state,
            _ => Self::Unknown,
        }
    }
}

/// Whether `term` is `closed` or `closed-failed`.
fn is_own_word(term: &Term<'_>) -> bool {
    ["closed", "closedfailed"].contains(&key(term.text).as_str())
}

/// Whether the term at `word` is `closed` or `closed-failed`, with a remark that is no question and does not begin as open.
fn is_taken_at_its_word(cell: &str, terms: &[Term<'_>], word: usize) -> bool {
    let term = &terms[word];
    let after = &cell[terms[word].range.end..];
    let status = term.state().map(State::status);
    let is_question = cell.split(['?', '？']).skip(1).any(|rest| !rest.starts_with(char::is_alphanumeric));
    let is_joined = after.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let begins_open = terms.get(word + 1).is_some_and(|next| {
        let remark = StatusCell::read(&cell[next.range.start..]);
        let is_whole_remark = terms.get(word + 2).is_none_or(|further| further.is_set_off);
        remark.state.status() == Status::Open
            && (is_whole_remark || !matches!(next.meaning, Some(Meaning::Weak(_))))
    });
    is_own_word(term)
        && terms[..word].iter().all(|mark| mark.state().map(State::status) == status)
        && !(is_question || is_joined || begins_open || cell[..term.range.start].contains("~~"))
}

/// Whether a status cell says success, and its remark has no word of failure, of open work or of doubt.
pub fn is_plain_success(cell: &str) -> bool {
    let terms = terms(cell);
    let is_against = |at: usize| {
        let is_denied =
            at > 0 && (terms[at - 1].text == "0" || terms[at - 1].meaning == Some(Meaning::Negation));
        let word = terms[at].text.to_lowercase();
        let is_failure = terms[at].state().is_some_and(|state| state.status() == Status::ClosedFailed)
            || ["fail", "error"].iter().any(|stem| word.starts_with(stem));
        let is_bad = is_failure || terms[at].says_open() || terms[at].meaning == Some(Meaning::Hedge);
        let is_good = terms[at].state() == Some(State::Accepted);
        // A negation turns it round: `0 failed` is fine, and `not merged` is not.
        if is_denied { is_good } else { is_bad || is_unfinished_share(cell, &terms[at..]) }
    };
    !(0..terms.len()).any(is_against)
}

/// Whether `next`, the term after a status, starts a remark and does not make the status part of a sentence.
fn ends_phrase(next: Option<&Term<'_>>) -> bool {
    next.is_none_or(|next| {
        next.is_set_off
            || next.is_mark
            || next.meaning == Some(Meaning::Connective)
            || next.text.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The remark that begins at byte `start` of `cell`, without the emphasis or brackets that only close something
/// opened earlier.
fn remark_from(cell: &str, start: usize) -> &str {
    let after_word = cell[start..]
        .trim_start_matches(|c| matches!(c, ']' | ')') || (c != '-' && is_filler(c) && !c.is_whitespace()));
    let mut remark = after_word.trim();
    for (opener, closer) in [("**", "**"), ("*", "*"), ("_", "_"), ("`", "`"), ("[", "]"), ("(", ")")] {
        let openers = if opener == closer { 0 } else { remark.matches(opener).count() };
        if cell[..start].contains(opener) && (remark.matches(closer).count() + openers) % 2 == 1 {
            remark = remark.strip_suffix(closer).unwrap_or(remark);
        }
    }
    if is_blank(remark) { "" } else { remark }
}

/// The closed state that `terms[status]` gives, or `None` if another term of `cell` casts doubt on it.
///
/// A success whose whole remark is a failure word, as in `done (partial)`, gets the state of that word.
fn certain_state(cell: &str, terms: &[Term<'_>], status: usize) -> Option<State> {
    let mut state = terms[status].state()?;
    if cell.contains(['?', '？']) || cell.contains("~~") {
        return None;
    }
    for (at, term) in terms.iter().enumerate().filter(|&(at, _)| at != status) {
        let next = terms.get(at + 1);
        let is_whole_remark = at == status + 1 && !term.is_mark && next.is_none_or(|next| next.is_set_off);
        let is_contrary = match term.meaning {
            _ if term.says_open() => true,
            Some(Meaning::Hedge) => true,
            Some(Meaning::Weak(_)) => is_whole_remark,
            // `done (not)` and `done (not merged)` take the status back. `done (no errors)` does not.
            Some(Meaning::Negation) => {
                next.is_none_or(|next| next.state().map(State::status) == Some(state.status()))
            }
            Some(Meaning::Synonym(other) | Meaning::Detailed(other))
                if state == State::Accepted && other.status() == Status::ClosedFailed =>
            {
                let is_none =
                    at > 0 && (terms[at - 1].text == "0" || terms[at - 1].meaning == Some(Meaning::Negation));
                if is_whole_remark {
                    state = other;
                }
                matches!(term.meaning, Some(Meaning::Synonym(_))) && !is_whole_remark && !is_none
            }
            _ => state == State::Accepted && is_unfinished_share(cell, &terms[at..]),
        };
        if is_contrary {
            return None;
        }
    }
    Some(state)
}

/// Whether `terms` start with a share that is less than the whole: `3/5`, `3 of 5`, or a bare `40%`.
fn is_unfinished_share(cell: &str, terms: &[Term<'_>]) -> bool {
    let number = |at: usize| terms.get(at)?.text.parse::<u64>().ok();
    let after = |at: usize| terms.get(at).map_or("", |term| cell[term.range.end..].trim_start());
    let Some(part) = number(0) else { return false };
    if after(0).starts_with('%') {
        return part < 100 && terms.get(1).is_none_or(|next| next.state().is_some());
    }
    let is_in_a_date = cell[..terms[0].range.start].ends_with('/') || after(1).starts_with('/');
    let whole = if after(0).starts_with("of ") {
        number(2)
    } else if after(0).starts_with('/') && !is_in_a_date {
        number(1)
    } else {
        None
    };
    whole.is_some_and(|whole| part < whole)
}

#[cfg(test)]
mod tests {
    use super::State::{Accepted, Allocated, Cancelled, Failed, Partial, Running, Submitted, Unknown};
    use super::*;

    #[track_caller]
    fn assert_all(state: State, cells: &str) {
        for cell in cells.split(" ¦ ") {
            assert_eq!(State::from_status_cell(cell), state, "{cell}");
        }
    }

    #[test]
    fn an_open_word_or_mark_is_enough() {
        assert_all(
            Running,
            "⏳ ¦ 🔄 second pass ¦ [ ] ¦ 🟡 ¦ Running (40%) ¦ open (was closed) ¦ ⏳ Blocked by t-5 ¦ ❌ pending",
        );
        assert_all(
            Running,
            "still running ¦ not done ¦ ❌ Not implemented ¦ almost done ¦ IN_PROGRESS ¦ 未完成 ¦ ✅ ⏳",
        );
        assert_all(Allocated, "TODO ¦ ⬜ To do ¦ Not started ¦ 📋 待认领 ¦ ✅ Ready");
        assert_all(Submitted, "In review ¦ ✅ pending review");
    }

    #[test]
    fn a_closed_word_or_mark_may_have_a_remark() {
        assert_all(
            Accepted,
            "✓ ¦ ✔️ ¦ [x] ¦ [DONE] ¦ closed (PASS) ¦ ✅ Done — merged ¦ ✅ 2026-02-03 ¦ ✅ 2026/02/03 ¦ 🎉 done",
        );
        assert_all(
            Accepted,
            "done (6/6, 0 failed) ¦ done by hand ¦ Done: no issues found ¦ done (95% coverage) ¦ done (new parser)",
        );
        assert_all(Accepted, "✅ Done everything ¦ done (100%) ¦ done (6 ran, no failed)");
        assert_all(
            Failed,
            "❌ ¦ failed: no access ¦ ❌ Failed (timeout) ¦ closed (FAIL) ¦ Closed - failed ¦ failed (not merged)",
        );
        assert_all(Partial, "🟡 Partial ¦ done (partial) ¦ partial (3/5)");
        assert_all(Cancelled, "⏭️ Skipped ¦ won't fix ¦ superseded by b");
    }

    #[test]
    fn closed_needs_certainty() {
        assert_all(
            Unknown,
            "⏳ done ¦ ☐ done ¦ [ ] done ¦ done ⏳ ¦ ❌ done ¦ done? ¦ ❓ done ¦ ~~closed~~ ¦ not failed ¦ not running",
        );
        assert_all(
            Unknown,
            "closed (still running) ¦ Done → reopened ¦ done (not merged) ¦ done (not really) ¦ done (testing)",
        );
        assert_all(
            Unknown,
            "done (3/5) ¦ ✅ 40% ¦ completed 3 of 5 ¦ 11/16 完成 ¦ 完成度 ¦ done-ish ¦ Complete rewrite ¦ done, but slow",
        );
        assert_all(
            Unknown,
            "failed (retrying) ¦ done (2 tests failed) ¦ ✅ Handed out ¦ ✅ not failed ¦ 🟢 ¦ <!-- done --> ¦ ",
        );
    }

    #[test]
    fn a_deadline_is_no_ending() {
        assert_all(
            Unknown,
            "complete in 5 min ¦ done by Friday ¦ Done by EOD ¦ done by end of day ¦ ✅ by next week",
        );
        assert_all(Accepted, "completed in 5 min ¦ done on Friday");
    }

    #[test]
    fn a_respelt_cell_keeps_what_it_says_beyond_its_state() {
        for (cell, respelt) in [
            ("✅ **Done** ✅", "closed"),
            ("closed (PASS)", "closed (PASS)"),
            ("**Active — second pass**", "open — second pass"),
            ("`failed`: no access", "closed-failed: no access"),
            ("✅ 2026-02-03", "closed (2026-02-03)"),
            ("⏳ Blocked by t-5", "open (Blocked by t-5)"),
            ("done: rated 5*", "closed: rated 5*"),
            ("[SKIPPED]", "closed-failed (SKIPPED)"),
        ] {
            assert_eq!(StatusCell::read(cell).respelt(), respelt);
        }
    }
}
