//! Random sequences of commands, host events, imports, hand edits, stale buffers, deleted files and git operations.
//!
//! The model knows only which children are open and who could tell. After each step every front is asked. They must agree,
//! none may pass while a witness knows of an open child, and while no file has been damaged they must be exact.

use proptest::prelude::*;

use super::index::verdict_of_all;
use super::*;
use crate::front::mcp::Client;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Git tracks this family, without its history.
    Top,
    Subfolder,
    /// The conversation `hooked`, which hooks record.
    Hooked,
    /// The conversation `imported`, which has only transcripts.
    Imported,
}

impl Place {
    fn file(self, ending: &str) -> String {
        let folder = match self {
            Self::Top => ".",
            Self::Subfolder => "pkg",
            Self::Hooked => ".famfile/hooked",
            Self::Imported => ".famfile/imported",
        };
        format!("{folder}/subagents.{ending}")
    }
}

/// A number picks one of the family's children, or one of the earlier copies of its file.
#[derive(Debug, Clone, Copy)]
enum Step {
    /// By a command, a hook or an import, whichever records in that place.
    Spawn,
    Finish(usize),
    Cancel(usize),
    Retry(usize),
    /// The host says which of its children run: in the list at a stop, or in the transcripts that are imported again.
    HostReports,
    Fold,
    AddByHand,
    CloseByHand(usize),
    DeleteByHand(usize),
    SaveOldBuffer(usize),
    DeleteFile,
    DeleteHistory,
    Commit,
    Stash,
    ResetToEarlierCommit,
}

fn step() -> impl Strategy<Value = Step> {
    use Step::*;
    let pick = || 0..12usize;
    prop_oneof![
        4 => Just(Spawn),
        4 => pick().prop_map(Finish),
        1 => pick().prop_map(Cancel),
        1 => pick().prop_map(Retry),
        1 => pick().prop_map(CloseByHand),
        1 => pick().prop_map(DeleteByHand),
        2 => pick().prop_map(SaveOldBuffer),
        2 => Just(HostReports),
        6 => prop::sample::select(vec![Fold, AddByHand, DeleteFile, DeleteHistory, Commit, Stash, ResetToEarlierCommit]),
    ]
}

/// Most steps stay in one place, so that they meet.
fn steps() -> impl Strategy<Value = Vec<(Place, Step)>> {
    let place = || prop::sample::select(vec![Place::Top, Place::Subfolder, Place::Hooked, Place::Imported]);
    place().prop_flat_map(move |usual| {
        prop::collection::vec((prop_oneof![5 => Just(usual), 1 => place()], step()), 4..12)
    })
}

#[derive(Debug, Clone)]
struct Child {
    id: String,
    place: Place,
    is_open: bool,
    is_in_history: bool,
    /// Whether a host runs it, and so reports its end.
    is_in_host: bool,
    /// Whether a host's list has had it.
    was_listed: bool,
}

struct World {
    project: Project,
    children: Vec<Child>,
    copies: Vec<(Place, String)>,
    /// Whether a step may have lost something, so that a doubt is allowed.
    is_damaged: bool,
    /// The children that a host has called running in the latest step, whatever the files had.
    just_reported: Vec<String>,
}

impl World {
    fn new() -> Self {
        let project = Project::in_git();
        project.write(".gitignore", "*.jsonl\nhome\npkg/subagents*\n");
        project.write("pkg/readme", "");
        project.ok("init");
        let mut world = Self {
            project,
            children: Vec::new(),
            copies: Vec::new(),
            is_damaged: false,
            just_reported: Vec::new(),
        };
        world.take(Place::Top, Step::Commit);
        world
    }

    fn text(&self, place: Place) -> Option<String> {
        std::fs::read_to_string(self.project.root.join(place.file("md"))).ok()
    }

    fn open_row(&self, child: &Child) -> Option<String> {
        let is_its =
            |line: &&str| line.starts_with(&format!("| {} |", child.id)) && line.contains("| open |");
        self.text(child.place)?.split_inclusive('\n').find(is_its).map(String::from)
    }

    fn run(&self, place: Place, words: &str) -> Ran {
        let path = place.file("md");
        self.project.run(&if words.starts_with("lint") {
            format!("{words} {path}")
        } else {
            format!("{words} --file {path}")
        })
    }

    /// The index of one of the children in `place` that are open, or that are not.
    fn pick(&self, place: Place, is_open: bool, number: usize) -> Option<usize> {
        let fits =
            |&index: &usize| self.children[index].place == place && self.children[index].is_open == is_open;
        let indices: Vec<usize> = (0..self.children.len()).filter(fits).collect();
        indices.get(number.checked_rem(indices.len())?).copied()
    }

    fn take(&mut self, place: Place, step: Step) {
        let id = format!("t{}", self.children.len());
        let new =
            Child { id, place, is_open: true, is_in_history: true, is_in_host: false, was_listed: false };
        self.just_reported.clear();
        match step {
            Step::Spawn => self.spawn(new),
            Step::HostReports => self.report_running(place),
            Step::Finish(number)
            | Step::Cancel(number)
            | Step::CloseByHand(number)
            | Step::DeleteByHand(number) => {
                if let Some(index) = self.pick(place, true, number) {
                    self.end(index, step);
                }
            }
            Step::Retry(number) => {
                // Without the history, nothing tells a later attempt from an old copy's.
                if let Some(index) = self.pick(place, false, number)
                    && self.children[index].is_in_history
                    && self.run(place, &format!("retry {} again", self.children[index].id)).code == 0
                {
                    self.children[index].is_open = true;
                    self.children[index].is_in_host = false;
                }
            }
            Step::Fold => drop(self.run(place, "fold")),
            Step::AddByHand => {
                let delimiter = HEADER.lines().nth(1).unwrap().to_owned() + "\n";
                if let Some(text) = self.text(place).filter(|text| text.contains(&delimiter)) {
                    self.project.write(
                        &place.file("md"),
                        text.replacen(&delimiter, &(delimiter.clone() + &open(&new.id)), 1),
                    );
                    self.children.push(Child { is_in_history: false, ..new });
                }
            }
            Step::Commit => {
                self.project.git("add -A").exits(0);
                self.project.git("commit -q --allow-empty -m more").exits(0);
            }
            _ => self.damage(place, step),
        }
        self.copies.extend(self.text(place).map(|text| (place, text)));
    }

    fn spawn(&mut self, child: Child) {
        match child.place {
            Place::Hooked => start(&self.project, "hooked", &child.id),
            Place::Imported => self.import(&child.id, false),
            _ => drop(self.run(child.place, &format!("spawn {0} 'Job {0}'", child.id)).exits(0)),
        }
        self.children
            .push(Child { is_in_host: matches!(child.place, Place::Hooked | Place::Imported), ..child });
    }

    fn report_running(&mut self, place: Place) {
        for child in &mut self.children {
            if child.place == place && child.is_in_host && child.is_open {
                child.was_listed = place == Place::Hooked;
                self.just_reported.push(child.id.clone());
            }
        }
        let running: Vec<&str> = self.just_reported.iter().map(String::as_str).collect();
        if place == Place::Hooked {
            send(&self.project, "", "hooked", "Stop", listing(&running));
        } else if !running.is_empty() {
            self.project.ok("import");
        }
    }

    fn end(&mut self, index: usize, step: Step) {
        let child = self.children[index].clone();
        let edit = |edited: &dyn Fn(&str) -> String| {
            let (Some(text), Some(row)) = (self.text(child.place), self.open_row(&child)) else {
                return false;
            };
            self.project.write(&child.place.file("md"), text.replace(&row, &edited(&row)));
            true
        };
        let has_ended = match step {
            Step::CloseByHand(_) => {
                edit(&|row| format!("{}| closed | by hand |\n", row.split("| open |").next().unwrap()))
            }
            Step::DeleteByHand(_) => {
                self.is_damaged |= edit(&|_| String::new());
                false
            }
            Step::Cancel(_) => self.run(child.place, &format!("cancel {} unwanted", child.id)).code == 0,
            _ if !child.is_in_host => {
                let attempt =
                    self.run(child.place, &format!("show {} --json", child.id)).json()["attempt"].as_u64();
                let fence = attempt.map(|attempt| format!("--attempt {attempt}")).unwrap_or_default();
                self.run(child.place, &format!("close {} fine {fence}", child.id)).code == 0
            }
            _ if child.place == Place::Imported => {
                self.import(&child.id, true);
                true
            }
            _ => {
                let response =
                    json!({"agentId": child.id, "status": "completed", "content": [{"text": "fine"}]});
                let payload = json!({"tool_name": "Agent", "tool_input": {}, "tool_response": response});
                send(&self.project, "", "hooked", "PostToolUse", payload);
                true
            }
        };
        // A row that is closed behind the host's back is a doubt until its next list.
        self.is_damaged |= has_ended && child.was_listed && !matches!(step, Step::Finish(_));
        self.children[index].is_open = !has_ended;
    }

    /// Adds a child's start, or its answer and the delivery of that, to the transcripts, and imports them.
    fn import(&self, id: &str, has_ended: bool) {
        let append = |name: &str, kind: &str, mut line: Value| {
            let name = format!("home/.claude/projects/p/{name}");
            line["type"] = kind.into();
            line["timestamp"] = NOW.into();
            line["cwd"] = json!(self.project.root);
            let earlier = std::fs::read_to_string(self.project.root.join(&name)).unwrap_or_default();
            self.project.write(&name, format!("{earlier}{line}\n"));
        };
        let own = format!("imported/subagents/agent-{id}");
        if has_ended {
            let answer =
                json!({"id": id, "content": [{"type": "text", "text": "fine"}], "stop_reason": "end_turn"});
            append(&format!("{own}.jsonl"), "assistant", json!({"message": answer}));
            let result = json!({"content": [{"type": "tool_result", "tool_use_id": id}]});
            let record = json!({"agentId": id, "status": "completed"});
            append("imported.jsonl", "user", json!({"message": result, "toolUseResult": record}));
        } else {
            let input = json!({"description": format!("Job {id}")});
            let call = json!({"content": [{"type": "tool_use", "id": id, "name": "Agent", "input": input}]});
            append("imported.jsonl", "assistant", json!({"message": call}));
            append(
                &format!("{own}.meta.json"),
                "meta",
                json!({"description": format!("Job {id}"), "toolUseId": id}),
            );
            append(&format!("{own}.jsonl"), "user", json!({"message": {"content": "Do it"}}));
        }
        self.project.ok("import");
    }

    fn damage(&mut self, place: Place, step: Step) {
        self.is_damaged = true;
        let remove = |ending: &str| drop(std::fs::remove_file(self.project.root.join(place.file(ending))));
        match step {
            Step::SaveOldBuffer(number) => {
                let copies: Vec<_> = self.copies.iter().filter(|(of, _)| *of == place).collect();
                if let Some(index) = number.checked_rem(copies.len()) {
                    self.project.write(&place.file("md"), &copies[index].1);
                }
            }
            Step::DeleteFile => remove("md"),
            Step::DeleteHistory => {
                remove("history.jsonl");
                for child in self.children.iter_mut().filter(|child| child.place == place) {
                    child.is_in_history = false;
                }
            }
            Step::Stash => drop(self.project.git("stash -q").exits(0)),
            // This fails while there is only one commit.
            _ => drop(self.project.git("reset -q --hard HEAD~1")),
        }
    }

    /// Holds `verdict`, which is about the children that are `meant`, to what the model knows of them.
    fn judge(&self, verdict: &str, meant: impl Fn(&Child) -> bool) -> Result<(), TestCaseError> {
        let is_known = |child: &&Child| {
            (child.is_open && child.is_in_history)
                || self.just_reported.contains(&child.id)
                || self.open_row(child).is_some()
        };
        let known: Vec<&Child> = self.children.iter().filter(|child| meant(child)).filter(is_known).collect();
        prop_assert!(known.is_empty() || verdict != "closed", "closed, though these are open: {known:?}");
        if !self.is_damaged {
            prop_assert_eq!(verdict, if known.is_empty() { "closed" } else { "open" });
        }
        Ok(())
    }

    fn ask_every_front(&self, place: Place) -> Result<(), TestCaseError> {
        let stop = (place == Place::Hooked).then(|| send(&self.project, "", "hooked", "Stop", json!({})));
        let checked = self.run(place, "check --allow-missing --json");
        let verdict = checked.json()["verdict"].as_str().unwrap().to_owned();
        self.judge(&verdict, |child| child.place == place)?;

        // Where there is no family, only `--allow-missing` passes.
        let passes = checked.code == 0 && self.text(place).is_some();
        let mut said: Vec<String> =
            ["status", "digest", "tree"].map(|front| self.run(place, front).out).into();
        said.extend(stop.map(|reply| reply.to_string()));
        let mut server = Client::started(&self.project, &format!("mcp --file {}", place.file("md")));
        server.shake_hands();
        said.push(server.call("check", json!({})).to_string());
        for words in said {
            prop_assert_eq!(words.contains("all children closed"), passes, "{} but: {}", verdict, words);
        }
        let waited = self.run(place, "wait --timeout 0");
        prop_assert!(passes || !waited.out.contains("all children closed"), "{verdict} but: {}", waited.out);
        let linted = self.run(place, "lint --final --json").json();
        let is_refused = |point: &Value| point["point"] == FINAL_POINT && point["outcome"] != "passed";
        let has_passed = linted["checklist"].as_array().is_some_and(|points| !points.iter().any(is_refused));
        prop_assert_eq!(has_passed, passes, "{} but: {}", verdict, linted);

        if self.text(Place::Top).is_some() || !self.children.is_empty() {
            let of_all = verdict_of_all(&self.project, "");
            prop_assert!(verdict == "closed" || of_all != "closed");
            self.judge(&of_all, |_| true)?;
            if self.project.ok("ps --line").out.contains("nothing open") {
                self.project.ok("check --all --allow-missing");
            }
        }
        Ok(())
    }
}

/// The point of the checklist that asks whether all children are closed.
const FINAL_POINT: u64 = 8;

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_fronts_agree_and_none_passes_while_a_witness_knows_an_open_child(steps in steps()) {
        let mut world = World::new();
        for (place, step) in steps {
            world.take(place, step);
            let is_of_git = matches!(step, Step::Commit | Step::Stash | Step::ResetToEarlierCommit);
            world.ask_every_front(if is_of_git { Place::Top } else { place })?;
        }
    }
}
