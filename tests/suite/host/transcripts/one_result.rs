//! Made-up conversations give the same rows through hooks, through `import`, and through any mix of the two.

use proptest::prelude::*;

use super::*;

#[derive(Debug, Clone, Copy)]
enum Outcome {
    Delivered,
    Undelivered,
    Failed,
    AtWork,
}

/// One thing that the host does: it writes lines, and may then call a hook.
enum Step {
    Child(String, Vec<Value>),
    Parent(Vec<Value>),
    Hook(&'static str, Value),
}

/// The steps of the background child `id`, which has one turn for each of `outcomes` until one leaves it open.
/// `minute` is the clock that all children share.
fn steps_of(id: &str, outcomes: &[Outcome], minute: &mut u32) -> Vec<Step> {
    let mut tick = || {
        *minute += 1;
        format!("09:{minute:02}")
    };
    let agent = json!({"agent_id": id, "agent_type": "scout"});
    let mut steps = Vec::new();
    let mut own = Vec::new();
    for (turn, outcome) in outcomes.iter().enumerate() {
        let time = tick();
        let call = format!("{id}-{turn}");
        let (tool, input, record) = match turn {
            0 => (
                "Agent",
                json!({"description": format!("Job {id}")}),
                json!({"agentId": id, "status": "async_launched"}),
            ),
            _ => ("SendMessage", json!({"to": id}), json!({"resumedAgentId": id})),
        };
        own.push(ask(&time, "Do it"));
        steps.extend([
            Step::Child(id.to_owned(), own.clone()),
            Step::Hook("SubagentStart", agent.clone()),
            Step::Parent(vec![result(&time, &call, record.clone())]),
            Step::Hook(
                "PostToolUse",
                json!({"tool_name": tool, "tool_use_id": call, "tool_input": input, "tool_response": record}),
            ),
        ]);
        let time = tick();
        let text = format!("Turn {turn}");
        match outcome {
            Outcome::AtWork => break,
            Outcome::Failed => {
                own.push(error(&time, &text));
                steps.push(Step::Child(id.to_owned(), own.clone()));
            }
            Outcome::Delivered | Outcome::Undelivered => {
                own.push(answer(&time, &text));
                let mut stop = agent.clone();
                stop["last_assistant_message"] = text.as_str().into();
                steps.extend([Step::Child(id.to_owned(), own.clone()), Step::Hook("SubagentStop", stop)]);
            }
        }
        let told = match outcome {
            Outcome::Delivered => notification(id, "completed", &text),
            Outcome::Failed => notification(id, "failed", &text),
            Outcome::Undelivered | Outcome::AtWork => break,
        };
        steps.extend([
            Step::Parent(vec![ask(&time, &told)]),
            Step::Hook("UserPromptSubmit", json!({"prompt": told})),
            Step::Hook("Stop", json!({})),
        ]);
    }
    steps
}

/// The rows after `steps`, with the hooks from step `first_hook` on, and an import after each of the steps `imports`.
fn play(steps: &[Step], first_hook: usize, imports: &[usize]) -> Vec<String> {
    let scene = Scene::new();
    for (place, step) in steps.iter().enumerate() {
        match step {
            Step::Child(id, lines) => scene.unheard_child(id, lines),
            Step::Parent(lines) => scene.go_on(lines),
            Step::Hook(name, fields) if place >= first_hook => _ = scene.hook("", name, fields.clone()),
            Step::Hook(..) => {}
        }
        if imports.contains(&place) {
            scene.0.ok("import");
        }
    }
    scene.rows()
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn hooks_and_import_give_one_result(
        children in prop::collection::vec(
            prop::collection::vec(
                prop_oneof![3 => Just(Outcome::Delivered), 1 => Just(Outcome::Undelivered), 2 => Just(Outcome::Failed), 1 => Just(Outcome::AtWork)],
                1..4,
            ),
            1..4,
        ),
        moment in any::<prop::sample::Index>(),
    ) {
        let mut minute = 20;
        let steps: Vec<Step> =
            children.iter().enumerate().flat_map(|(n, outcomes)| steps_of(&format!("a{n}"), outcomes, &mut minute)).collect();
        let last = steps.len() - 1;
        let moment = moment.index(steps.len());
        let imported = play(&steps, usize::MAX, &[last]);
        prop_assert_eq!(imported.len(), children.len());
        prop_assert_eq!(&play(&steps, 0, &[]), &imported, "hooks alone");
        prop_assert_eq!(&play(&steps, 0, &[moment, last]), &imported, "hooks, with imports at {} and at the end", moment);
        prop_assert_eq!(&play(&steps, usize::MAX, &[moment, last]), &imported, "imports at {} and at the end", moment);
        prop_assert_eq!(&play(&steps, moment + 1, &[moment, last]), &imported, "hooks installed after {}", moment);
    }
}
