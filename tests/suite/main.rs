//! The tests that use famfile from outside, as a command and as a library. One binary, so that it links once.

mod crashes;
mod doubts;
mod folding;
mod formatting;
mod frozen;
mod hooks;
mod installing;
mod layering;
mod lifecycle;
mod lifecycle_model;
mod linting;
mod looking;
mod manual;
mod merging;
mod model;
mod properties;
mod reading;
mod rules;
mod saving;
mod support;
mod tracing;
mod tracking;
mod transitions;
mod views;
