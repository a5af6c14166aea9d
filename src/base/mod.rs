//! What every part needs: errors and advice, the stated limits, and free text.

pub mod advice;
pub mod error;
pub mod json;
pub mod limits;
pub mod names;
pub mod parallel;
pub mod secrets;
pub mod shell;
pub mod text;
