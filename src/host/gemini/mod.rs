//! The adapter for Gemini CLI: its hooks and its settings.
//!
//! It has no events for sub-agents. A child is a call of the tool `invoke_agent`, so the hooks watch that tool.

mod events;
pub mod parts;
mod sessions;
pub mod settings;
mod tool;
mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use self::settings::GeminiSettings;
use super::adapter::Adapter;
use super::hook_event::{HookEvent, HookReply};
use super::json_file::Syntax;
use super::payload::HookInput;
use super::protocol;
use super::setup::{
    Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem, Shell, command,
};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::store::env::variable;

pub struct Gemini;

const TIMEOUT_MILLISECONDS: u32 = 10_000;

impl Adapter for Gemini {
    fn name(&self) -> &'static str {
        events::HOST
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["0.72.0"]
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        events::read(call)
    }

    /// Gemini CLI has one form of reply for refusing a tool and for holding back a stop, so a refusal is sent as a
    /// block.
    fn reply(&self, event: &str, words: &HookReply) -> Option<Value> {
        let block = words.refusal.clone().or_else(|| words.block.clone());
        let message = words.message.clone();
        let context = words.context.clone();
        protocol::reply(event, &HookReply { message, context, block, refusal: None })
    }

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let base = base(site, scope)?;
        let hooks = base.join(".gemini").join("settings.json");
        Ok(SettingsPaths { hooks, is_personal: false, skills: base.join(".agents").join("skills") })
    }

    fn syntax(&self) -> Syntax {
        Syntax::WithComments
    }

    /// Gemini CLI takes a missing program for a refusal of the tool or the prompt, so no command may fail.
    fn hooks(&self, block: bool) -> Result<Hooks> {
        let events = [
            ("SessionStart", None),
            ("BeforeAgent", None),
            ("BeforeTool", Some(tool::TOOL)),
            ("AfterTool", Some(tool::TOOL)),
            ("AfterAgent", None),
            ("SessionEnd", None),
        ];
        let entry = |(event, matcher): (&str, Option<&str>)| {
            let command = command(
                self.name(),
                None,
                block && matches!(event, "BeforeTool" | "AfterTool" | "AfterAgent"),
            );
            let command = command + Shell::NATIVE.never_failing();
            (event.to_owned(), protocol::entry(matcher, &command, TIMEOUT_MILLISECONDS))
        };
        Ok(Hooks::Entries { required: Vec::new(), entries: events.map(entry).into() })
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        McpRegistration::usual(
            site.top.join(".gemini").join("settings.json"),
            "allow the tools of `famfile` when Gemini CLI asks; `gemini -p` offers them only if the server has `\"trust\": true`",
        )
    }

    fn next_step(&self) -> &'static str {
        "start Gemini CLI in the project's root, and trust the folder if it asks"
    }

    fn problems(&self, site: &InstallSite, set_up: &[PathBuf]) -> Vec<SetupProblem> {
        if set_up.is_empty() {
            return Vec::new();
        }
        let settings = GeminiSettings { host: &Self, site };
        let mut problems = Vec::from_iter(settings.subfolder_problem(set_up));
        problems.extend(settings.switch_problem("/hooksConfig/enabled", false));
        problems.extend(settings.disabled_problem());
        if std::env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_none_or(|value| value != "true") {
            problems.extend(settings.trust_problem(variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), true));
        }
        problems
    }
}

/// The folder that holds `.gemini`.
fn base(site: &InstallSite, scope: InstallScope) -> Result<PathBuf> {
    match variable("GEMINI_CLI_HOME") {
        Some(home) if scope == InstallScope::User => Ok(home),
        _ => site.base(scope),
    }
}
