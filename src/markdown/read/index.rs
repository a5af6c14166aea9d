//! `RowIndex`, the position of a row among the rows of a file.
//!
//! It is a type of its own so that it cannot be mixed up with the index of a table, a section or a line. It is valid
//! only for the parse that it came from.

use std::fmt;

use typed_index_collections::TiVec;

/// A row's place in file order. A family numbers the rows of its archive on after the live ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowIndex(usize);

/// One value for each row.
pub type ByRow<T> = TiVec<RowIndex, T>;

impl From<usize> for RowIndex {
    fn from(place: usize) -> Self {
        Self(place)
    }
}

impl From<RowIndex> for usize {
    fn from(index: RowIndex) -> Self {
        index.0
    }
}

impl fmt::Display for RowIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
