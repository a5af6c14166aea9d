//! Setting up other programs to call famfile. Their other settings stay, and a second run changes nothing.

pub mod entries;
pub mod git;
mod hook_line;
pub mod hosts;
mod installation;
mod mcp;
pub mod own_file;
mod settings;

pub use self::installation::{FileChange, Installation};
