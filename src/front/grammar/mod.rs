//! What the groups of commands in `cli` share.

pub mod options;
