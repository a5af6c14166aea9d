//! The words and marks that people write for a status, in one table.
//!
//! Each entry has exactly one meaning. To have another spelling recognised, add it here: no other code lists status
//! words.

use std::collections::HashMap;
use std::sync::LazyLock;

use self::Meaning::{Connective, Detailed, Hedge, Negation, Synonym, Weak};
use super::status::State::{
    self, Accepted, Allocated, Cancelled, Failed, Indeterminate, Partial, Running, Submitted,
};

/// What a word or a mark means in a status cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Just another name for the state, such as `done`.
    Synonym(State),
    /// A word that gives the state and says more, such as `blocked`. It is kept as a remark when the cell is
    /// rewritten.
    Detailed(State),
    /// A common word, such as `draft`, that gives the state only at the start of a status cell.
    Weak(State),
    /// A word that negates the next one, such as `not`.
    Negation,
    /// A word that makes a closed status uncertain, such as `almost`.
    Hedge,
    /// A word that joins a remark to a status, such as the `by` of `done by hand`.
    Connective,
}

impl Meaning {
    pub fn state(self) -> Option<State> {
        match self {
            Synonym(state) | Detailed(state) | Weak(state) => Some(state),
            Negation | Hedge | Connective => None,
        }
    }
}

/// Entries stand between spaces, in lower case. The words of a phrase are run together, since `_`, `-` and spaces do not count.
const VOCABULARY: &[(Meaning, &str)] = &[
    (Synonym(Running), "open running pending active inprogress 运行中 进行中 启动中"),
    (Synonym(Running), "[] [~] [/] ⏳ ⌛ 🔄 🔁 🔃 🚧 🏃 ▶ ⏸ 🕐 🔜 ☐ ⬜ ◻ □ 🔲 hourglass"),
    (
        Detailed(Running),
        "wip ongoing underway inflight doing working executing processing dispatched dispatching starting launching spawning \
         blocked waiting awaiting paused onhold suspended stalled stuck deferred postponed idle standby needs \
         incomplete unfinished undone outstanding reopened retry retrying rerunning restarted resumed relaunched respawned redispatched requeued notyet \
         执行中 处理中 开发中 等待中 等待 阻塞 暂停 未完成 已派发 重试中 在跑",
    ),
    (
        Weak(Running),
        "started spawned launched assigned claimed delegated testing investigating implementing building draft hold busy \
         inprog progress rework 🟡 🟠 🔵",
    ),
    (Synonym(Allocated), "allocated"),
    (
        Detailed(Allocated),
        "todo ready queued planned scheduled backlog notstarted notyetstarted unstarted unassigned unclaimed tbd upcoming \
         待办 待做 待开始 未开始 待处理 待执行 待实施 待认领 待创建 待开发 计划中 排队中",
    ),
    (Weak(Allocated), "new next later future proposed planning ⚪ ○"),
    (Synonym(Submitted), "submitted"),
    (
        Detailed(Submitted),
        "inreview underreview needsreview readyforreview awaitingreview pendingreview 待审核 待验证 待验收 审核中",
    ),
    (Weak(Submitted), "review reviewing verifying delivered"),
    (Synonym(Indeterminate), "indeterminate"),
    (Weak(Indeterminate), "lost"),
    (Synonym(Accepted), "closed done complete completed success accepted 成功 完成 已完成"),
    (Synonym(Accepted), "[x] ✅ ✓ ✔ ☑ whitecheckmark heavycheckmark"),
    (
        Detailed(Accepted),
        "finished succeeded successful pass passed resolved fixed merged shipped landed implemented verified \
         通过 已通过 已合并 已修复 已解决 已关闭 已实现",
    ),
    (Synonym(Failed), "closedfailed failed 失败"),
    (Synonym(Failed), "❌ ✗ ✘ ✖"),
    (Detailed(Failed), "fail failure error errored crashed timeout timedout 超时"),
    (Synonym(Partial), "partial 部分完成"),
    (Synonym(Cancelled), "cancelled canceled 已取消"),
    (
        Detailed(Cancelled),
        "skip skipped aborted abandoned dropped killed terminated withdrawn superseded obsolete wontfix wontdo notneeded \
         取消 跳过 已跳过 已放弃",
    ),
    (Negation, "not no false never isnt wasnt hasnt arent cannot cant 未 没 没有 不 尚未"),
    (
        Hedge,
        "still currently almost nearly mostly partly partially half quite really fully yet maybe probably possibly perhaps \
         unsure unconfirmed unverified supposedly but except if when once unless until soon tomorrow eta will should tobe need \
         remaining remains left coming completeby completein bynoon bytonight byeod byendof bynext \
         bymonday bytuesday bywednesday bythursday byfriday bysaturday bysunday ❓ ❔ 基本 部分 仍 还在 但 待",
    ),
    (Connective, "by in into at on with as via for since after successfully"),
];

/// No entry has more words, or more Chinese characters, than this.
pub const LONGEST_PHRASE: usize = 4;

/// The meaning of `entry`, which must be in lower case and without spaces.
pub fn meaning(entry: &str) -> Option<Meaning> {
    static MEANINGS: LazyLock<HashMap<&str, Meaning>> =
        LazyLock::new(|| HashMap::from_iter(entries().collect::<Vec<_>>()));
    MEANINGS.get(entry).copied()
}

fn entries() -> impl Iterator<Item = (&'static str, Meaning)> {
    VOCABULARY
        .iter()
        .flat_map(|&(meaning, entries)| entries.split_ascii_whitespace().map(move |entry| (entry, meaning)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_entry_has_two_meanings() {
        for (entry, listed) in entries() {
            assert_eq!(meaning(entry), Some(listed), "{entry}");
        }
    }
}
