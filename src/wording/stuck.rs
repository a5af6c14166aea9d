//! Why planned rows are stuck, and the steps that would free them.

use super::next::step_call;
use crate::base::advice::{Advice, Call};
use crate::base::text::some_of;
use crate::family::Child;
use crate::family::claims::Clash;
use crate::family::op::next::Blocker;
use crate::family::op::stuck::StuckCause;
use crate::family::op::transition::{RELEASE, RETRY};

pub fn advice(cause: &StuckCause<'_>) -> Advice {
    match cause {
        StuckCause::Cycle { first, rows } => {
            let cause = match rows.as_slice() {
                [only] => format!("{only} waits for itself"),
                _ => format!("{} wait for each other", some_of(rows)),
            };
            Advice::words(format!("{cause}, so leave an input out with ")).call(Call::on(
                "update",
                first,
                "--set after=IDS",
            ))
        }
        StuckCause::Blocker(blocker) => way_round(blocker).and(", or else `cancel` what is stuck"),
    }
}

/// What would remove `blocker`, which no waiting will.
fn way_round(blocker: &Blocker<'_>) -> Advice {
    let retry = |child: Child<'_>, words: String| Advice::words(words).call(step_call(&RETRY, child));
    match blocker {
        Blocker::Input(id, None) => Advice::words(format!("the input {id} has no row, so plan it")),
        Blocker::Input(id, Some(input)) if input.is_dismissed() => {
            let words = format!("the input {id} is dismissed, so name another with ");
            Advice::words(words).call(Call::new("update", "ID --set after=IDS"))
        }
        Blocker::Input(id, Some(input)) => retry(*input, format!("the input {id} is {}, so ", input.state())),
        Blocker::Claim(Clash { holder, path }) => {
            let words = format!("{} is {} and holds {path}, so ", holder.id(), holder.state());
            retry(*holder, words).and(" or ").call(step_call(&RELEASE, *holder))
        }
    }
}
