//! Adds up what children cost and how many failed, in groups.
//!
//! Each child that has started is in exactly one group, so every grouping has the same total.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::Datelike;
use clap::ValueEnum;
use serde::Serialize;

use super::child::ChildView;
use super::family::FamilyView;
use crate::family::receipt::Tokens;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// How many of the largest children are named.
const LARGEST: usize = 10;

/// The key of the children whose type, model or start is not known.
const UNKNOWN: &str = "unknown";

/// What children are grouped by. A day and a week are those of a child's start, in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupBy {
    #[default]
    Type,
    Model,
    Day,
    Week,
    Conversation,
}

impl GroupBy {
    fn key(self, family: &FamilyView, child: &ChildView) -> String {
        let day = child.row.spawned_at.map(|time| time.date());
        let key = match self {
            Self::Type => child.row.kind.clone().or_else(|| child.row.role.clone()),
            Self::Model => child.row.usage.model.clone(),
            Self::Day => day.map(|day| day.to_string()),
            Self::Week => day.map(|day| format!("{}-W{:02}", day.iso_week().year(), day.iso_week().week())),
            Self::Conversation => Some(family.label()),
        };
        key.unwrap_or_else(|| UNKNOWN.to_owned())
    }
}

/// The sums over some children.
#[derive(Debug, Clone, Default, Serialize)]
pub struct UsageGroup {
    pub key: String,
    /// The title of a conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub children: usize,
    /// How many failed, wholly or in part, whether or not that was dismissed.
    pub failed: usize,
    pub duration_ms: u64,
    pub tokens: Tokens,
    /// How many have no count of tokens by kind, and so add nothing to `tokens`.
    pub tokens_unknown: usize,
}

impl UsageGroup {
    fn of_child(child: &ChildView) -> Self {
        let duration = child.duration.unwrap_or_default();
        Self {
            children: 1,
            failed: usize::from(matches!(child.row.state, State::Failed | State::Partial)),
            duration_ms: u64::try_from(duration.as_millis()).unwrap_or(u64::MAX),
            tokens: child.tokens.unwrap_or_default(),
            tokens_unknown: usize::from(child.tokens.is_none()),
            ..Self::default()
        }
    }

    /// The sum of `groups`, under the name `key`.
    pub fn sum<'a>(key: String, groups: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self { key, ..Self::default() };
        for group in groups {
            sum.add(group);
        }
        sum
    }

    fn add(&mut self, other: &Self) {
        self.children += other.children;
        self.failed += other.failed;
        self.duration_ms = self.duration_ms.saturating_add(other.duration_ms);
        self.tokens = self.tokens.with(other.tokens, u64::saturating_add);
        self.tokens_unknown += other.tokens_unknown;
    }
}

/// One of the children that took the most tokens.
#[derive(Debug, Clone, Serialize)]
pub struct LargeChild {
    pub id: Id,
    /// Its thread, or else the path of its family.
    pub conversation: String,
    pub brief: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub model: Option<String>,
    pub duration_ms: u64,
    pub tokens: Tokens,
    /// For its mark and its short id.
    #[serde(skip)]
    pub view: ChildView,
}

impl LargeChild {
    fn of(family: &FamilyView, child: &ChildView) -> Self {
        let UsageGroup { duration_ms, tokens, .. } = UsageGroup::of_child(child);
        Self {
            id: child.row.id.clone(),
            conversation: family.label(),
            brief: child.row.brief.clone(),
            kind: child.row.kind.clone(),
            model: child.row.usage.model.clone(),
            duration_ms,
            tokens,
            view: child.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct UsageSummary {
    pub by: GroupBy,
    /// Days and weeks come newest first, and other groups largest first.
    pub groups: Vec<UsageGroup>,
    pub total: UsageGroup,
    pub largest: Vec<LargeChild>,
}

impl UsageSummary {
    /// The sums over `families`, whose views must hold all their children, with receipts.
    pub fn of(families: &[FamilyView], by: GroupBy) -> Self {
        let mut by_key: BTreeMap<String, UsageGroup> = BTreeMap::new();
        let mut counted: Vec<(u64, &FamilyView, &ChildView)> = Vec::new();
        for family in families {
            for child in family.children.iter().filter(|child| has_started(child)) {
                let group = by_key.entry(by.key(family, child)).or_insert_with_key(|key| UsageGroup {
                    key: key.clone(),
                    title: if by == GroupBy::Conversation { family.title.clone() } else { None },
                    ..UsageGroup::default()
                });
                group.add(&UsageGroup::of_child(child));
                let tokens = child.tokens.map_or(0, Tokens::total);
                if tokens > 0 {
                    counted.push((tokens, family, child));
                }
            }
        }

        let mut groups: Vec<UsageGroup> = by_key.into_values().collect();
        if matches!(by, GroupBy::Day | GroupBy::Week) {
            groups.reverse();
            groups.sort_by_key(|group| group.key == UNKNOWN);
        } else {
            groups.sort_by_key(|group| Reverse((group.tokens.total(), group.children)));
        }
        counted.sort_by_key(|(tokens, ..)| Reverse(*tokens));
        let largest = counted.iter().take(LARGEST).map(|(_, family, child)| LargeChild::of(family, child));
        Self { by, total: UsageGroup::sum("total".to_owned(), &groups), groups, largest: largest.collect() }
    }
}

/// Whether anyone has worked on `child`. A row that was cancelled while it was planned has no time of its start.
fn has_started(child: &ChildView) -> bool {
    match child.row.state {
        State::Allocated => false,
        State::Cancelled => child.row.spawned_at.is_some(),
        _ => true,
    }
}
