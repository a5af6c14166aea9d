//! What an editor asks of a text that is being typed. Nothing here knows a protocol, and nothing here writes a file.
//!
//! A [`Buffer`] holds the text. Places in it are byte ranges, and every change comes back as edits of it.

mod actions;
mod beside;
mod buffer;
mod choices;
mod completion;
mod navigation;
mod spot;

pub use self::actions::ActionKind;
pub use self::buffer::{ArchiveLocation, Buffer, Diagnostic};
pub use self::completion::{CompletionKind, SnippetPart};
pub use self::navigation::{Definition, HoverInfo, Symbol};
pub use crate::markdown::edit::Edit;
pub use crate::markdown::source::Span;
