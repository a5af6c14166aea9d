//! The words for what `family` decides: its refusals, its warnings, and the next step for a row.
//!
//! `family` gives these as data, and the conversions to text are implemented here. They are the same on the command line,
//! in JSON and over MCP. A command that is named in them is a [`Call`](crate::base::advice::Call), which each front spells
//! in its own way.

pub mod next;
mod refusal;
pub mod stuck;
mod warning;
