//! The adapter for GitHub Copilot CLI: its hooks and its settings.
//!
//! Its hooks are a whole file of famfile's own. Its payloads do not name their events, so each command line has
//! `--event`.

mod events;
mod look_up;
mod payload;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::account::Account;
use super::adapter::Adapter;
use super::hook_event::{HookEvent, HookReply, OpenChild};
use super::json_file::read_settings;
use super::payload::HookInput;
use super::setup::{
    Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem, Shell, command,
};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::family::op::observe::Fact;
use crate::store::env::variable;

pub struct Copilot;

const TIMEOUT_SECONDS: u32 = 10;

impl Adapter for Copilot {
    fn name(&self) -> &'static str {
        events::HOST
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["1.0.102"]
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        if call.is_from_vs_code() { Ok(None) } else { events::read(call) }
    }

    fn look_up(&self, call: &HookInput, open: &[OpenChild], account: &Account) -> Vec<Fact> {
        look_up::look_up(call, open, account)
    }

    fn reply(&self, _: &str, words: &HookReply) -> Option<Value> {
        let mut reply = Map::new();
        if let Some(context) = &words.context {
            reply.insert("additionalContext".into(), json!(context));
        }
        if let Some(reason) = &words.block {
            reply.insert("decision".into(), json!("block"));
            reply.insert("reason".into(), json!(reason));
        }
        if let Some(reason) = &words.refusal {
            reply.insert("permissionDecision".into(), json!("deny"));
            reply.insert("permissionDecisionReason".into(), json!(reason));
        }
        if let Some(message) = &words.message {
            // Copilot shows the user only a line of progress, which cannot also carry a decision.
            if reply.is_empty() {
                reply.insert("type".into(), json!("progress"));
                reply.insert("message".into(), json!(message));
            }
            reply.insert("systemMessage".into(), json!(message));
        }
        (!reply.is_empty()).then_some(Value::Object(reply))
    }

    /// Copilot also runs the hooks in Claude Code's settings, with payloads much like Claude Code's own.
    ///
    /// Its variable alone proves nothing, since a host that is started from its shell inherits that. Such a host
    /// always names a transcript of its own.
    fn has_sent(&self, call: &HookInput) -> bool {
        let has = |key: &str| call.payload.get(key).is_some();
        match call.payload.get("transcript_path") {
            _ if call.is_from_vs_code() => false,
            Some(path) => path.as_str().and_then(payload::root_of_transcript).is_some(),
            None if has("session_id") => {
                variable("COPILOT_CLI").is_some() || ["parent_agent_id", "tool_result"].into_iter().any(has)
            }
            None => has("sessionId"),
        }
    }

    fn has_child_sessions(&self) -> bool {
        true
    }

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let folder = if scope == InstallScope::User { own_folder(site)? } else { site.top.join(".github") };
        let hooks = folder.join("hooks").join("famfile.json");
        Ok(SettingsPaths {
            hooks,
            is_personal: false,
            skills: site.base(scope)?.join(".agents").join("skills"),
        })
    }

    /// Copilot takes a missing program for a refusal of the tool, so no command may fail.
    fn hooks(&self, block: bool) -> Result<Hooks> {
        let mut events = vec![
            ("sessionStart", None),
            ("userPromptSubmitted", None),
            ("subagentStart", None),
            ("subagentStop", None),
            ("postToolUse", Some("task|read_agent|write_agent")),
            ("postToolUseFailure", Some("task")),
            ("errorOccurred", None),
            ("notification", Some("agent_completed|agent_idle")),
            ("preCompact", None),
            ("agentStop", None),
            ("sessionEnd", None),
        ];
        if block {
            events.push(("preToolUse", Some("task")));
        }
        let mut hooks = Map::new();
        for (event, matcher) in events {
            let command = command(
                self.name(),
                Some(event),
                block && matches!(event, "agentStop" | "preToolUse" | "postToolUse"),
            );
            let mut entry = json!({
                "type": "command",
                "bash": command.clone() + Shell::Posix.never_failing(),
                "powershell": command + Shell::PowerShell.never_failing(),
                "timeoutSec": TIMEOUT_SECONDS,
            });
            if let Some(matcher) = matcher {
                entry["matcher"] = json!(matcher);
            }
            hooks.insert(event.to_owned(), json!([entry]));
        }
        Ok(Hooks::File(format!("{:#}\n", json!({"version": 1, "hooks": hooks}))))
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        McpRegistration::usual(
            site.top.join(".mcp.json"),
            "allow the tools of `famfile` when Copilot CLI asks, or start it with `--allow-tool famfile`",
        )
    }

    fn next_step(&self) -> &'static str {
        "start Copilot CLI here, and let it remember the folder as trusted, without which it skips a project's hooks"
    }

    fn problems(&self, site: &InstallSite, set_up: &[PathBuf]) -> Vec<SetupProblem> {
        if set_up.is_empty() {
            return Vec::new();
        }
        let Ok(own) = own_folder(site) else { return Vec::new() };
        let mut problems = Vec::new();
        let project = site.top.join(".github").join("copilot");
        let files =
            [project.join("settings.local.json"), project.join("settings.json"), own.join("settings.json")];
        let switch =
            files.iter().find_map(|file| Some((file, read_settings(file)?["disableAllHooks"].as_bool()?)));
        if let Some((file, true)) = switch {
            let remedy = format!("take `disableAllHooks` out of {}", file.display());
            problems.push(SetupProblem::new("all hooks are turned off", remedy));
        }
        if !set_up.iter().any(|file| file.starts_with(&own)) && !is_trusted(&own, &site.start) {
            problems.push(SetupProblem::new(
                "Copilot CLI does not trust this folder, so it skips the project's hooks",
                "run `copilot` here and let it remember the folder, or run `famfile install copilot --user`",
            ));
        }
        problems
    }
}

/// Copilot's folder of the user's settings and sessions.
fn own_folder(site: &InstallSite) -> Result<PathBuf> {
    site.folder(InstallScope::User, ".copilot", "COPILOT_HOME")
}

/// Whether the settings in `own_folder` trust `folder`, or one above it.
fn is_trusted(own_folder: &Path, folder: &Path) -> bool {
    let config = read_settings(&own_folder.join("config.json")).unwrap_or_default();
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    trusted.any(|top| folder.ancestors().any(|above| same_file::is_same_file(top, above).unwrap_or(false)))
}
