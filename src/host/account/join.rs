//! Pairs each child with the call that started it, and with the updates that its parent got about it.
//!
//! Ids are trusted first, then prompts, and names last. A call is given to one child at most, and a call that finds no
//! child is returned to the caller, never dropped.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use super::outcome::ChildUpdate;
use crate::base::names::fingerprint;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector};
use crate::host::transcript::length;
use crate::host::transcript::lines::{self, Extent};
use crate::host::transcript::search::{ChildSource, Session};
use crate::host::transcript::spawn::{SpawnCall, call_alias};
use crate::host::transcript::work_log::WorkLog;
use crate::markdown::read::timestamp::Timestamp;

/// A child, with what its own transcript and its parent's say of it.
pub struct Joined {
    pub child_info: ChildInfo,
    pub other_ids: Vec<String>,
    pub log: Option<WorkLog>,
    pub bytes: u64,
    pub has_spawn: bool,
    pub spawned_at: Option<Timestamp>,
    pub prompt_start: Option<String>,
    pub updates: Vec<ChildUpdate>,
}

impl Joined {
    pub fn new(child_info: ChildInfo) -> Self {
        Self {
            child_info,
            other_ids: Vec::new(),
            log: None,
            bytes: 0,
            has_spawn: false,
            spawned_at: None,
            prompt_start: None,
            updates: Vec::new(),
        }
    }

    /// Takes in the call that started or resumed this child. What the child's own files say comes first.
    pub fn add_spawn(&mut self, spawn: SpawnCall) {
        let is_second_prompt = self.prompt_start.is_some() && spawn.prompt_start.is_some();
        if is_second_prompt && !self.is_named(&call_alias(&spawn.call)) {
            self.updates.push(ChildUpdate::new(spawn.at, Activity::Started));
        }
        self.child_info.fill_from(&spawn.child);
        self.has_spawn = true;
        if !spawn.call.is_empty() {
            self.child_info.add_alias(call_alias(&spawn.call));
        }
        if spawn.has_started && !self.is_named(&spawn.child.id) {
            self.other_ids.push(spawn.child.id);
        }
        self.spawned_at = self.spawned_at.or(spawn.at);
        self.prompt_start = self.prompt_start.take().or(spawn.prompt_start);
        self.updates.extend(spawn.error.map(|(at, activity)| ChildUpdate::new(at, activity)));
    }

    /// All of its ids and aliases.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.child_info.id].into_iter().chain(&self.other_ids).chain(&self.child_info.aliases)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    /// When it was spawned, or else the time of its first line.
    fn began(&self) -> Option<Timestamp> {
        let first_line = || Some(self.log.as_ref()?.turns.front()?.run?.from);
        self.spawned_at.or_else(first_line)
    }
}

/// Makes one source of all the files of each teammate. A name can be used again, so a file goes with the latest spawn
/// of its name that came before its first line.
pub fn merge_teammates(sources: Vec<ChildSource>, spawns: &[SpawnCall]) -> Vec<ChildSource> {
    let (mut files, mut merged): (Vec<ChildSource>, Vec<ChildSource>) =
        sources.into_iter().partition(|source| source.teammate.is_some());
    // A later file repeats the earlier ones, so it begins at the same time and is longer.
    files.sort_by_cached_key(|file| {
        (file.teammate.as_ref().and_then(|teammate| teammate.began), length(&file.files))
    });
    let mut places: HashMap<(String, Option<&str>), usize> = HashMap::new();
    for mut file in files {
        let Some(teammate) = file.teammate.take() else { continue };
        let named = || spawns.iter().filter(|spawn| spawn.child.aliases.contains(&teammate.alias));
        let spawn = named().rfind(|spawn| spawn.at <= teammate.began).or_else(|| named().next());
        let call = spawn.map(|spawn| spawn.call.as_str());
        match places.get(&(teammate.alias.clone(), call)) {
            Some(&place) => {
                merged[place].files.append(&mut file.files);
                merged[place].other_ids.push(file.child_info.id);
            }
            None => {
                places.insert((teammate.alias, call), merged.len());
                file.child_info.aliases.extend(call.map(call_alias));
                merged.push(file);
            }
        }
    }
    merged
}

/// Gives each of `children` its spawn, by the surest link that the two have. It returns the spawns that are left.
pub fn join(children: &mut [Joined], spawns: Vec<SpawnCall>) -> Vec<SpawnCall> {
    let mut places: HashMap<String, usize> = HashMap::new();
    for (place, child) in children.iter().enumerate() {
        places.extend(child.names().map(|name| (name.clone(), place)));
    }
    let mut left = Vec::new();
    for spawn in spawns {
        let by_id = || places.get(&spawn.child.id).copied();
        match by_id().or_else(|| places.get(&call_alias(&spawn.call)).copied()) {
            Some(place) => children[place].add_spawn(spawn),
            None => left.push(spawn),
        }
    }
    let mut unjoined: Vec<&mut Joined> = children.iter_mut().filter(|child| !child.has_spawn).collect();
    unjoined.sort_by_key(|child| child.began());
    for child in unjoined {
        if let Some(place) = likely_spawn(child, &left) {
            child.add_spawn(left.remove(place));
        }
    }
    left
}

/// The place among `spawns` of the call that started `child`, where no id links the two.
fn likely_spawn(child: &Joined, spawns: &[SpawnCall]) -> Option<usize> {
    let log = child.log.as_ref();
    let prompt = log.and_then(|log| log.details.prompt.as_deref()).unwrap_or_default();
    let digest = fingerprint(prompt.trim());
    let began = child.began();
    let find = |is_it: &dyn Fn(&SpawnCall) -> bool| {
        let is_in_time = |spawn: &SpawnCall| began.is_none() || spawn.at <= began;
        // A call that returned an error before the child's first line did not start it.
        let is_pending = |spawn: &SpawnCall| spawn.error.as_ref().is_none_or(|(at, _)| *at >= began);
        spawns.iter().position(|spawn| is_in_time(spawn) && is_pending(spawn) && is_it(spawn))
    };
    let is_same = |one: &Option<String>, other: &Option<String>| one.is_some() && one == other;
    find(&|spawn| spawn.has_prompt_digest(&digest))
        .or_else(|| find(&|spawn| spawn.is_quoted_in(prompt)))
        .or_else(|| {
            find(&|spawn| !spawn.has_started && is_same(&spawn.child.task_name, &child.child_info.task_name))
        })
        .or_else(|| find(&|spawn| !spawn.has_started && is_same(&spawn.child.brief, &child.child_info.brief)))
}

/// `spawns`, which have no transcripts, less those that `session` only copied when it was forked from another session.
pub fn without_copies(mut spawns: Vec<SpawnCall>, session: &Session) -> Vec<SpawnCall> {
    spawns.retain(|spawn| !session.children_with_files.contains(&spawn.child.id));
    let calls: Vec<&str> =
        spawns.iter().map(|spawn| spawn.call.as_str()).filter(|call| !call.is_empty()).collect();
    if calls.is_empty() {
        return spawns;
    }
    let mut copied = HashSet::new();
    for source in &session.sources {
        let _ = lines::for_each(source, Extent { words: &calls, ..Extent::WHOLE }, |line| {
            let has_call = |call: &&&str| line.contains(&format!("\"{call}\""));
            copied.extend(calls.iter().filter(has_call).map(|&call| call.to_owned()));
            true
        });
    }
    spawns.retain(|spawn| !copied.contains(&spawn.call));
    spawns
}

/// Adds each of `updates` to the `children` that it is about, in the order of time. An update names one child, all
/// below a child, or a parent's children that have an alias.
pub fn hand_out(updates: Vec<(Option<Timestamp>, ChildActivity)>, children: &mut [Joined]) {
    let mut named: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, child) in children.iter().enumerate() {
        child.names().for_each(|name| named.entry(name.clone()).or_default().push(place));
    }
    let parent_of = |child: &Joined| match &child.child_info.parent {
        Some(ChildSelector::Id(name) | ChildSelector::Alias(name)) => named.get(name)?.first().copied(),
        _ => None,
    };
    let parents: Vec<Option<usize>> = children.iter().map(parent_of).collect();
    let is_named =
        |place: usize, name: &String| named.get(name).is_some_and(|places| places.contains(&place));
    for (at, change) in updates {
        let mut activity = change.activity;
        let places: Vec<usize> = match &change.who {
            // Of several children that have had a name, the latest to have begun is meant.
            ChildSelector::Id(name) | ChildSelector::Alias(name) => {
                let places = named.get(name).into_iter().flatten().copied();
                let latest =
                    places.max_by_key(|&place| children[place].began().filter(|&began| Some(began) <= at));
                Vec::from_iter(latest)
            }
            ChildSelector::Below(top) => {
                let ancestors =
                    |place: usize| successors(parents[place], |&above| parents[above]).take(parents.len());
                (0..children.len())
                    .filter(|&place| ancestors(place).any(|above| is_named(above, top)))
                    .collect()
            }
            // This does not say that they have ended, only that the parent has whatever they answered.
            ChildSelector::Submitted { parent: Some(parent), alias: Some(alias) } => {
                activity = Activity::Reported(String::new());
                let places = named.get(alias).into_iter().flatten().copied();
                places.filter(|&place| parents[place].is_some_and(|above| is_named(above, parent))).collect()
            }
            _ => Vec::new(),
        };
        for place in places {
            children[place].updates.push(ChildUpdate {
                at,
                activity: activity.clone(),
                usage: change.usage.clone(),
            });
        }
    }
    for child in children {
        // What has no time comes last.
        child.updates.sort_by_key(|update| (update.at.is_none(), update.at));
    }
}
