//! The adapter for OpenCode, versions 1 and 2.
//!
//! OpenCode has no command hooks, so `install` writes a plugin that passes its events to `famfile hook`. Its past sessions
//! are in a database, which only `import` reads.

mod call_log;
mod database;
mod events;
mod message;
mod part;
mod result;
mod sessions;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::adapter::Adapter;
use super::hook_event::{HookEvent, HookReply};
use super::payload::HookInput;
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::store::env::variable;

pub struct OpenCode;

const PLUGIN: &str = include_str!("plugin.js");

impl Adapter for OpenCode {
    fn name(&self) -> &'static str {
        events::HOST
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["1.19.5", "2.2.5"]
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        events::read(call)
    }

    /// The reply is plain JSON. The plugin hands each of its fields to OpenCode.
    fn reply(&self, _: &str, words: &HookReply) -> Option<Value> {
        Some(json!(words))
    }

    fn has_child_sessions(&self) -> bool {
        true
    }

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let hooks = folder(site, scope)?.join("plugins").join("famfile.js");
        Ok(SettingsPaths {
            hooks,
            is_personal: false,
            skills: site.base(scope)?.join(".agents").join("skills"),
        })
    }

    fn hooks(&self, block: bool) -> Result<Hooks> {
        let flag = if block { r#", "--block""# } else { "" };
        Ok(Hooks::File(PLUGIN.replace(r#"["hook", "opencode"]"#, &format!(r#"["hook", "opencode"{flag}]"#))))
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        let plain = site.top.join("opencode.json");
        let with_comments = site.top.join("opencode.jsonc");
        McpRegistration {
            file: if with_comments.exists() && !plain.exists() { with_comments } else { plain },
            key: "mcp",
            entry: json!({"type": "local", "command": ["famfile", "mcp"]}),
            approval: "OpenCode runs the server's tools unasked; to be asked, set `famfile_*` to `ask` under `permission`",
        }
    }

    fn next_step(&self) -> &'static str {
        "start OpenCode again, which loads the plugin"
    }

    fn is_present(&self, site: &InstallSite) -> bool {
        which::which(self.name()).is_ok()
            || InstallScope::ALL
                .into_iter()
                .any(|scope| folder(site, scope).is_ok_and(|folder| folder.is_dir()))
    }
}

/// OpenCode's folder of settings. The user's one follows the XDG rule on every system.
fn folder(site: &InstallSite, scope: InstallScope) -> Result<PathBuf> {
    Ok(match (scope, variable("XDG_CONFIG_HOME")) {
        (InstallScope::User, Some(config)) => config.join("opencode"),
        (InstallScope::User, None) => site.base(scope)?.join(".config").join("opencode"),
        _ => site.top.join(".opencode"),
    })
}
