//! A child's id.
//!
//! People type ids into the file, so any text can be read and looked up as one. Only the id of a new row is checked,
//! to be sure that it reads back as it was written.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::text::shorten;
use crate::markdown::syntax::cells::is_rule;
use crate::markdown::syntax::conflict;
use crate::markdown::syntax::escape::unwrapped;

/// A child's id: exact and case-sensitive.
///
/// Any text can be looked up, since people type ids into the file. The id of a new row has at most 128
/// characters and no white space, control character, `|`, `,`, `<`, `*`, `\` or backtick.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(Arc<str>);

impl Id {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id in a cell, unless the cell says that there is none.
    pub(crate) fn from_cell(markdown: &str) -> Option<Self> {
        let id = unwrapped(markdown);
        (!is_placeholder(&id)).then(|| Self::from(&*id))
    }

    /// Whether a part of it looks random, as a hash, a UUID and the tail of `toolu_01Ab9` do. Hosts make such ids.
    pub(crate) fn looks_random(&self) -> bool {
        let parts = self.0.split(|c: char| !c.is_ascii_alphanumeric());
        parts.filter(|part| part.len() >= 6).any(|part| {
            let changes = |kind: fn(&u8) -> bool| {
                part.as_bytes().windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count()
            };
            let digit_changes = changes(u8::is_ascii_digit);
            let is_hex = part.len() >= 7 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
            digit_changes >= 3
                || (is_hex && digit_changes >= 1)
                || (part.len() >= 20 && changes(u8::is_ascii_uppercase) * 5 >= part.len() * 2)
        })
    }

    /// Returns an error if a new row cannot have this id.
    pub(crate) fn check_new(&self) -> Result<()> {
        let invalid = |why: String| {
            Error::usage(format!("`{}` cannot be an id: {why}", shorten(&self.0, 40)))
                .hint("use one like task-a1")
        };
        if self.0.chars().count() > limits::ID_CHARS {
            return Err(limits::id_too_long());
        }
        if let Some(c) =
            self.0.chars().find(|&c| c.is_whitespace() || c.is_control() || "|,<*\\`".contains(c))
        {
            return Err(invalid(format!("it holds {c:?}")));
        }
        if conflict::is_marker(&self.0) {
            return Err(invalid("it would read as a conflict marker".into()));
        }
        if is_placeholder(&self.0) {
            return Err(invalid("it would read as a placeholder".into()));
        }
        Ok(())
    }
}

/// Whether `id` is a placeholder that people write in an empty table, such as a dash or `(none)`.
fn is_placeholder(id: &str) -> bool {
    if id.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return false;
    }
    let bare = id.trim_matches(['*', '_']);
    is_empty_or_dash(id)
        || ["(none)", "(none active)", "无"].iter().any(|word| bare.eq_ignore_ascii_case(word))
}

/// Whether a cell is empty or a dash.
pub fn is_empty_or_dash(cell: &str) -> bool {
    cell.is_empty()
        || (!cell.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_rule(cell.trim_start_matches('\\')))
}

impl From<&str> for Id {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> serde::Deserialize<'de> for Id {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?.as_str().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_random_id_means_nothing() {
        for id in [
            "a3f9c21",
            "a04b7e6d51c29f8e3",
            "019a7c2e-4b1d-7f00-a2c4-5e6f70819203",
            "toolu_01Xk9PqR2",
            "explore-7fk2m9",
        ] {
            assert!(Id::from(id).looks_random(), "{id}");
        }
        for id in [
            "port-17",
            "sha256sum",
            "task-20260310",
            "facade",
            "oauth2",
            "i18n-docs",
            "PortBillingToSqlAlchemy",
        ] {
            assert!(!Id::from(id).looks_random(), "{id}");
        }
    }
}
