//! The words and marks that people write for a status: one table of data.

use std::collections::HashMap;
use std::sync::LazyLock;

use self::Sense::{Denies, Hedges, Hints, Links, Names, Tells};
use super::status::State::{
    self, Accepted, Allocated, Cancelled, Failed, Indeterminate, Partial, Running, Submitted,
};

/// What a word or a mark means in a status cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    /// It is another name for the state, and says no more.
    Names(State),
    /// It gives the state and says more, so it is kept as a remark when the cell is rewritten.
    Tells(State),
    /// It gives the state where it leads a status cell, and is too common to mean it anywhere else.
    Hints(State),
    /// It turns the next word round.
    Denies,
    /// It takes the certainty from a closed status.
    Hedges,
    /// It joins a remark to a status, as in `done by hand`.
    Links,
}

impl Sense {
    pub fn state(self) -> Option<State> {
        match self {
            Names(state) | Tells(state) | Hints(state) => Some(state),
            Denies | Hedges | Links => None,
        }
    }
}

/// Entries stand between spaces, in lower case. The words of a phrase are run together, since `_`, `-` and spaces do not count.
const VOCABULARY: &[(Sense, &str)] = &[
    (Names(Running), "open running pending active inprogress 运行中 进行中 启动中"),
    (Names(Running), "[] [~] [/] ⏳ ⌛ 🔄 🔁 🔃 🚧 🏃 ▶ ⏸ 🕐 🔜 ☐ ⬜ ◻ □ 🔲 hourglass"),
    (
        Tells(Running),
        "wip ongoing underway inflight doing working executing processing dispatched dispatching starting launching spawning \
         blocked waiting awaiting paused onhold suspended stalled stuck deferred postponed idle standby needs \
         incomplete unfinished undone outstanding reopened retry retrying rerunning restarted resumed relaunched respawned redispatched requeued notyet \
         执行中 处理中 开发中 等待中 等待 阻塞 暂停 未完成 已派发 重试中 在跑",
    ),
    (
        Hints(Running),
        "started spawned launched assigned claimed delegated testing investigating implementing building draft hold busy \
         inprog progress rework 🟡 🟠 🔵",
    ),
    (Names(Allocated), "allocated"),
    (
        Tells(Allocated),
        "todo ready queued planned scheduled backlog notstarted notyetstarted unstarted unassigned unclaimed tbd upcoming \
         待办 待做 待开始 未开始 待处理 待执行 待实施 待认领 待创建 待开发 计划中 排队中",
    ),
    (Hints(Allocated), "new next later future proposed planning ⚪ ○"),
    (Names(Submitted), "submitted"),
    (
        Tells(Submitted),
        "inreview underreview needsreview readyforreview awaitingreview pendingreview 待审核 待验证 待验收 审核中",
    ),
    (Hints(Submitted), "review reviewing verifying delivered"),
    (Names(Indeterminate), "indeterminate"),
    (Hints(Indeterminate), "lost"),
    (Names(Accepted), "closed done complete completed success accepted 成功 完成 已完成"),
    (Names(Accepted), "[x] ✅ ✓ ✔ ☑ whitecheckmark heavycheckmark"),
    (
        Tells(Accepted),
        "finished succeeded successful pass passed resolved fixed merged shipped landed implemented verified \
         通过 已通过 已合并 已修复 已解决 已关闭 已实现",
    ),
    (Names(Failed), "closedfailed failed 失败"),
    (Names(Failed), "❌ ✗ ✘ ✖"),
    (Tells(Failed), "fail failure error errored crashed timeout timedout 超时"),
    (Names(Partial), "partial 部分完成"),
    (Names(Cancelled), "cancelled canceled 已取消"),
    (
        Tells(Cancelled),
        "skip skipped aborted abandoned dropped killed terminated withdrawn superseded obsolete wontfix wontdo notneeded \
         取消 跳过 已跳过 已放弃",
    ),
    (Denies, "not no false never isnt wasnt hasnt arent cannot cant 未 没 没有 不 尚未"),
    (
        Hedges,
        "still currently almost nearly mostly partly partially half quite really fully yet maybe probably possibly perhaps \
         unsure unconfirmed unverified supposedly but except if when once unless until soon tomorrow eta will should tobe need \
         remaining remains left coming completeby completein bynoon bytonight byeod byendof bynext \
         bymonday bytuesday bywednesday bythursday byfriday bysaturday bysunday ❓ ❔ 基本 部分 仍 还在 但 待",
    ),
    (Links, "by in into at on with as via for since after successfully"),
];

/// No entry has more words, or more Chinese characters, than this.
pub const LONGEST_PHRASE: usize = 4;

/// The sense of an entry, given as the table spells it.
pub fn sense(entry: &str) -> Option<Sense> {
    static SENSES: LazyLock<HashMap<&str, Sense>> = LazyLock::new(|| {
        let mut senses = HashMap::with_capacity(entries().count());
        senses.extend(entries());
        senses
    });
    SENSES.get(entry).copied()
}

fn entries() -> impl Iterator<Item = (&'static str, Sense)> {
    VOCABULARY
        .iter()
        .flat_map(|&(sense, entries)| entries.split_ascii_whitespace().map(move |entry| (entry, sense)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_entry_has_two_senses() {
        for (entry, listed) in entries() {
            assert_eq!(sense(entry), Some(listed), "{entry}");
        }
    }
}
