//! Gives a next step once, below a list, where it would otherwise stand under each of many children.

use std::collections::BTreeMap;

use super::Terminal;
use super::style::{BOLD, DIM, PLAIN, Styled};
use crate::base::advice::AdvicePart;
use crate::view::attention::Attention;
use crate::view::child::ChildView;

/// Fewer children than this keep their own lines, whose commands can be copied as they are.
const MANY: usize = 3;

/// What makes the next steps of two children the same step. Ids and attempt numbers may differ.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StepKey<'a> {
    attention: Attention,
    opening_words: &'a str,
    command: Option<&'a str>,
}

impl<'a> StepKey<'a> {
    /// `None` if `child` has no next step, or has one that quotes a text of its own.
    fn of(child: &'a ChildView) -> Option<Self> {
        let parts = child.next.as_ref()?.parts();
        let opening_words =
            if let Some(AdvicePart::Words(words)) = parts.first() { words.as_str() } else { "" };
        let call =
            parts.iter().find_map(|part| if let AdvicePart::Call(call) = part { Some(call) } else { None });
        if call.is_some_and(|call| call.text.is_some() || call.id.as_deref() != Some(child.row.id.as_str())) {
            return None;
        }
        Some(Self {
            attention: child.attention,
            opening_words,
            command: call.map(|call| call.command.as_str()),
        })
    }
}

/// The steps that many of the listed children share, each with those children.
pub struct SharedAdvice<'a>(BTreeMap<StepKey<'a>, Vec<&'a ChildView>>);

impl<'a> SharedAdvice<'a> {
    /// `children` are those whose next steps the list would give.
    pub fn among(children: impl IntoIterator<Item = &'a ChildView>) -> Self {
        let mut steps: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for child in children {
            if let Some(key) = StepKey::of(child) {
                steps.entry(key).or_default().push(child);
            }
        }
        steps.retain(|_, children| children.len() >= MANY);
        Self(steps)
    }

    /// Whether the next step of `child` is among [`Self::steps`].
    pub fn covers(&self, child: &'a ChildView) -> bool {
        StepKey::of(child).is_some_and(|key| self.0.contains_key(&key))
    }

    /// Each shared step, the most urgent first, with words for the children that it is for, such as "3 lost".
    pub fn steps(&self) -> Vec<(String, String)> {
        let mut steps = Vec::new();
        for (key, children) in &self.0 {
            // The shortest form has no flag that only some of the children need.
            let forms = children.iter().filter_map(|child| child.next.as_ref());
            let forms = forms.map(|next| next.for_any_row().to_string());
            let step = forms.min_by_key(String::len).unwrap_or_default();
            let word = match key.attention {
                Attention::Stale => "stale".to_owned(),
                Attention::Stuck => "stuck".to_owned(),
                Attention::Flagged => "flagged".to_owned(),
                _ => children.first().map(|child| child.row.state.to_string()).unwrap_or_default(),
            };
            steps.push((format!("{} {word}", children.len()), step));
        }
        steps
    }

    /// The shared steps as lines for `terminal`.
    pub fn lines(&self, terminal: Terminal) -> String {
        let mut text = String::new();
        for (children, step) in self.steps() {
            text += &Styled::default().and(BOLD, format!("next, for {children}:")).cut(terminal.width).line();
            text += &terminal.wrapped(Styled::default().and(PLAIN, "  "), "  ", PLAIN, &step);
        }
        if self.0.keys().any(|key| key.command.is_some()) {
            let hint = "`famfile show ID` gives a child's step with its whole id and its flags";
            text += &terminal.wrapped(Styled::default(), "", DIM, hint);
        }
        text
    }
}
