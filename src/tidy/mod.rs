//! Lint, formatting and merging: a family goes in, and findings or edited text come out.
//!
//! Nothing here touches a disk. Every edit is read back, and rejected if it has changed a row that it was not meant to.

pub mod format;
pub mod lint;
pub mod merge;
