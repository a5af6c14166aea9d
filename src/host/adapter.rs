//! What famfile needs to know of a host.

use std::path::PathBuf;

use serde_json::Value;

use super::account::Account;
use super::json_file::Syntax;
use super::notice::{Notice, OpenChild, Words};
use super::payload::Call;
use super::setup::{Fault, Hooks, Mcp, Places, Reach, Site};
use super::transcript::Transcripts;
use crate::base::error::Result;
use crate::family::op::observe::Fact;

pub type Host = &'static dyn Adapter;

/// An adapter translates. It may read its host's own files, but never a family, and it writes nothing.
pub trait Adapter: Sync {
    /// Its name on the command line, which is also that of its program.
    fn name(&self) -> &'static str;

    /// Its name in a sentence.
    fn title(&self) -> &'static str;

    /// The versions of the host with which famfile's hooks have been run. `docs/hosts.md` lists the same.
    fn tested_versions(&self) -> &'static [&'static str];

    /// What an event says. `None` is an event that is of no concern, and an error one that cannot be read.
    fn read(&self, call: &Call) -> Result<Option<Notice>>;

    /// Whether the transcripts should be asked about `child` at this event. It is called where [`Notice::looks_up`] is set.
    fn asks_account(&self, _call: &Call, _child: &OpenChild) -> bool {
        true
    }

    /// What else the event or the host's files say of the children that are `open`, beyond what the `account` has.
    fn look_up(&self, _call: &Call, _open: &[OpenChild], _account: &Account) -> Vec<Fact> {
        Vec::new()
    }

    /// How its transcripts are read, if they can be.
    fn transcripts(&self) -> Option<&dyn Transcripts> {
        None
    }

    /// What the hook prints. `event` is empty if it could not be told.
    fn reply(&self, event: &str, words: &Words) -> Option<Value>;

    /// Whether this host sent a payload that reached another host's hook, which then leaves it alone.
    fn has_sent(&self, _call: &Call) -> bool {
        false
    }

    /// Whether its children are sessions, whose events name themselves and not the conversation at the top.
    fn has_child_sessions(&self) -> bool {
        false
    }

    /// Where the hooks and the skill go. An error refuses a reach that the host does not have.
    fn places(&self, site: &Site, reach: Reach) -> Result<Places>;

    /// What it allows in its JSON settings.
    fn syntax(&self) -> Syntax {
        Syntax::WithTrailingCommas
    }

    /// With `block`, they also hold back a stop and refuse an early spawn. An error refuses that.
    fn hooks(&self, block: bool) -> Result<Hooks>;

    /// How the MCP server is registered in the project.
    fn mcp(&self, site: &Site) -> Mcp;

    /// What the user must do before the hooks run, such as trusting them.
    fn next_step(&self) -> &'static str;

    /// Why the host would not run the hooks that are in the files `set_up`, which may be none.
    fn faults(&self, _site: &Site, _set_up: &[PathBuf]) -> Vec<Fault> {
        Vec::new()
    }

    /// Whether something other than `install`, such as a plugin, provides the hooks.
    fn has_hooks_elsewhere(&self, _site: &Site) -> bool {
        false
    }

    /// Whether the user seems to have this host.
    fn is_present(&self, site: &Site) -> bool {
        let folder = format!(".{}", self.name());
        which::which(self.name()).is_ok()
            || site.home.iter().chain([&site.top]).any(|base| base.join(&folder).is_dir())
    }
}
