//! Agent hosts: the programs, such as Claude Code, that run an agent and its sub-agents.
//!
//! Each host has one adapter, in the file or folder of its name, and all that is particular to the host is there. An
//! adapter turns hook payloads and transcript lines into types that are the same for every host, so no other code asks
//! which host it is dealing with.

pub mod account;
pub mod adapter;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod hook_event;
pub mod install;
mod json_file;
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
    &cursor::CursorHost,
    &opencode::OpenCode,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
];

/// The host that is called `name` on the command line.
pub fn named(name: &str) -> Option<Host> {
    HOSTS.iter().copied().find(|host| host.name() == name)
}
