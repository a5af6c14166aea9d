//! Agent hosts. Each has one adapter, which holds all that is particular to it; the other files are what they share.

pub mod account;
pub mod adapter;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod install;
mod json_file;
pub mod notice;
mod notification;
mod opencode;
pub mod payload;
mod protocol;
mod qwen;
pub mod report;
pub mod setup;
pub mod trace;
pub mod transcript;
pub mod version;

pub use self::adapter::Host;

/// Every host that famfile knows.
pub const HOSTS: &[Host] = &[
    &claude::Claude,
    &codex::Codex,
    &cursor::Cursor,
    &opencode::OpenCode,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
];

pub fn named(name: &str) -> Option<Host> {
    HOSTS.iter().copied().find(|host| host.name() == name)
}
