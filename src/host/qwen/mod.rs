//! The adapter for Qwen Code: its hooks and its settings.
//!
//! It is a fork of Gemini CLI and has that host's settings, while its hooks have the form of Claude Code's. Both parts
//! reuse their code.

mod events;
mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use super::adapter::Adapter;
use super::gemini::settings::GeminiSettings;
use super::hook_event::{HookEvent, HookReply};
use super::json_file::Syntax;
use super::payload::HookInput;
use super::protocol;
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem, command};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::store::env::variable;

pub struct Qwen;

const TIMEOUT_SECONDS: u32 = 10;

impl Adapter for Qwen {
    fn name(&self) -> &'static str {
        events::HOST
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["0.24.4"]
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

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let hooks = site.folder(scope, ".qwen", "QWEN_HOME")?.join("settings.json");
        Ok(SettingsPaths {
            hooks,
            is_personal: false,
            skills: site.base(scope)?.join(".agents").join("skills"),
        })
    }

    fn hooks(&self, block: bool) -> Result<Hooks> {
        let spawn = Some("^agent$");
        let mut events = vec![
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("SubagentStart", None),
            ("SubagentStop", None),
            ("PostToolUse", Some("^(agent|task_stop)$")),
            ("PostToolUseFailure", spawn),
            ("Stop", None),
            ("SessionEnd", None),
        ];
        if block {
            events.push(("PreToolUse", spawn));
        }
        let entries = events.into_iter().map(|(event, matcher)| {
            let command =
                command(self.name(), None, block && matches!(event, "Stop" | "PreToolUse" | "PostToolUse"));
            (event.to_owned(), protocol::entry(matcher, &command, TIMEOUT_SECONDS))
        });
        Ok(Hooks::Entries { required: Vec::new(), entries: entries.collect() })
    }

    fn syntax(&self) -> Syntax {
        Syntax::WithComments
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        McpRegistration::usual(
            site.top.join(".qwen").join("settings.json"),
            "run `qwen mcp approve famfile`, and allow its tools when Qwen Code asks; `qwen -p` calls them only if the server has `\"trust\": true`",
        )
    }

    fn next_step(&self) -> &'static str {
        "start a new Qwen Code session in the project's root, which loads the hooks"
    }

    fn problems(&self, site: &InstallSite, set_up: &[PathBuf]) -> Vec<SetupProblem> {
        if set_up.is_empty() {
            return Vec::new();
        }
        let settings = GeminiSettings { host: &Self, site };
        let problems = [
            settings.subfolder_problem(set_up),
            settings.switch_problem("/disableAllHooks", true),
            settings.trust_problem(variable("QWEN_CODE_TRUSTED_FOLDERS_PATH"), false),
        ];
        problems.into_iter().flatten().collect()
    }
}
