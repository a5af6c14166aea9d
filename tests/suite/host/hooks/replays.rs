//! One conversation's events, doubled, reordered, and with one of them dropped.

use proptest::prelude::*;

use super::*;

/// A background child that is resumed, a foreground one, and a background grandchild.
fn conversation() -> Vec<Value> {
    vec![
        start("a"),
        agent("a", None, None),
        start("b"),
        stop("b", "b is done"),
        agent("b", None, Some("b is done")),
        root_stop(&["a"]),
        agent("c", Some("a"), None),
        stop("a", "first"),
        notice("a", "completed", "first"),
        root_stop(&["c"]),
        stop("c", "c is done"),
        notice("c", "completed", "c is done"),
        start("a"),
        root_stop(&["a"]),
    ]
}

/// Replays the events at these places, and checks each stop that lists a child.
fn check(order: &[usize]) {
    let host = Host::new("claude");
    let events = conversation();
    for (sent, &at) in order.iter().enumerate() {
        let said = host.send("", &events[at]).to_string();
        assert!(!said.contains("nothing was recorded"), "{order:?}: {said}");
        assert!(!said.contains("doubt") || said.contains("still lists"), "{order:?}: {said}");
        let Some(listed) = events[at]["background_tasks"][0]["id"].as_str() else { continue };
        assert!(
            (said.contains("still open") || said.contains("still lists"))
                && !said.contains("children closed"),
            "{order:?}: {said}"
        );
        // Unless the parent has been told that the child ended, the file must hold the gate by itself.
        let is_its_notice = |&at: &usize| {
            events[at]["prompt"].as_str().is_some_and(|text| text.contains(&format!(">{listed}<")))
        };
        if !order[..sent].iter().any(is_its_notice) {
            host.1.run("check --thread s1").exits(1);
        }
    }
}

#[test]
fn with_any_one_event_dropped_a_stop_that_lists_a_child_never_says_that_all_are_closed() {
    let count = conversation().len();
    for dropped in 0..count {
        check(&(0..count).filter(|&at| at != dropped).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn nor_does_it_when_the_events_are_also_doubled_and_reordered(
        mut order in Just((0..conversation().len()).flat_map(|at| [at, at]).collect::<Vec<_>>()).prop_shuffle(),
        dropped in 0..conversation().len(),
    ) {
        order.retain(|&at| at != dropped);
        check(&order);
    }
}
