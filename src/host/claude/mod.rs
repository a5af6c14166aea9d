//! The adapter for Claude Code: its hooks and its settings.
//!
//! `read` and `tools` translate its events, and `look_up` adds what its files say. `sessions`, `transcript` and `delegation`
//! read its transcripts.

mod delegation;
mod event;
mod files;
mod look_up;
mod read;
mod sessions;
mod tools;
mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use super::account::Account;
use super::adapter::Adapter;
use super::hook_event::{HookEvent, HookReply, OpenChild};
use super::json_file::Syntax;
use super::payload::HookInput;
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem, command};
use super::transcript::Transcripts;
use super::{json_file, protocol};
use crate::base::error::Result;
use crate::family::op::observe::Fact;
use crate::store::fs;

pub struct Claude;

const TIMEOUT_SECONDS: u32 = 10;

impl Adapter for Claude {
    fn name(&self) -> &'static str {
        event::HOST
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["2.1.358"]
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        if call.is_from_vs_code() { Ok(None) } else { read::read(call).map(Some) }
    }

    fn asks_account(&self, call: &HookInput, child: &OpenChild) -> bool {
        look_up::asks_account(call, child)
    }

    fn look_up(&self, call: &HookInput, open: &[OpenChild], _: &Account) -> Vec<Fact> {
        look_up::look_up(call, open)
    }

    /// The hook that runs in the background says nothing, since the host would pass its output to the model.
    fn reply(&self, event: &str, words: &HookReply) -> Option<Value> {
        if event == read::CHILD_RUNNING { None } else { protocol::reply(event, words) }
    }

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let folder = site.folder(scope, ".claude", "CLAUDE_CONFIG_DIR")?;
        let is_personal = scope == InstallScope::Local;
        let mut hooks = folder.join(if is_personal { "settings.local.json" } else { "settings.json" });
        // A linked worktree has the main checkout's local settings, as well as any of its own.
        if is_personal
            && let Some(main) = &site.main
            && !fs::read_text(&hooks).is_ok_and(|text| text.contains("famfile hook"))
        {
            hooks = main.join(".claude").join("settings.local.json");
        }
        Ok(SettingsPaths { hooks, is_personal, skills: folder.join("skills") })
    }

    fn syntax(&self) -> Syntax {
        Syntax::Json
    }

    /// The plugin's `hooks/hooks.json` holds the same, which a test checks.
    fn hooks(&self, block: bool) -> Result<Hooks> {
        let mut events = vec![
            ("SessionStart", None),
            ("SubagentStart", None),
            ("SubagentStop", None),
            ("PostToolUse", Some(tools::TOOLS)),
            ("UserPromptSubmit", None),
            ("StopFailure", None),
            ("Stop", None),
            ("SessionEnd", None),
        ];
        if block {
            events.push(("PreToolUse", Some("Agent|Task")));
        }
        let entry = |(event, matcher): (&str, Option<&str>)| {
            let command = command(
                self.name(),
                None,
                block && matches!(event, "Stop" | "PreToolUse" | "PostToolUse" | "UserPromptSubmit"),
            );
            (event.to_owned(), protocol::entry(matcher, &command, TIMEOUT_SECONDS))
        };
        let mut entries: Vec<(String, Value)> = events.into_iter().map(entry).collect();
        let mut running =
            protocol::entry(None, &command(self.name(), Some(read::CHILD_RUNNING), false), TIMEOUT_SECONDS);
        running["hooks"][0]["async"] = true.into();
        entries.push(("SubagentStart".to_owned(), running));
        Ok(Hooks::Entries { required: Vec::new(), entries })
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        McpRegistration::usual(
            site.top.join(".mcp.json"),
            "approve the server `famfile` when Claude Code asks, and allow its tools (`mcp__famfile`) in /permissions",
        )
    }

    fn next_step(&self) -> &'static str {
        "start a new Claude Code session, which loads the hooks"
    }

    fn problems(&self, site: &InstallSite, set_up: &[PathBuf]) -> Vec<SetupProblem> {
        let mut problems = Vec::new();
        if let Some((file, _)) = self.setting(site, "/disableAllHooks").filter(|(_, is_on)| *is_on)
            && !set_up.is_empty()
        {
            let remedy = format!("take `disableAllHooks` out of {}", file.display());
            problems.push(SetupProblem::new("all hooks are turned off", remedy));
        }
        if site.start != site.top && set_up == [site.top.join(".claude").join("settings.json")] {
            problems.push(SetupProblem::new(
                "started in this subfolder, Claude Code does not run the hooks in the project's shared settings",
                format!("start it in {}, or run `famfile install claude`", site.top.display()),
            ));
        }
        problems
    }

    fn has_hooks_elsewhere(&self, site: &InstallSite) -> bool {
        self.setting(site, "/enabledPlugins/famfile@famfile").is_some_and(|(_, is_on)| is_on)
    }
}

impl Claude {
    /// The switch at `pointer`, from the settings file that has the last word on it.
    fn setting(&self, site: &InstallSite, pointer: &str) -> Option<(PathBuf, bool)> {
        InstallScope::ALL.into_iter().find_map(|scope| {
            let file = self.places(site, scope).ok()?.hooks;
            let is_on = json_file::read_settings(&file)?.pointer(pointer)?.as_bool()?;
            Some((file, is_on))
        })
    }
}
