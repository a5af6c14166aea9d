//! Finds rows that wait for each other through their inputs.
//!
//! No command makes such a cycle, but a hand edit or a merge can. A chain of inputs may be very long, so this takes
//! linear time and does not recurse.

use std::collections::HashMap;

use super::Child;
use crate::markdown::read::id::Id;

/// The cycles among `rows`. In each, a row waits for the next. No two share a row, and a row on a cycle that is left
/// out waits for one that is given.
pub fn among<'a>(rows: impl Iterator<Item = Child<'a>>) -> Vec<Vec<Child<'a>>> {
    let rows: Vec<(Child<'a>, Vec<Id>)> =
        rows.map(|row| (row, row.inputs())).filter(|(_, inputs)| !inputs.is_empty()).collect();
    let places: HashMap<&Id, usize> = rows.iter().enumerate().map(|(at, (row, _))| (row.id(), at)).collect();
    let inputs_of = |at: usize| rows[at].1.iter().filter_map(|input| places.get(input).copied());

    // Take away each row whose inputs have all been taken away. Those that are left are on a cycle or behind one.
    let mut inputs_left: Vec<usize> = (0..rows.len()).map(|at| inputs_of(at).count()).collect();
    let mut dependants = vec![Vec::new(); rows.len()];
    for at in 0..rows.len() {
        inputs_of(at).for_each(|input| dependants[input].push(at));
    }
    let mut free: Vec<usize> = (0..rows.len()).filter(|&at| inputs_left[at] == 0).collect();
    while let Some(at) = free.pop() {
        for &dependant in &dependants[at] {
            inputs_left[dependant] -= 1;
            if inputs_left[dependant] == 0 {
                free.push(dependant);
            }
        }
    }

    // Each row that is left has an input that is left, so a walk along those ends at a row that has been visited.
    let mut is_visited = vec![false; rows.len()];
    let mut cycles = Vec::new();
    for start in (0..rows.len()).filter(|&at| inputs_left[at] > 0) {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| !is_visited[at]) {
            is_visited[at] = true;
            path.push(at);
            next = inputs_of(at).find(|&input| inputs_left[input] > 0);
        }
        if let Some(first) = path.iter().position(|&at| Some(at) == next) {
            cycles.push(path[first..].iter().map(|&at| rows[at].0).collect());
        }
    }
    cycles
}
