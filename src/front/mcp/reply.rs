//! A tool's reply as text, within the size that hosts accept.

use crate::base::error::Error;

/// With the warnings and the note on the rest, a reply stays under 32 KB.
const PART_BYTES: usize = 28_000;
const END_BYTES: usize = 3_000;

/// The length of the first piece of `text`, which has at most `most` bytes. It ends at a line break if there is one in
/// its second half.
fn end_of_piece(text: &str, most: usize) -> usize {
    if text.len() <= most {
        return text.len();
    }
    let most = text.floor_char_boundary(most);
    text[..most].rfind('\n').map(|at| at + 1).filter(|&end| end > most / 2).unwrap_or(most)
}

/// The part `number`, from 1, of a reply that can be asked for again. Each part has the `warnings`.
pub fn part(text: &str, warnings: &str, number: usize) -> Result<String, Error> {
    let mut parts = Vec::new();
    let mut rest = text;
    while parts.is_empty() || !rest.is_empty() {
        let (piece, after) = rest.split_at(end_of_piece(rest, PART_BYTES));
        parts.push(piece);
        rest = after;
    }
    let all = parts.len();
    let piece = number.checked_sub(1).and_then(|at| parts.get(at));
    let piece = piece
        .ok_or_else(|| Error::usage(format!("there is no part {number}")).hint(format!("give 1 to {all}")))?;
    let note = match number {
        _ if all == 1 => String::new(),
        last if last == all => format!("\n[part {all} of {all}]\n"),
        _ => format!("\n[part {number} of {all}; for the next, call this again with part {}]\n", number + 1),
    };
    Ok(format!("{piece}{note}{}", &warnings[..end_of_piece(warnings, END_BYTES)]))
}

/// The start and the end of a reply that cannot be asked for again. Its end has the verdict, the cursor and the warnings.
pub fn clipped(text: String) -> String {
    if text.len() <= PART_BYTES + END_BYTES {
        return text;
    }
    let start = &text[..end_of_piece(&text, PART_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
    let left_out = text.len() - start.len() - end.len();
    format!(
        "{start}\n[{left_out} bytes are left out here; the `status` tool lists the open children, and `show` gives each in full]\n{end}"
    )
}
