//! The adapter for Codex: its hooks and its settings.
//!
//! Codex has two generations of sub-agent tools, and both are supported. In v1 a child is named by its id, and in v2
//! by a path such as `/root/audit`.

mod delegation;
mod events;
mod line;
mod origin;
mod results;
mod rollouts;
mod script;
mod sessions;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::DocumentMut;

use super::adapter::Adapter;
use super::hook_event::{HookEvent, HookReply};
use super::install::entries;
use super::json_file::Syntax;
use super::payload::HookInput;
use super::protocol;
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem, command};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::store::fs;

pub struct Codex;

/// The ends of the names of the tools that start, resume, await, list or stop a child.
const TOOLS: &str = "(_agents?|send_input|followup_task)$";
const TRUST: &str = "trust the hooks with /hooks in Codex; until then it skips them in silence";

impl Adapter for Codex {
    fn name(&self) -> &'static str {
        events::HOST
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["0.177.3"]
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        events::read(call).map(Some)
    }

    fn reply(&self, event: &str, words: &HookReply) -> Option<Value> {
        protocol::reply(event, words)
    }

    /// In a linked worktree, Codex reads a project's hooks from the main checkout only.
    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let folder = match &site.main {
            Some(main) if scope != InstallScope::User => main.join(".codex"),
            _ => site.folder(scope, ".codex", "CODEX_HOME")?,
        };
        let skills = site.base(scope)?.join(".agents").join("skills");
        Ok(SettingsPaths { hooks: folder.join("hooks.json"), is_personal: false, skills })
    }

    fn syntax(&self) -> Syntax {
        Syntax::Json
    }

    fn hooks(&self, block: bool) -> Result<Hooks> {
        let mut events = vec![
            ("SessionStart", None),
            ("SubagentStart", None),
            ("SubagentStop", None),
            ("PostToolUse", Some(TOOLS)),
            ("UserPromptSubmit", None),
            ("Stop", None),
            ("SessionEnd", None),
        ];
        if block {
            events.push(("PreToolUse", Some("spawn_agent$")));
        }
        let entry = |(event, matcher): (&str, Option<&str>)| {
            let command =
                command(self.name(), None, block && matches!(event, "Stop" | "PreToolUse" | "PostToolUse"));
            let seconds = if event == "SessionEnd" { 3 } else { 10 };
            (event.to_owned(), protocol::entry(matcher, &command, seconds))
        };
        Ok(Hooks::Entries { required: Vec::new(), entries: events.into_iter().map(entry).collect() })
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        let approval = "trust this folder in Codex, which else loads no server of the project's, and approve famfile's tools when it asks";
        McpRegistration {
            key: "mcp_servers",
            ..McpRegistration::usual(site.top.join(".codex").join("config.toml"), approval)
        }
    }

    fn next_step(&self) -> &'static str {
        TRUST
    }

    fn problems(&self, site: &InstallSite, set_up: &[PathBuf]) -> Vec<SetupProblem> {
        let mut problems = Vec::new();
        if set_up.is_empty()
            && site.main.is_some()
            && !self.keys(&site.top.join(".codex/hooks.json")).is_empty()
        {
            problems.push(SetupProblem::new(
                "the hooks are in this worktree, and Codex reads them from the main checkout only",
                "run `famfile install codex`, which puts them there",
            ));
        }
        let home = site.folder(InstallScope::User, ".codex", "CODEX_HOME");
        let config = home.and_then(|home| fs::read_text(&home.join("config.toml"))).unwrap_or_default();
        let config: DocumentMut = config.parse().unwrap_or_default();
        // The project's settings have the last word. `codex_hooks` is the switch's older name.
        let files = [Ok(site.top.join(".codex")), site.folder(InstallScope::User, ".codex", "CODEX_HOME")];
        let switch = files.into_iter().flatten().find_map(|folder| {
            let file = folder.join("config.toml");
            let config: DocumentMut = fs::read_text(&file).ok()?.parse().ok()?;
            let features = config.get("features")?;
            Some((features.get("hooks").or(features.get("codex_hooks"))?.as_bool()?, file))
        });
        if let Some((false, file)) = switch
            && !set_up.is_empty()
        {
            let remedy = format!("take `hooks = false` out of `[features]` in {}", file.display());
            problems.push(SetupProblem::new("all hooks are turned off", remedy));
        }
        let is_trusted = |key: &String| {
            let state = config.get("hooks").and_then(|hooks| hooks.get("state")?.get(key));
            state.is_some_and(|state| {
                state.get("trusted_hash").is_some()
                    && state.get("enabled").and_then(|on| on.as_bool()) != Some(false)
            })
        };
        for file in set_up.iter().filter(|file| !self.keys(file).iter().all(is_trusted)) {
            problems.push(SetupProblem::new(
                format!("Codex does not trust all of famfile's hooks in {}", file.display()),
                TRUST,
            ));
        }
        problems
    }
}

impl Codex {
    /// The key under which Codex records its trust in each of famfile's hooks in `file`.
    fn keys(&self, file: &Path) -> Vec<String> {
        let own = entries::own(&fs::read_text(file).unwrap_or_default(), self.name()).unwrap_or_default();
        let key = |hook: &entries::OwnHook| {
            let mut event = String::new();
            for letter in hook.event.chars() {
                if letter.is_ascii_uppercase() && !event.is_empty() {
                    event.push('_');
                }
                event.push(letter.to_ascii_lowercase());
            }
            format!("{}:{event}:{}:{}", file.display(), hook.group, hook.place_in_group)
        };
        own.iter().map(key).collect()
    }
}
