//! The tests that use famfile from outside, as a command and as a library. One binary, so that it links once.

mod folding;
mod looking;
mod manual;
mod model;
mod properties;
mod reading;
mod saving;
mod support;
mod tracking;
