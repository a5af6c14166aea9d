//! Refuses a text that is past a limit on its size, its lines or its pipes.
//!
//! This runs before every parse, so each count is taken only when a cheaper one shows that it could be too high.

use super::cells::pipes;
use super::line::lines;
use crate::base::error::Result;
use crate::base::limits::{self, FILE_BYTES, FILE_LINES, FILE_PIPES, LINE_PIPES};

pub fn check(text: &str) -> Result<()> {
    if text.len() > FILE_BYTES {
        return Err(limits::file_too_large());
    }
    // A text this short cannot reach any of the other limits.
    if text.len() <= LINE_PIPES {
        return Ok(());
    }
    let count = |byte: u8| memchr::memchr_iter(byte, text.as_bytes()).count();
    // Counting line endings is much quicker than finding lines, and settles it for most texts.
    let feeds = count(b'\n');
    let returns = count(b'\r');
    if feeds.max(returns) > FILE_LINES || (feeds + returns >= FILE_LINES && lines(text).count() > FILE_LINES)
    {
        return Err(limits::too_many_lines());
    }
    let all_pipes = count(b'|');
    if all_pipes > FILE_PIPES {
        return Err(limits::too_many_pipes());
    }
    if all_pipes <= LINE_PIPES {
        return Ok(());
    }
    let mut long_lines = lines(text).filter(|line| line.end() - line.start() > LINE_PIPES);
    match long_lines.find(|line| pipes(line.span.of(text)).nth(LINE_PIPES).is_some()) {
        Some(line) => Err(limits::too_many_pipes_in_a_line().at_line(line.number)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        check(text).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn lines_are_counted_however_they_end() {
        assert_eq!(refusal(&"\r\n".repeat(FILE_LINES)), "");
        for text in
            ["\n".repeat(FILE_LINES + 1), "\n".repeat(FILE_LINES / 2) + &"x\r".repeat(FILE_LINES / 2) + "x"]
        {
            assert!(refusal(&text).contains("limit of 2000000 lines"));
        }
    }

    #[test]
    fn pipes_are_counted_in_each_line_and_in_all() {
        let fullest = "|".repeat(LINE_PIPES) + "\n";
        assert_eq!(refusal(&(fullest.repeat(2) + &"\\|".repeat(LINE_PIPES + 1))), "");
        assert!(refusal(&format!("|{fullest}")).contains("limit of 100000 pipes"));
        assert!(refusal(&fullest.repeat(FILE_PIPES / LINE_PIPES + 1)).contains("limit of 10000000 pipes"));
    }
}
