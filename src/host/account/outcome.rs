//! Decides how each turn of a child ended, from its own transcript and from the updates that its parent got.
//!
//! A result counts as delivered only if the parent's transcript shows it. A failure in the child's own transcript
//! outranks whatever its parent got, and each update belongs to one turn.

use crate::family::note::Usage;
use crate::family::op::observe::Activity;
use crate::family::op::observe::answer::substance;
use crate::host::report::{NO_ANSWER, interrupted_by_the_user};
use crate::host::transcript::TurnEnding;
use crate::host::transcript::work_log::{Turn, WorkLog};
use crate::markdown::read::timestamp::Timestamp;

/// One update that a parent got about a child.
///
/// [`Activity::Ended`] is an ending that the parent may not have read. [`Activity::Reported`] is a message from the child, which
/// delivers its answer if it has one, but does not show that it has ended.
#[derive(Debug, Clone)]
pub struct ChildUpdate {
    pub at: Option<Timestamp>,
    pub activity: Activity,
    pub usage: Usage,
}

impl ChildUpdate {
    pub fn new(at: Option<Timestamp>, activity: Activity) -> Self {
        Self { at, activity, usage: Usage::default() }
    }
}

/// How one turn of a child went.
#[derive(Debug)]
pub struct TurnOutcome {
    /// The host's id of the turn.
    pub id: Option<String>,
    pub began: Option<Timestamp>,
    /// The time of its last line, whether or not that was an ending.
    pub ended: Option<Timestamp>,
    /// `None` if it has no ending.
    pub activity: Option<Activity>,
    /// What the host told the parent of its cost.
    pub usage: Usage,
}

/// What the child's transcript and its parent's say of one turn.
struct Evidence<'a> {
    /// `None` if the child's own transcript does not have the turn.
    own: Option<&'a Turn>,
    began: Option<Timestamp>,
    updates: Vec<&'a ChildUpdate>,
}

/// The outcome of each turn of a child. `log` is its own transcript, and `updates` has its parent's updates in the order
/// of time.
///
/// A resume or a second result that the child's own transcript does not show adds a turn.
pub fn of_turns(
    log: Option<&WorkLog>,
    spawned_at: Option<Timestamp>,
    updates: &[ChildUpdate],
) -> Vec<TurnOutcome> {
    let own_turns = log.into_iter().flat_map(|log| &log.turns);
    let mut turns: Vec<Evidence<'_>> = own_turns
        .map(|turn| Evidence { own: Some(turn), began: turn.run.map(|run| run.from), updates: Vec::new() })
        .collect();
    if turns.is_empty() {
        let began = spawned_at.or(updates.first().and_then(|update| update.at));
        turns.push(Evidence { own: None, began, updates: Vec::new() });
    }
    let mut resumes = 0;
    for update in updates {
        let is_resume = matches!(update.activity, Activity::Started);
        resumes += usize::from(is_resume);
        let is_unseen_resume = is_resume && resumes >= turns.len();
        let shows_another_turn = |last: &Evidence<'_>| {
            (is_unseen_resume && last.is_over_by(update.at)) || last.has_other_result(update)
        };
        if turns.last().is_some_and(shows_another_turn) {
            turns.push(Evidence { own: None, began: update.at, updates: Vec::new() });
        }
        let place = turn_of(update, &turns);
        turns[place].updates.push(update);
    }
    let last_words = log.and_then(|log| log.details.last_words.as_deref());
    let mut outcomes: Vec<TurnOutcome> = Vec::new();
    for turn in &turns {
        let mut outcome = turn.outcome(last_words);
        // A turn that has no ending goes on in the next, as when a parent interrupts a child only to tell it more.
        if let Some(unended) = outcomes.pop_if(|earlier| earlier.activity.is_none()) {
            outcome.began = unended.began;
        }
        outcomes.push(outcome);
    }
    outcomes
}

/// The place of the turn that `update` is about. That is the one under way at its time, unless it brings an earlier one's answer.
fn turn_of(update: &ChildUpdate, turns: &[Evidence<'_>]) -> usize {
    let current = turns.iter().rposition(|turn| update.at.is_none() || turn.began <= update.at).unwrap_or(0);
    let (Activity::Delivered(Some(text)) | Activity::Ended(Some(text))) = &update.activity else {
        return current;
    };
    if current == 0 {
        return current;
    }
    let brought = substance(Some(text));
    turns[..=current]
        .iter()
        .rposition(|turn| brought.is_some() && substance(turn.answer()) == brought)
        .unwrap_or(current)
}

impl Evidence<'_> {
    fn last_own_line(&self) -> Option<Timestamp> {
        self.own?.run.map(|run| run.to)
    }

    /// Whether the turn had written its last line by the time `at`.
    fn is_over_by(&self, at: Option<Timestamp>) -> bool {
        at.is_none() || at >= self.last_own_line()
    }

    /// Whether `update` delivers a second result for a turn that is known only by what the parent was told, and so shows another.
    fn has_other_result(&self, update: &ChildUpdate) -> bool {
        let delivered = |update: &ChildUpdate| match &update.activity {
            Activity::Delivered(text) => substance(text.as_deref()),
            _ => None,
        };
        let is_other = |earlier: String| delivered(update).is_some_and(|now| now != earlier);
        self.own.is_none()
            && self.updates.iter().rev().find_map(|update| delivered(update)).is_some_and(is_other)
    }

    /// The child's own answer, or else the one that its parent was given.
    fn answer(&self) -> Option<&str> {
        let given = || {
            self.updates.iter().rev().find_map(|update| match &update.activity {
                Activity::Delivered(Some(text)) | Activity::Ended(Some(text)) | Activity::Reported(text) => {
                    Some(text.as_str()).filter(|text| !text.trim().is_empty())
                }
                _ => None,
            })
        };
        self.own.and_then(|turn| turn.answer.as_deref()).or_else(given)
    }

    /// The turn's outcome. `last_words` are the last that the child said in any turn.
    fn outcome(&self, last_words: Option<&str>) -> TurnOutcome {
        let last_update = self.updates.iter().filter_map(|update| update.at).max();
        TurnOutcome {
            id: self.own.and_then(|turn| turn.id.clone()),
            began: self.began,
            ended: self.last_own_line().or(last_update).or(self.began),
            activity: self.ending(last_words),
            usage: self.updates.iter().fold(Usage::default(), |usage, update| update.usage.over(&usage)),
        }
    }

    /// How the turn ended, or `None` if it has not.
    ///
    /// A failure or a stop in the child's own transcript decides first, then a failure that the parent got, and then
    /// the child's answer. `last_words` go into the result of a turn that has no answer.
    fn ending(&self, last_words: Option<&str>) -> Option<Activity> {
        let all_news = || self.updates.iter().map(|update| &update.activity);
        let stop = all_news().find(|activity| matches!(activity, Activity::Cancelled(_))).cloned();
        // What the parent heard before the child's last line was about earlier work.
        let heard_since =
            self.updates.iter().filter(|update| self.is_over_by(update.at)).map(|update| &update.activity);
        let is_ending = |activity: &&Activity| {
            matches!(
                activity,
                Activity::Delivered(_)
                    | Activity::Ended(_)
                    | Activity::Failed(_)
                    | Activity::Partial(_)
                    | Activity::Waiting(_)
            )
        };
        let last_heard = heard_since.clone().rfind(is_ending);
        let is_delivered = heard_since.clone().any(|activity| matches!(activity, Activity::Delivered(_)))
            || all_news().any(|activity| matches!(activity, Activity::Reported(_)));
        let answered = || {
            let answer = self.answer().map(str::to_owned);
            Some(if is_delivered { Activity::Delivered(answer) } else { Activity::Ended(answer) })
        };
        let unanswered = || {
            let last_words = substance(last_words).map(|words| format!("{NO_ANSWER}, after: {words}"));
            Some(Activity::Partial(last_words.unwrap_or_else(|| NO_ANSWER.to_owned())))
        };
        match (self.own.and_then(|turn| turn.ending.as_ref()), last_heard) {
            (Some(TurnEnding::Failed(why)), _) => Some(Activity::Failed(why.clone())),
            (Some(TurnEnding::Stopped), _) => Some(stop.unwrap_or_else(interrupted_by_the_user)),
            (Some(TurnEnding::Aborted), _) => stop,
            (_, Some(Activity::Waiting(_))) => stop,
            (_, Some(bad @ (Activity::Partial(_) | Activity::Failed(_)))) => Some(bad.clone()),
            (Some(TurnEnding::Unanswered), _) => unanswered(),
            (Some(TurnEnding::Answered(_)), _) if self.answer().is_none() => unanswered(),
            (Some(TurnEnding::Answered(_)), _) => answered(),
            (None, None) => stop,
            (None, Some(_)) if self.has_stopped_in_mid_work() => stop.or_else(unanswered),
            (None, Some(_)) => answered(),
        }
    }

    /// Whether its transcript ends on a tool call, as at a limit of turns. Its parent may still be told that it completed.
    /// A teammate's last act can be to send its report, so that does not count.
    fn has_stopped_in_mid_work(&self) -> bool {
        let has_sent_report = self
            .updates
            .iter()
            .any(|update| matches!(&update.activity, Activity::Reported(text) if !text.is_empty()));
        !has_sent_report && self.own.is_some_and(|turn| turn.has_called_a_tool && turn.answer.is_none())
    }
}
