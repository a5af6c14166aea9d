//! The dashboard's state, keys and layout. It knows no real terminal, so tests can press keys and read the frames.

mod draw;
mod items;
mod keys;
mod panes;
mod state;

pub use self::state::Dashboard;
