//! What hooks, `install` and `doctor` say.

mod doctor;
mod hook;
