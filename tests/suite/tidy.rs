//! Lint, formatting and merging.

mod format;
mod lint;
mod merge;
mod rules;
