//! The rules of a family: its steps, its gate, its witnesses and its archive.

mod claims;
mod dismissal;
mod fold;
mod gate;
mod inputs;
mod lifecycle;
mod lifecycle_model;
pub mod model;
mod old_buffer;
mod planning;
mod repeated_work;
mod review;
mod tracking;
pub mod transitions;
mod witnesses;
