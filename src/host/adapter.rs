//! The trait that each host implements: how to read its hook events, how to answer them, and where its settings are.
//!
//! An adapter only translates. It may read its host's own files, but never a family, and it writes nothing.

use std::path::PathBuf;

use serde_json::Value;

use super::account::Account;
use super::hook_event::{HookEvent, HookReply, OpenChild};
use super::json_file::Syntax;
use super::payload::HookInput;
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, SetupProblem};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::family::op::observe::Fact;

/// One of the adapters in [`HOSTS`](super::HOSTS).
pub type Host = &'static dyn Adapter;

/// All that famfile needs to know of one host.
pub trait Adapter: Sync {
    /// Its name on the command line, which is also that of its program.
    fn name(&self) -> &'static str;

    /// Its name in a sentence.
    fn title(&self) -> &'static str;

    /// The versions of the host with which famfile's hooks have been run. `docs/hosts.md` lists the same.
    fn tested_versions(&self) -> &'static [&'static str];

    /// Translates the event in `call`. `None` means that famfile has no use for it, and an error that it cannot be
    /// read.
    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>>;

    /// Whether the transcripts should be asked about `child` at this event. It is called where [`HookEvent::looks_up`] is set.
    fn asks_account(&self, _call: &HookInput, _child: &OpenChild) -> bool {
        true
    }

    /// What else the event or the host's files say of the children that are `open`, beyond what the `account` has.
    fn look_up(&self, _call: &HookInput, _open: &[OpenChild], _account: &Account) -> Vec<Fact> {
        Vec::new()
    }

    /// How its transcripts are read, if they can be.
    fn transcripts(&self) -> Option<&dyn Transcripts> {
        None
    }

    /// The JSON that the hook prints, with `words` where this host looks for them. `event` is empty if the payload
    /// named none.
    fn reply(&self, event: &str, words: &HookReply) -> Option<Value>;

    /// Whether `call` came from this host. Some hosts also run the hooks in another's settings, and that other hook
    /// must then ignore the payload.
    fn has_sent(&self, _call: &HookInput) -> bool {
        false
    }

    /// Whether each child is a session of its own, whose events carry its own session id and not the root
    /// conversation's.
    fn has_child_sessions(&self) -> bool {
        false
    }

    /// Where the hooks and the skill are installed for `scope`. It fails if the host has no settings of that scope.
    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths>;

    /// What it allows in its JSON settings.
    fn syntax(&self) -> Syntax {
        Syntax::WithTrailingCommas
    }

    /// The hooks to install. With `block`, they also hold back a stop and refuse an early spawn. It fails if the host
    /// cannot do that.
    fn hooks(&self, block: bool) -> Result<Hooks>;

    /// How the MCP server is registered in the project.
    fn mcp(&self, site: &InstallSite) -> McpRegistration;

    /// What the user must do before the hooks run, such as trusting them.
    fn next_step(&self) -> &'static str;

    /// Why the host would not run the hooks that are in the files `set_up`, which may be none.
    fn problems(&self, _site: &InstallSite, _set_up: &[PathBuf]) -> Vec<SetupProblem> {
        Vec::new()
    }

    /// Whether something other than `install`, such as a plugin, provides the hooks.
    fn has_hooks_elsewhere(&self, _site: &InstallSite) -> bool {
        false
    }

    /// Whether the user seems to have this host.
    fn is_present(&self, site: &InstallSite) -> bool {
        let folder = format!(".{}", self.name());
        which::which(self.name()).is_ok()
            || site.home.iter().chain([&site.top]).any(|base| base.join(&folder).is_dir())
    }
}
