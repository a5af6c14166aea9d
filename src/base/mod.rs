//! What every other part uses: errors and advice, the documented limits, file names, and the handling of free text.
//!
//! Nothing here knows what a family or a row is.

pub mod advice;
pub mod error;
pub mod json;
pub mod limits;
pub mod names;
pub mod parallel;
pub mod secrets;
pub mod shell;
pub mod text;
