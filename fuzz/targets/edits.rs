//! An edit either is refused or does what it says, and leaves every other row as it was.
#![no_main]

use famfile::{Assignment, Closing, Correction, Doubt, Family, Id, Op, Outcome, Scope, Text};

fn others(family: &Family, id: &Id) -> Vec<(Id, &'static str)> {
    let rows = family.rows().filter(|child| child.id() != id);
    let mut rows: Vec<_> = rows.map(|child| (child.id().clone(), child.state().name())).collect();
    rows.sort();
    rows
}

fn unread(family: &Family) -> Vec<Doubt> {
    family.verdict().doubts.into_iter().filter(|doubt| doubt.rule() == "unreadable-row").collect()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // The last line is the text that the edits write.
    let (file, words) = input.trim_end().rsplit_once('\n').unwrap_or(("", input));
    let (Ok(family), Ok(text)) = (Family::parse(file), words.parse::<Text>()) else { return };
    let ids: Vec<Id> = family.rows().map(|child| child.id().clone()).collect();
    let (id, new) = (ids.get(words.len() % ids.len().max(1)).cloned().unwrap_or("a".into()), Id::from("new"));
    let mut child = Assignment::new(new.clone(), text.clone());
    child.parent = ids.first().cloned().filter(|_| words.len() % 2 == 0);
    let mut correction = Correction::default();
    (correction.parent, correction.cells) =
        (Some(child.parent.clone()), vec![("cost".parse().unwrap(), text.clone())]);
    let ops = [
        (Op::Spawn(child), &new),
        (Op::Close(id.clone(), Closing::new(Outcome::Accepted, text.clone())), &id),
        (Op::Cancel(id.clone(), text.clone(), Scope::Only), &id),
        (Op::Update(id.clone(), correction), &id),
    ];
    for (op, id) in ops {
        let Ok(after) = family.apply(&op, "2026-03-10T09:45:00Z".parse().unwrap()) else { continue };
        let row = after.get(id).unwrap();
        let written = match op {
            Op::Spawn(_) => Some(row.brief()),
            Op::Update(..) => None,
            _ => row.result(),
        };
        assert!(written.is_none_or(|written| written == text.as_str()));
        let (was_unread, is_unread) = (unread(&family), unread(&after));
        if was_unread.is_empty() {
            // A new id can make a listed word look like one.
            assert!(is_unread.iter().all(|doubt| *id == new && doubt.message().contains("has no row")));
            assert_eq!(others(&family, id), others(&after, id));
        } else {
            // A new row mends only a line that lists its id.
            assert!(!is_unread.is_empty() || (*id == new && file.contains("new")));
        }
    }
});
