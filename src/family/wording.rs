//! How two texts are compared to tell whether they name the same work, and how a long file is searched for one.
//!
//! Case and punctuation never count. Two texts match if they have the same letters in the same order, as `re-run` and
//! `rerun` do, or the same words in any order. A path is one word, so `src/auth` and `src/billing` have none in common.

use memchr::memmem;

use super::brief_key;
use crate::base::text::letters_of;

/// The two forms in which `text` is compared. Texts match if they have a key in common.
pub fn keys(text: &str) -> [String; 2] {
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '，' | '、' | '：'));
    let mut words: Vec<String> = words.map(letters_of).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        // Punctuation is all that it has.
        return [brief_key(text), brief_key(text)];
    }
    let letters = words.concat();
    words.sort_unstable();
    [letters, words.join(" ")]
}

pub fn have_a_key_in_common(one: &[String; 2], other: &[String; 2]) -> bool {
    one.iter().any(|key| other.contains(key))
}

/// Whether anything between two pipes of `table` has the words of `text`, which holds no pipe.
///
/// It looks for the rarest of those words in the bytes, and compares only the cells in which that is found.
pub fn is_in_a_cell(table: &str, text: &str) -> bool {
    let wanted = keys(text);
    let lower_case = text.to_lowercase();
    let runs: Vec<&str> =
        lower_case.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()).collect();
    let Some(rarest) = rarest(&runs, table) else { return table.contains(text) };
    let other_runs: Vec<&str> = runs.iter().copied().filter(|run| *run != rarest).collect();
    let finder = memmem::Finder::new(rarest);
    // Lowering ASCII alone is many times quicker, and is enough unless another letter has two cases.
    let has_other_cases = lower_case.chars().any(|c| !c.is_ascii() && c.is_lowercase());
    let lower = if has_other_cases { str::to_lowercase } else { str::to_ascii_lowercase };
    pieces(table).map(lower).any(|piece| {
        let mut cells = finder.find_iter(piece.as_bytes()).map(|at| cell_around(&piece, at));
        cells.any(|cell| {
            other_runs.iter().all(|run| cell.contains(run)) && have_a_key_in_common(&keys(cell), &wanted)
        })
    })
}

/// The one of `runs` that the last rows of `table` have least often, and of those the longest.
fn rarest<'a>(runs: &[&'a str], table: &str) -> Option<&'a str> {
    const SAMPLE: usize = 8 << 10;
    let sample = table.as_bytes()[table.len().saturating_sub(SAMPLE)..].to_ascii_lowercase();
    let rank = |run: &&str| (memmem::find_iter(&sample, run).count(), std::cmp::Reverse(run.len()));
    runs.iter().copied().min_by_key(rank)
}

/// `table` in pieces that end at a pipe, and are small enough for a copy to stay in the processor's cache.
fn pieces(mut table: &str) -> impl Iterator<Item = &str> {
    const LENGTH: usize = 32 << 10;
    std::iter::from_fn(move || {
        let pipe = table.as_bytes().get(LENGTH..).and_then(|rest| memchr::memchr(b'|', rest));
        let (piece, rest) = table.split_at(pipe.map_or(table.len(), |at| LENGTH + at));
        table = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// What stands between the pipes on either side of the byte `at`.
fn cell_around(text: &str, at: usize) -> &str {
    let start = text[..at].rfind('|').map_or(0, |pipe| pipe + 1);
    let end = text[at..].find('|').map_or(text.len(), |pipe| at + pipe);
    &text[start..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_table_is_searched_by_words() {
        let rows =
            (0..5000).map(|n| format!("| t{n} | Port src/service{n} to SQLAlchemy | Übersetze Teil {n} |\n"));
        let table: String = rows.collect();
        for n in [0, 517, 4999] {
            assert!(is_in_a_cell(&table, &format!("To sqlalchemy: port src/service{n}")));
            assert!(is_in_a_cell(&table, &format!("Teil {n} übersetze")));
        }
        assert!(!is_in_a_cell(&table, "Port src/service5000 to SQLAlchemy"));
        assert!(!is_in_a_cell(&table, "Port src/service1"));
    }
}
