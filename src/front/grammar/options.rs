//! The parsers of values.

pub use crate::command::input::{duration, named};
pub use crate::command::invocation::Usage;
