//! Reading and writing the file.

mod doubts;
pub mod properties;
pub mod reading;
mod times;
mod writing;
