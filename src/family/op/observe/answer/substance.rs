//! Picks the one line that best stands for a child's answer, to be its row's result.
//!
//! Models often open with chatter, a ruler or a heading such as "Summary". Those are skipped by their form alone, and
//! the first real statement is taken.

use unicode_width::UnicodeWidthStr;

use super::blocks::{AnswerBlock, BlockKind, PlainLine, blocks_of};
use super::verdict::failing_line;
use crate::family::op::observe::text::{GIST_CHARS, fitted, gist};

const COLONS: [char; 2] = [':', '：'];
const EXCLAMATION_MARKS: [char; 2] = ['!', '！'];

/// The result for a row whose child gave `answer`, as plain text. `None` if the answer is blank.
///
/// If the child says that it failed, the result says so too, wherever in the answer that stood.
pub fn substance(answer: Option<&str>) -> Option<String> {
    let answer = answer?;
    let Some(found) = first_finding(&blocks_of(answer)) else { return gist(Some(answer)) };
    let verdict = failing_line(answer).and_then(|line| first_finding(&blocks_of(line)));
    Some(fitted(&match verdict {
        Some(verdict) if !found.contains(&verdict) => format!("{verdict} — {found}"),
        _ => found,
    }))
}

/// The first text in `blocks` that is neither a lead-in nor a heading. If a heading with real content comes before
/// it, that is put in front.
fn first_finding(blocks: &[AnswerBlock]) -> Option<String> {
    let mut heading: Option<&str> = None;
    let mut blocks = &blocks[opening_chatter(blocks)..];
    let first_heading = blocks.iter().find_map(|block| block.lines.first());
    while let [block, rest @ ..] = blocks {
        match block.kind {
            BlockKind::Rule => {}
            BlockKind::Heading => {
                heading = heading.or(block
                    .lines
                    .first()
                    .map(|line| line.text.as_str())
                    .filter(|text| !is_bare(text)))
            }
            BlockKind::Paragraph if announces(block) && !is_specific(block) && has_text(rest) => {}
            BlockKind::Paragraph | BlockKind::Items => {
                let text = text_of(block, rest);
                return Some(match heading {
                    Some(heading) => format!("{}: {text}", heading.trim_end_matches(COLONS)),
                    None => text,
                });
            }
        }
        blocks = rest;
    }
    heading.or(first_heading.map(|line| line.text.as_str())).map(str::to_owned)
}

/// How many of the first `blocks` are short paragraphs that only lead up to what follows.
fn opening_chatter(blocks: &[AnswerBlock]) -> usize {
    const MOST_PARAGRAPHS: usize = 3;
    let short = blocks.iter().take(MOST_PARAGRAPHS).take_while(|block| is_short_paragraph(block)).count();
    let (opening, rest) = blocks.split_at(short);
    let is_before_structure =
        rest.first().is_some_and(|next| next.kind != BlockKind::Paragraph) && has_text(rest);
    let leads_up = |(place, paragraph): &(usize, &AnswerBlock)| {
        let next = blocks.get(place + 1);
        let exclaims = after_exclamation(&whole_text(paragraph)).is_some();
        // In plain prose the first paragraph is usually the finding. It is passed over only if it is like "Got it! That
        // settles it.": an exclamation with no facts, and shorter than the paragraph that it introduces.
        if !is_before_structure {
            return exclaims
                && !is_specific(paragraph)
                && next.is_some_and(|next| whole_text(next).len() > whole_text(paragraph).len());
        }
        // Before a heading, a rule or a list, only facts keep it, as in "All 14 tests pass." Even those do not keep
        // "Perfect! I read all 14 files." above a rule, since models draw one between their chatter and their report.
        let is_before_rule = next.is_some_and(|next| next.kind == BlockKind::Rule);
        !is_specific(paragraph) || (is_before_rule && (exclaims || announces(paragraph)))
    };
    opening.iter().enumerate().take_while(leads_up).count()
}

fn is_short_paragraph(block: &AnswerBlock) -> bool {
    const SHORT_COLUMNS: usize = 280;
    block.kind == BlockKind::Paragraph && block.lines.len() <= 2 && whole_text(block).width() <= SHORT_COLUMNS
}

/// Whether a paragraph shows by its form that it reports something: it opens with a word in capitals such as `PASS`,
/// or its last sentence has a figure, code or bold text.
fn is_specific(paragraph: &AnswerBlock) -> bool {
    let text = whole_text(paragraph);
    let first_word =
        text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    let opens_with_token = first_word.len() > 3 && first_word.chars().all(|c| c.is_ascii_uppercase());
    let sentence = last_sentence(&text);
    let has_code_or_bold = paragraph.lines.iter().any(|line| line.has_code_or_bold) && !announces(paragraph);
    opens_with_token || has_code_or_bold || sentence.contains(|c: char| c.is_ascii_digit())
}

fn last_sentence(text: &str) -> &str {
    let body = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    let ends = [". ", "! ", "。", "！"].into_iter().filter_map(|end| Some(body.rfind(end)? + end.len()));
    &body[ends.max().unwrap_or(0)..]
}

/// Whether a paragraph is short and ends in a colon.
fn announces(paragraph: &AnswerBlock) -> bool {
    is_short_paragraph(paragraph) && paragraph.lines.last().is_some_and(|line| line.text.ends_with(COLONS))
}

/// Whether a heading only labels what follows, as "Summary" does.
fn is_bare(heading: &str) -> bool {
    const BARE_WORDS: usize = 3;
    const BARE_COLUMNS: usize = 26;
    let label = heading.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end_matches(COLONS);
    let says_more = label.contains(|c: char| c.is_ascii_digit() || COLONS.contains(&c));
    !says_more && label.split_whitespace().count() <= BARE_WORDS && label.width() <= BARE_COLUMNS
}

/// Whether `blocks` hold anything but rules and headings.
fn has_text(blocks: &[AnswerBlock]) -> bool {
    blocks.iter().any(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Items))
}

fn whole_text(block: &AnswerBlock) -> String {
    block.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// What follows an opening of a few words that ends in an exclamation mark, such as "Perfect!".
fn after_exclamation(text: &str) -> Option<&str> {
    const EXCLAMATION_COLUMNS: usize = 20;
    let (opening, rest) = text.split_once(EXCLAMATION_MARKS)?;
    let ends_sentence = rest.is_empty() || rest.starts_with(|c: char| c == ' ' || !c.is_ascii());
    let is_plain = !opening.contains(|c: char| c.is_ascii_digit() || ":./_".contains(c))
        && opening.contains(|c: char| !c.is_uppercase());
    (ends_sentence && is_plain && opening.width() <= EXCLAMATION_COLUMNS).then(|| rest.trim_start())
}

/// The text that `block` gives a result. `later` are the blocks after it, one of which it may announce.
fn text_of(block: &AnswerBlock, later: &[AnswerBlock]) -> String {
    if block.kind == BlockKind::Items {
        return joined(&block.lines);
    }
    let mut lines = block.lines.iter().map(|line| line.text.as_str());
    let first = lines.next().unwrap_or_default();
    let first = match after_exclamation(first) {
        Some(rest) if !rest.contains(char::is_alphanumeric) => lines.next().unwrap_or(first),
        Some(rest) => rest,
        None => first,
    };
    if !first.ends_with(COLONS) {
        return first.to_owned();
    }
    let announced = match (lines.next(), later.iter().find(|block| !block.lines.is_empty())) {
        (Some(line), _) => line.to_owned(),
        (None, Some(next)) => text_of(next, &[]),
        (None, None) => return first.to_owned(),
    };
    format!("{first} {announced}")
}

/// As many of `items` as a result has room for, in one line.
fn joined(items: &[PlainLine]) -> String {
    let mut text = String::new();
    for item in items {
        if text.chars().count() > GIST_CHARS {
            break;
        }
        if !text.is_empty() {
            text += if text.ends_with([':', '：', ',', ';', '.', '。']) { " " } else { "; " };
        }
        text += &item.text;
    }
    text
}
