//! Reads and writes the Markdown of a family file or an archive.
//!
//! `syntax` finds lines, cells and headings. `read` builds a `Document` of rows from those, and raises a doubt about
//! anything else that may be an open child. `write` turns changes to rows into edits of the text.
//!
//! The text is never regenerated from the rows, so every byte outside an edit stays as a person wrote it. Which
//! changes of state are allowed is not decided here, but in `family`.

pub mod edit;
pub mod read;
pub mod source;
pub mod syntax;
pub mod write;
