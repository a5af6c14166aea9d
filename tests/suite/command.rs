//! What the commands that read print, and `batch`.

mod batch;
mod looking;
mod overview;
mod page;
mod report;
mod tree;
mod wait;
