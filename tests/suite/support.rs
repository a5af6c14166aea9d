//! A scratch project, a way to run famfile in it, and builders of family files.

mod steps;

pub use self::steps::*;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use famfile::{Family, Timestamp};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const BIN: &str = env!("CARGO_BIN_EXE_famfile");
pub const EARLIER: &str = "2026-03-10T09:00:00Z";
pub const NOW: &str = "2026-03-10T09:45:00Z";
pub const HEAD: &str = "# Sub-agent family — Release 4.2\n\n**Parent (you)**: thread-7f\n**Last updated**: 2026-03-10T09:30:00Z\n\n";
pub const HEADER: &str = "| id | spawned_at | brief | status | result_summary |\n|----|------------|-------|--------|----------------|\n";

/// All that is below `folder` and is no folder itself, except in `.git`.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| !path.ends_with(".git"))
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}

/// The state folder of the library's calls in this process, which all tests share.
fn state_folder_of_library() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("state")
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// `text` with each path in it as Unix writes it.
pub fn with_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace(r"\\", "/").replace('\\', "/") } else { text.to_owned() }
}

pub fn now() -> Timestamp {
    NOW.parse().unwrap()
}

pub fn row(id: &str, status: &str, result: &str) -> String {
    format!("| {id} | {EARLIER} | Work on {id} | {status} | {result} |\n")
}

pub fn open(id: &str) -> String {
    row(id, "open", "(pending)")
}

pub fn closed(id: &str) -> String {
    row(id, "closed", "ok")
}

pub fn family(rows: &[String]) -> String {
    format!("{HEAD}## Children\n\n{HEADER}{}", rows.concat())
}

pub fn section(parent: &str, rows: &[String]) -> String {
    format!("\n## Children of {parent}\n\n{HEADER}{}", rows.concat())
}

pub fn numbered(count: usize, row: fn(&str) -> String) -> Vec<String> {
    (0..count).map(|n| row(&format!("t{n}"))).collect()
}

/// Each row as `parent/id:status`, sorted.
pub fn outline(family: &Family) -> Vec<String> {
    let line = |child: famfile::Child<'_>| {
        format!(
            "{}{}:{}",
            child.parent().map(|parent| format!("{}/", parent.id())).unwrap_or_default(),
            child.id(),
            child.status()
        )
    };
    let mut lines: Vec<String> = family.all_rows().map(line).collect();
    lines.sort();
    lines
}

/// All that each row means, in a form that compares.
pub fn values(family: &Family) -> std::collections::BTreeSet<String> {
    let of = |child: famfile::Child<'_>| {
        let place = (child.id(), child.parent().map(famfile::Child::id), child.spawned_at());
        format!(
            "{:?}",
            (
                place,
                child.state(),
                child.attempt(),
                child.brief(),
                child.result(),
                child.extra().collect::<BTreeMap<_, _>>()
            )
        )
    };
    family.all_rows().map(of).collect()
}

/// Asserts that a generated file of the repository is current. `UPDATE_DOCS=1` writes it instead.
#[track_caller]
pub fn assert_generated(path: &str, text: &str) {
    let path = repository().join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == text,
        "{} is stale: run the tests with UPDATE_DOCS=1",
        path.display()
    );
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The name and text of each Markdown file in a folder of `fixtures/`.
pub fn fixtures(folder: &str) -> Vec<(String, String)> {
    let paths =
        fs::read_dir(repository().join("fixtures").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<(String, String)> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| {
            (path.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap())
        })
        .collect();
    files.sort();
    assert!(!files.is_empty(), "no fixtures in {folder}");
    files
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(20_260_310),
        failure_persistence: None,
        max_global_rejects: cases,
        ..Config::default()
    }
}

/// Runs `job` for each of `0..count`, all at the same time.
pub fn at_once<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let job = &job;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || job(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that refuses its input early closes the pipe.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.has(words), "no {words:?} in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(matches!(self.code, 0..=2), "a crash omits any word:\n{}", self.err);
        assert!(!self.has(words), "{words:?} in:\n{}{}", self.out, self.err);
        self
    }

    fn has(&self, words: &str) -> bool {
        [&self.out, &self.err].iter().any(|text| text.contains(words) || with_slashes(text).contains(words))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

/// A temporary folder that passes for a git repository.
pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        // This is for calls of the library. The program gets a home inside the project.
        famfile::testing::use_scratch_state_folder(state_folder_of_library());
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().canonicalize().unwrap();
        // On Windows that adds a prefix which no user or host would write.
        let root = Path::new(real.to_str().unwrap().trim_start_matches(r"\\?\")).join("project");
        fs::create_dir_all(root.join(".git")).unwrap();
        Self { _folder: folder, root }
    }

    pub fn with(text: impl AsRef<[u8]>) -> Self {
        let project = Self::new();
        project.write("subagents.md", text);
        project
    }

    /// A real repository.
    pub fn in_git() -> Self {
        let project = Self::new();
        project.git("init -q -b main").exits(0);
        project
    }

    pub fn git(&self, words: &str) -> Ran {
        let who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Ran::of(self.program("git").args(who).args(shlex::split(words).unwrap()), b"")
    }

    /// The rules that `famfile lint` reports, in order and once each.
    pub fn rules(&self, words: &str) -> Vec<String> {
        let answer = self.run(&format!("lint --json {words}")).json();
        let rules = answer["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["rule"].as_str().unwrap().to_owned());
        rules.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn file(&self) -> PathBuf {
        self.root.join("subagents.md")
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Puts `examples/session` where Claude Code would have kept it, had it run in this project.
    pub fn keep_the_example_session(&self) {
        let examples = repository().join("examples");
        let folder = serde_json::json!(self.root).to_string();
        for file in files_under(&examples.join("session")) {
            let text = fs::read_to_string(&file).unwrap().replace("\"/project", folder.trim_end_matches('"'));
            self.write(
                &format!("home/.claude/projects/{}", file.strip_prefix(&examples).unwrap().display()),
                text,
            );
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// The files called `name` in the private folders of the program's state folder.
    pub fn private_files(&self, name: &str) -> Vec<PathBuf> {
        let mut files = files_under(&self.root.join("home/.local/state/famfile/kept"));
        files.retain(|file| file.ends_with(name));
        files
    }

    /// Lets the library's calls in this process see the answers and receipts that the program has kept so far.
    pub fn share_private_files(&self) {
        let kept = self.root.join("home/.local/state/famfile/kept");
        if kept.exists() {
            copy_folder(&kept, &state_folder_of_library().join("kept"));
        }
    }

    /// The text of the one such file.
    #[track_caller]
    pub fn read_private(&self, name: &str) -> String {
        let files = self.private_files(name);
        assert_eq!(files.len(), 1, "{files:?}");
        fs::read_to_string(&files[0]).unwrap()
    }

    pub fn text(&self) -> String {
        self.read("subagents.md")
    }

    pub fn family(&self) -> Family {
        famfile::Store::at(self.file()).read().unwrap()
    }

    /// A program in the project, with famfile on its path and nothing of the user's environment.
    pub fn program(&self, name: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let path =
            [Path::new(BIN).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&path));
        let mut command = Command::new(name);
        command.current_dir(&self.root).env_clear().env("PATH", std::env::join_paths(path).unwrap());
        let home = self.root.join("home");
        command.env("HOME", &home).env("FAMFILE_NOW", NOW);
        if cfg!(windows) {
            command.env("USERPROFILE", &home).env("LOCALAPPDATA", home.join(".local/state"));
            command.env("PATHEXT", ".EXE");
        }
        command
    }

    /// famfile with `words`, which are split as a shell would.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.program(BIN);
        command.args(shlex::split(words).unwrap());
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words), b"")
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> Ran {
        self.run(words).exits(0)
    }

    /// Runs each of `commands`, which must succeed.
    #[track_caller]
    pub fn all(&self, commands: &[&str]) {
        for command in commands {
            self.ok(command);
        }
    }

    /// Runs a command at a later time, and asserts that no file changes.
    #[track_caller]
    pub fn unchanged(&self, words: &str, code: i32) -> Ran {
        let before = self.files();
        let ran = Ran::of(self.command(words).env("FAMFILE_NOW", "2026-03-10T09:50:00Z"), b"").exits(code);
        assert!(self.files() == before, "`{words}` changed a file");
        ran
    }

    /// The bytes of each file in the project, by its path from the root. Git's own files are left out.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let name = |path: &Path| with_slashes(&path.strip_prefix(&self.root).unwrap().to_string_lossy());
        let paths = files_under(&self.root).into_iter().filter(|path| path.is_file());
        paths.map(|path| (name(&path), fs::read(path).unwrap())).collect()
    }

    #[track_caller]
    pub fn show(&self, id: &str) -> Value {
        self.ok(&format!("show {id} --json")).json()
    }
}
