//! The limits on sizes, and the error for each. They bound the time and the memory that any input can take.
//!
//! `docs/format.md` states them, and must be changed with them.

use crate::base::error::{Error, ErrorKind};

/// For a family file, an archive or any other file that is read whole.
pub const FILE_BYTES: usize = 64 << 20;
/// For a family file or an archive.
pub const FILE_LINES: usize = 2_000_000;
pub const FILE_PIPES: usize = 10_000_000;
/// An escaped pipe is text, and does not count.
pub const LINE_PIPES: usize = 100_000;
/// How many levels of children a family can have.
pub const DEPTH: usize = 256;
/// For one text given to a command.
pub const TEXT_BYTES: usize = 4 << 10;
/// For what a host sends a hook.
pub const PAYLOAD_BYTES: usize = 16 << 20;
pub const ID_CHARS: usize = 128;

pub fn file_too_large() -> Error {
    Error::new(ErrorKind::Limit, format!("the file is over the limit of {} MiB", FILE_BYTES >> 20))
        .hint("move long text or old rows to another file")
}

pub fn too_many_lines() -> Error {
    Error::new(ErrorKind::Limit, format!("the file is over the limit of {FILE_LINES} lines"))
        .hint("move long text or old rows to another file")
}

pub fn too_many_pipes() -> Error {
    Error::new(ErrorKind::Limit, format!("the file is over the limit of {FILE_PIPES} pipes"))
        .hint("move long text or old rows to another file")
}

pub fn too_many_pipes_in_a_line() -> Error {
    Error::new(ErrorKind::Limit, format!("this line is over the limit of {LINE_PIPES} pipes"))
        .hint("save its text in a file and give a summary with the path")
}

pub fn tree_too_deep() -> Error {
    Error::new(ErrorKind::Limit, format!("the tree is deeper than the limit of {DEPTH} levels"))
        .hint("put the deepest rows under a parent nearer the top")
}

pub fn text_too_long() -> Error {
    Error::new(
        ErrorKind::Limit,
        format!("the text is over the limit of {} KiB ({TEXT_BYTES} bytes)", TEXT_BYTES >> 10),
    )
    .hint("save it in a file and give a summary with the path")
}

pub fn id_too_long() -> Error {
    Error::new(ErrorKind::Limit, format!("the id is over the limit of {ID_CHARS} characters"))
        .hint("choose a shorter one")
}

pub fn payload_too_large() -> Error {
    Error::new(ErrorKind::Limit, format!("the payload is over the limit of {} MiB", PAYLOAD_BYTES >> 20))
        .hint("record this step by hand")
}

/// For a batch, with its blank lines and comments.
pub const BATCH_LINES: usize = 10_000;

pub const BATCH_LINE_BYTES: usize = 256 << 10;

pub fn batch_line_too_long() -> Error {
    Error::new(ErrorKind::Limit, format!("the line is over the limit of {} KiB", BATCH_LINE_BYTES >> 10))
        .hint("save long text in a file and give a summary with the path")
}

pub fn batch_too_long() -> Error {
    Error::new(ErrorKind::Limit, format!("the batch is over the limit of {BATCH_LINES} lines"))
        .hint("split it in two")
}
