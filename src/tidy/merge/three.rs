//! A value in each of the three versions that a merge starts from, and a name for each of the two sides.

use crate::base::error::Result;

/// One `T` for each version: the common ancestor, the branch that is merged into, and the branch that is merged.
#[derive(Debug, Clone, Copy, Default)]
pub struct Three<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Ours,
    Theirs,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Ours => Self::Theirs,
            Self::Theirs => Self::Ours,
        }
    }
}

impl<T> Three<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Three<U> {
        Three { base: change(self.base), ours: change(self.ours), theirs: change(self.theirs) }
    }

    pub fn zip<U>(self, other: Three<U>) -> Three<(T, U)> {
        Three {
            base: (self.base, other.base),
            ours: (self.ours, other.ours),
            theirs: (self.theirs, other.theirs),
        }
    }

    pub fn as_ref(&self) -> Three<&T> {
        Three { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }

    pub fn into_array(self) -> [T; 3] {
        [self.base, self.ours, self.theirs]
    }

    pub fn side(&self, side: Side) -> &T {
        match side {
            Side::Ours => &self.ours,
            Side::Theirs => &self.theirs,
        }
    }
}

impl<T> Three<Result<T>> {
    pub fn transpose(self) -> Result<Three<T>> {
        Ok(Three { base: self.base?, ours: self.ours?, theirs: self.theirs? })
    }
}

impl<T> Three<Option<T>> {
    /// All three, if none is missing.
    pub fn complete(self) -> Option<Three<T>> {
        Some(Three { base: self.base?, ours: self.ours?, theirs: self.theirs? })
    }
}
