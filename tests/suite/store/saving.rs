//! The lock, the atomic save and the limits.

use std::fs::File;

use crate::support::*;

#[test]
fn thirty_two_writers_at_once_lose_nothing_and_leave_nothing() {
    let project = Project::new();
    at_once(32, |n| project.ok(&format!("spawn t{n} 'Work {n}'")));
    at_once(32, |n| project.ok(&format!("close t{n} ok")));
    assert_eq!(project.family().rows().filter(|child| child.status().is_closed()).count(), 32);
    assert!(project.files().keys().all(|name| !name.starts_with('.')));
}

#[test]
fn a_held_lock_times_out_writers_and_not_readers() {
    let project = Project::with(family(&[open("a")]));
    let lock = File::create(project.root.join(".subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(
        project.run("close a ok --lock-timeout 50ms --json").exits(2).json()["error"]["code"],
        "lock-timeout"
    );
    project.run("check").exits(1);
    drop(lock);
    project.ok("close a ok");
}

#[test]
fn an_editors_save_during_a_write_is_kept() {
    let project = Project::with(family(&[open("a")]));
    let mut edit = Some(family(&[open("a"), open("by-hand")]));
    let close = famfile::Op::Close(
        "a".into(),
        famfile::Closing::new(famfile::Outcome::Accepted, "ok".parse().unwrap()),
    );
    let write = famfile::Store::at(project.file()).update(|_| {
        if let Some(text) = edit.take() {
            project.write("subagents.md", text);
        }
        Ok(vec![close.clone()])
    });
    assert_eq!(outline(&write.unwrap().family), ["a:closed", "by-hand:open"]);
    assert_eq!(outline(&project.family()), ["a:closed", "by-hand:open"]);
}

#[test]
fn an_editors_save_to_the_archive_during_a_fold_or_an_unfolding_is_kept() {
    for id in ["a", "old"] {
        let project = Project::with(family(&[closed("old"), open("a"), open("b")]));
        project.ok("fold");
        // A fold of one row alone would make the file longer.
        project.write(
            "subagents.md",
            project.text().replace(&open("b"), &(closed("b") + &numbered(10, closed).concat())),
        );
        let mut edit = Some(project.read("subagents.archive.md").replace("Work on old", "By hand"));
        let mut correction = famfile::Correction::default();
        correction.result = Some("noted".parse().unwrap());
        let store = famfile::Store::at(project.file()).with_max_lines(if id == "a" { 5 } else { 0 });
        let write = store.update(|_| {
            if let Some(text) = edit.take() {
                project.write("subagents.archive.md", text);
            }
            Ok(vec![famfile::Op::Update(id.into(), correction.clone())])
        });
        assert_eq!(write.unwrap().warnings(), [""; 0]);
        assert_eq!(project.show("old")["brief"], "By hand");
        assert_eq!(project.show("b")["archived"], id == "a");
    }
}

#[test]
fn a_file_or_a_tree_past_its_limit_is_refused() {
    let project = Project::new();
    File::create(project.file()).unwrap().set_len((64 << 20) + 1).unwrap();
    project.run("check").exits(2).says("64 MiB");
    let chain: String =
        (1..256).map(|n| section(&format!("t{}", n - 1), &[open(&format!("t{n}"))])).collect();
    project.write("subagents.md", family(&[open("t0")]) + &chain);
    project.run("check").exits(1);
    project.unchanged("spawn deeper Work --parent t255", 2).says("256");
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use crate::support::*;

    #[test]
    fn a_symlink_and_the_mode_survive_and_the_archive_is_beside_the_real_file() {
        let project = Project::new();
        project.write("real/team.md", family(&[closed("a")]));
        fs::set_permissions(project.root.join("real/team.md"), Permissions::from_mode(0o640)).unwrap();
        symlink("real/team.md", project.file()).unwrap();
        at_once(8, |n| {
            project.ok(&format!("spawn t{n} 'Work {n}' --file {}", ["subagents.md", "real/team.md"][n % 2]))
        });
        project.ok("fold");
        assert!(project.file().is_symlink());
        assert_eq!(project.family().all_rows().count(), 9);
        for name in ["real/team.md", "real/team.archive.md"] {
            assert_eq!(fs::metadata(project.root.join(name)).unwrap().permissions().mode() & 0o777, 0o640);
        }
    }

    #[test]
    fn the_lock_file_is_open_to_every_user_whatever_the_umask() {
        let project = Project::with(family(&[open("a")]));
        // The limit kills the writer while it holds the lock.
        Ran::of(
            project.program("sh").args(["-c", "umask 077; ulimit -f 0; ulimit -c 0; famfile close a ok"]),
            b"",
        );
        let lock = project.root.join(".subagents.md.lock");
        assert_eq!(fs::metadata(&lock).unwrap().permissions().mode() & 0o777, 0o666);
        // To this user it is now as another's that the first release left.
        fs::set_permissions(&lock, Permissions::from_mode(0o444)).unwrap();
        project.ok("close a ok --lock-timeout 1s");
        assert!(!lock.exists());
    }

    #[test]
    fn an_ignore_file_that_a_full_disk_left_empty_is_mended() {
        let project = Project::new();
        let script = "trap '' XFSZ; ulimit -f 0; famfile spawn a Work --thread one";
        Ran::of(project.program("sh").args(["-c", script]), b"").exits(2);
        project.ok("spawn a Work --thread one");
        assert_eq!(project.read(".famfile/.gitignore"), "*\n");
        project.write(".famfile/.gitignore", "");
        project.ok("close a ok --thread one");
        assert_eq!(project.read(".famfile/.gitignore"), "*\n");
    }

    #[test]
    fn files_beside_the_family_are_never_followed_as_symlinks() {
        for (name, code) in [
            (".subagents.md.lock", 2),
            (".subagents.md.tmp", 0),
            ("subagents.archive.md", 2),
            ("subagents.history.jsonl", 0),
        ] {
            let project = Project::with(family(&[closed("a"), open("b")]));
            project.write("private.txt", "private\n");
            symlink("private.txt", project.root.join(name)).unwrap();
            project.run("close b ok");
            project.run("fold").exits(code);
            assert_eq!(project.read("private.txt"), "private\n");
        }
    }

    #[test]
    fn what_is_read_only_irregular_or_dangling_is_refused() {
        let project = Project::with(family(&[open("a")]));
        fs::set_permissions(project.file(), Permissions::from_mode(0o444)).unwrap();
        project.unchanged("close a ok", 2).says("read-only");
        symlink("nowhere", project.root.join("dangling.md")).unwrap();
        project.unchanged("spawn a Work --file dangling.md", 2).says("does not exist");
        Ran::of(project.program("mkfifo").arg("pipe.md"), b"").exits(0);
        project.unchanged("check --file pipe.md", 2).says("not a regular file");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn input_past_a_limit_is_refused_under_a_cap_on_memory() {
        let chain: String =
            (1..20_000).map(|n| section(&format!("t{}", n - 1), &[open(&format!("t{n}"))])).collect();
        let project = Project::with(family(&[open("t0")]) + &chain);
        for (command, limit) in [
            ("check", "256"),
            ("spawn a - </dev/zero", "4 KiB"),
            ("lint - </dev/zero", "64 MiB"),
            ("hook claude </dev/zero", "16 MiB"),
        ] {
            Ran::of(project.program("sh").args(["-c", &format!("ulimit -d 262144; famfile {command}")]), b"")
                .says(limit);
        }
    }

    #[test]
    fn a_disk_with_no_room_leaves_every_file_as_it_was() {
        let project = Project::with(family(&[numbered(90, closed), vec![open("a")]].concat()));
        let before = project.files();
        for command in ["close a ok", "fold"] {
            let script = format!("trap '' XFSZ; ulimit -f 1; famfile {command}");
            Ran::of(project.program("sh").args(["-c", &script]), b"").exits(2).says("free some space");
            assert!(project.files() == before);
        }
        project.ok("close a ok");
    }
}
