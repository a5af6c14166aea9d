//! Agent hosts: their hooks, their transcripts and their settings.

mod adapters;
mod hooks;
mod install;
mod settings;
mod trace;
mod transcripts;
