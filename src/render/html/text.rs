//! Text as HTML. Whatever comes from a file goes through one of these functions.

use crate::base::advice::{Advice, AdvicePart};
use crate::base::text::printable;
use crate::markdown::read::status::State;
use crate::render::style::glyph;

/// Every state, in the order of the filter and the legend.
pub fn states() -> impl Iterator<Item = State> {
    State::KNOWN.into_iter().chain([State::Unknown])
}

/// `text` as the content of an element or of a quoted attribute.
pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}

/// Text that a person or a child wrote. It keeps its own writing direction, and the page's search covers it.
pub fn words(text: &str) -> String {
    format!("<bdi>{}</bdi>", escaped(text))
}

/// People's words as a paragraph. A long one shows its first lines until it is opened.
pub fn paragraph(class: &str, text: &str) -> String {
    const LONG: usize = 160;
    if text.chars().nth(LONG).is_some() {
        format!("<details class=\"{class} long\"><summary><span>{}</span></summary></details>", words(text))
    } else {
        format!("<p class=\"{class}\">{}</p>", words(text))
    }
}

/// One of famfile's own sentences, in which backticks mark code.
pub fn sentence(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    // A backtick without a partner is part of what the sentence quotes.
    if pieces.len().is_multiple_of(2) {
        return escaped(text);
    }
    let piece = |(at, piece): (usize, &&str)| if at % 2 == 1 { code(piece) } else { escaped(piece) };
    pieces.iter().enumerate().map(piece).collect()
}

/// `advice` with each of its commands as code.
pub fn advice(advice: &Advice) -> String {
    let part = |part: &AdvicePart| match part {
        AdvicePart::Words(text) => sentence(text),
        AdvicePart::Call(call) => code(&advice.placed(call).command_line(advice.family())),
    };
    advice.parts().iter().map(part).collect()
}

fn code(text: &str) -> String {
    // A browser would break a line between a flag's dashes and its name.
    let word = |word: &str| {
        if word.starts_with("--") {
            format!("<span class=\"flag\">{}</span>", escaped(word))
        } else {
            escaped(word)
        }
    };
    format!("<code>{}</code>", text.split(' ').map(word).collect::<Vec<_>>().join(" "))
}

pub fn state(state: State) -> String {
    format!("<span class=\"state {state}\">{} {state}</span>", glyph(state))
}

/// `number` and its noun, with commas between the thousands.
pub fn amount(number: u64, noun: &str) -> String {
    let mut digits = number.to_string();
    let mut group_start = digits.len();
    while group_start > 3 {
        group_start -= 3;
        digits.insert(group_start, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A list that shows its first few `items`, and the rest when asked. `more` is what to press for them.
pub fn short_list(items: &[String], shown: usize, more: &str) -> String {
    let (first, rest) = items.split_at(shown.min(items.len()));
    let mut html = format!("<ul>{}</ul>", first.concat());
    if !rest.is_empty() {
        html +=
            &format!("<details class=\"rest\"><summary>{more}</summary><ul>{}</ul></details>", rest.concat());
    }
    html
}
