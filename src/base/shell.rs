//! Quotes text for the commands that famfile suggests or writes into shell files, so that a shell never runs any of it.

use std::borrow::Cow;

/// `word` as one argument of a POSIX shell. NUL characters are dropped, since no argument can hold one.
pub fn quote(word: &str) -> String {
    let word = word.replace('\0', "");
    shlex::try_quote(&word).map(Cow::into_owned).unwrap_or_default()
}
