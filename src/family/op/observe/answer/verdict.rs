//! Recognises an answer in which a child says that it failed, such as one that ends with `Status: FAILED`.
//!
//! Only the first and the last line count, and only a few fixed words, so an answer that merely discusses an error is
//! not taken for a failure.

const FAILING_TOKENS: [&str; 4] = ["FAIL", "FAILED", "ERROR", "BLOCKED"];
/// The last word of a label that a verdict may follow, as in `Final status:`.
const LABELS: [&str; 9] =
    ["status", "verdict", "result", "results", "outcome", "conclusion", "overall", "assessment", "decision"];
const EMPHASIS: [char; 3] = ['*', '_', '`'];
const COLONS: [char; 2] = [':', '：'];

pub fn says_it_failed(answer: &str) -> bool {
    failing_line(answer).is_some()
}

/// The first or the last line of `answer`, if it says that the child failed. A line with only a label, such as the heading
/// "Result", does not count as the first.
pub fn failing_line(answer: &str) -> Option<&str> {
    let mut lines = answer.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.find(|line| line.contains(char::is_alphanumeric) && !is_label(line))?;
    if is_failing(first) {
        return Some(first);
    }
    let last = lines.next_back()?;
    // The last item of a list or a table is one finding among others, unless it is labelled as the verdict.
    let is_item = ["- ", "* ", "+ ", "|"].iter().any(|mark| last.starts_with(mark));
    (is_failing(last) && (!is_item || after_label(last).is_some())).then_some(last)
}

/// Whether `line` starts with a failing word, after any label, and uses it as a verdict: in capitals, before a colon,
/// or as the label's whole value. `FAILED: 0` is not one.
fn is_failing(line: &str) -> bool {
    let labelled = after_label(line);
    let text = labelled.unwrap_or(line).trim_start_matches(|c: char| !c.is_alphanumeric());
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
    if !FAILING_TOKENS.iter().any(|token| token.eq_ignore_ascii_case(word)) || goes_on_as_a_name(rest) {
        return false;
    }
    let is_in_capitals = FAILING_TOKENS.contains(&word);
    let is_before_colon = rest.trim_start_matches(EMPHASIS).starts_with(COLONS);
    let is_whole_value = labelled.is_some() && !rest.contains(char::is_alphanumeric);
    (is_in_capitals || is_before_colon || is_whole_value) && !counts_none(rest)
}

/// Whether the word before `rest` is only the start of a name, as in `ERROR_CODE`, `FAIL-safe` or `Error::new`.
fn goes_on_as_a_name(rest: &str) -> bool {
    let joined = rest.strip_prefix("::").or_else(|| rest.strip_prefix(['_', '-', '.', '/']));
    joined.is_some_and(|joined| joined.starts_with(char::is_alphanumeric))
}

/// Whether `rest` begins with a zero or "none".
fn counts_none(rest: &str) -> bool {
    let next = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    let word = next
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    word == "0" || word.eq_ignore_ascii_case("none")
}

fn after_label(line: &str) -> Option<&str> {
    let (label, value) = line.split_once(COLONS)?;
    is_label(label).then_some(value)
}

fn is_label(text: &str) -> bool {
    const LONGEST_WORDS: usize = 3;
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(LONGEST_WORDS + 1)
        .collect();
    let is_known =
        words.last().is_some_and(|last| LABELS.iter().any(|label| label.eq_ignore_ascii_case(last)));
    let has_token =
        words.iter().any(|word| FAILING_TOKENS.iter().any(|token| token.eq_ignore_ascii_case(word)));
    is_known && words.len() <= LONGEST_WORDS && !has_token
}
