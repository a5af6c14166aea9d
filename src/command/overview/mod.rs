//! What the commands that look across families share.

pub mod filter;
pub mod follow;
pub mod scope;
mod touched;
