//! What readers are shown of a family and its children.
//!
//! A [`snapshot::Snapshot`] is one family as it was read. It makes a [`child::ChildView`] of any row, and a
//! [`family::FamilyView`] of the whole. Only these decide what needs attention, in which order, what the next step is and how
//! long a child has run. Commands and fronts choose from them, so that no two can disagree.
//!
//! Nothing here writes a file.

pub mod attention;
pub mod child;
pub mod family;
pub mod gate;
pub mod life;
pub mod outdated;
pub mod page;
pub mod receipts;
pub mod redact;
pub mod row;
pub mod short_id;
pub mod snapshot;
pub mod stuck;
pub mod tally;
pub mod usage;
