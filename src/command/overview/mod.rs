//! The use cases that look across families.

pub mod check_all;
pub mod follow;
pub mod listed;
pub mod live;
pub mod prune;
pub mod ps;
pub mod report;
pub mod scope;
pub mod seek;
pub mod tally;
