//! The project itself: its layers, its manual and what it ships.

mod layering;
pub mod manual;
mod shipping;
