//! famfile's entries among the hooks in a host's JSON settings.
//!
//! The user's own hooks stay, even in an entry that they share with famfile's, and so does what the user has added to
//! famfile's.

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::hook_line::{HookAdditions, HookLine};
use super::settings::{JsonSettings, input, list_under, object_under, refuse_doubles, remove_if_empty};
use crate::base::error::Result;

/// The keys under which hosts keep a hook's command line.
const LINE_KEYS: [&str; 3] = ["command", "bash", "powershell"];

/// One of famfile's hooks, as it stands in a file.
#[derive(Debug)]
pub struct OwnHook {
    pub event: String,
    /// The place of its entry in the event's list.
    pub group: usize,
    pub place_in_group: usize,
    pub matcher: Option<String>,
    /// The arguments that `install` wrote.
    pub arguments: Vec<String>,
    pub additions: HookAdditions,
}

impl OwnHook {
    /// Whether both run on the same event and tools, with the same arguments. A timeout or the path of the program may
    /// differ.
    pub fn does_the_work_of(&self, other: &Self) -> bool {
        (&self.event, &self.matcher, &self.arguments) == (&other.event, &other.matcher, &other.arguments)
    }
}

/// What the user has added to `hooks`. If they differ, it is what the first with any addition has.
pub fn additions(hooks: &[OwnHook]) -> HookAdditions {
    let mut additions = hooks.iter().map(|hook| &hook.additions);
    additions.find(|additions| **additions != HookAdditions::default()).cloned().unwrap_or_default()
}

/// `entry`, which is a hook or a group of them as an adapter wrote it, with `additions` in each command line.
fn with_additions(entry: &Value, additions: &HookAdditions) -> Value {
    let mut entry = entry.clone();
    for key in LINE_KEYS {
        if let Some(Value::String(line)) = entry.get_mut(key) {
            *line = additions.apply_to(line);
        }
    }
    if let Some(Value::Array(hooks)) = entry.get_mut("hooks") {
        for hook in hooks {
            *hook = with_additions(hook, additions);
        }
    }
    entry
}

/// Gives the hook in `entry` the timeout of that in `old`, if a user has made that one longer.
fn keep_longer_timeout(entry: &mut Value, old: &Value) {
    for place in ["/timeout", "/hooks/0/timeout"] {
        if let Some(timeout) = entry.pointer_mut(place)
            && let Some(old) = old.pointer(place)
            && old.as_f64() > timeout.as_f64()
        {
            timeout.clone_from(old);
        }
    }
}

/// famfile's hooks in one entry, which is a hook or a group of them.
fn own_in_entry(event: &str, group: usize, entry: &Value, host: &str) -> Vec<OwnHook> {
    let hooks = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
    let own = |(place_in_group, hook): (usize, &Value)| {
        let line = LINE_KEYS.iter().find_map(|key| hook[key].as_str())?;
        let HookLine { additions, arguments } = HookLine::parse(line, host)?;
        let matcher = entry["matcher"].as_str().map(str::to_owned);
        Some(OwnHook { event: event.to_owned(), group, place_in_group, matcher, arguments, additions })
    };
    hooks.iter().enumerate().filter_map(own).collect()
}

/// famfile's hooks among the entries that an adapter wants.
pub fn wanted(entries: &[(String, Value)], host: &str) -> Vec<OwnHook> {
    entries.iter().flat_map(|(event, entry)| own_in_entry(event, 0, entry, host)).collect()
}

/// famfile's hooks in the settings `text`.
pub fn own(text: &str, host: &str) -> Result<Vec<OwnHook>> {
    let settings = JsonSettings::parse(text)?.object.to_serde_value().unwrap_or(json!({}));
    let mut hooks = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (group, entry) in entries.as_array().into_iter().flatten().enumerate() {
            hooks.extend(own_in_entry(event, group, entry, host));
        }
    }
    Ok(hooks)
}

/// The settings in `text` with `entries` as famfile's only hooks for `host`.
///
/// A hook that is there keeps what the user has added to it, and a new one gets `additions`.
pub fn edited(
    text: &str,
    host: &str,
    required: &[(&str, Value)],
    entries: &[(String, Value)],
    additions: &HookAdditions,
) -> Result<String> {
    if entries.is_empty() && own(text, host)?.is_empty() {
        return Ok(text.to_owned());
    }
    let settings = JsonSettings::parse(text)?;
    refuse_doubles(&settings.object, "hooks")?;
    for (key, value) in required.iter().filter(|(key, _)| settings.object.get(key).is_none()) {
        settings.object.append(key, input(value));
    }
    let hooks = object_under(&settings.object, "hooks")?;
    let mut missing: Vec<&(String, Value)> = entries.iter().collect();
    for event in hooks.properties().iter().filter_map(|property| property.decoded_name()) {
        update_event(&hooks, &event, host, &mut missing);
    }
    for (event, entry) in missing {
        list_under(&hooks, event)?.append(input(&with_additions(entry, additions)));
    }
    remove_if_empty(&settings.object, "hooks");
    Ok(settings.into_text())
}

/// Brings famfile's hooks for one event up to date in their places, and takes those that it finds out of `missing`.
fn update_event(hooks: &CstObject, event: &str, host: &str, missing: &mut Vec<&(String, Value)>) {
    let Some(list) = hooks.array_value(event) else { return };
    let mut had_own = false;
    for entry in list.elements() {
        let value = entry.to_serde_value().unwrap_or_default();
        let own = own_in_entry(event, 0, &value, host);
        if own.is_empty() {
            continue;
        }
        let Some(object) = entry.as_object() else { continue };
        had_own = true;
        let group: Vec<CstNode> =
            object.array_value("hooks").map(|group| group.elements()).unwrap_or_default();
        if own.len() < group.len() {
            // The user's own hooks share this entry.
            for hook in own {
                group[hook.place_in_group].clone().remove();
            }
            continue;
        }
        let updated = |wanted: &Value| {
            let mut updated = with_additions(wanted, &additions(&own));
            keep_longer_timeout(&mut updated, &value);
            updated
        };
        let same = missing.iter().position(|(name, wanted)| name == event && updated(wanted) == value);
        let place = same.or_else(|| missing.iter().position(|(name, _)| name == event));
        match place.map(|at| updated(&missing.remove(at).1)) {
            Some(updated) if updated == value => {}
            // The editor indents an inserted entry rightly, and a replaced one wrongly.
            Some(updated) => {
                list.insert(entry.element_index().unwrap_or_default(), input(&updated));
                entry.remove();
            }
            None => entry.remove(),
        }
    }
    if had_own && !missing.iter().any(|(name, _)| name == event) {
        remove_if_empty(hooks, event);
    }
}
