//! The stuck rows in words, for `wait` and `start --ready`.

use super::Output;
use crate::base::text::{count, some_of};
use crate::view::gate::SHOWN_WARNINGS;
use crate::view::stuck::Stuck;

/// A line for each of the first things that hold planned rows up for good.
pub fn add_stuck(output: &mut Output, Stuck(blockages): &Stuck) {
    let (shown, others) = blockages.split_at(blockages.len().min(SHOWN_WARNINGS));
    for blockage in shown {
        output.line(format!("stuck: {}; {}", some_of(&blockage.rows), blockage.advice));
    }
    if !others.is_empty() {
        output.line(format!(
            "stuck: {}",
            count(others.iter().map(|blockage| blockage.rows.len()).sum(), "more row")
        ));
    }
}
