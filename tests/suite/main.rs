//! The tests that use famfile from outside, as a command and as a library. One binary, so that it links once.

mod command;
mod family;
mod front;
mod host;
mod markdown;
mod project;
mod store;
mod support;
mod tidy;
