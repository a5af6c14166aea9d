//! The dashboard apart from any terminal: keys in, frames out.

mod draw;
mod items;
mod keys;
mod panes;
mod state;

pub use self::state::Dashboard;
