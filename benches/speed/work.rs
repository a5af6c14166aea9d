//! A piece of work as a whole process, and how it is timed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

/// The program that is timed: the one at the absolute path in the variable `FAMFILE`, or else the one that cargo has built.
pub const FAMFILE: &str = match option_env!("FAMFILE") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_famfile"),
};

/// All that a first `import` writes: the families, and the state folder.
pub const IMPORTED: &[&str] = &[".famfile", "home/state"];

/// A command in a folder of its own, whose files are put back before each run.
pub struct Work {
    program: PathBuf,
    words: String,
    files: Vec<(String, String)>,
    pub folder: TempDir,
    /// The highest exit code that is no failure of the benchmark.
    pub worst_code: i32,
    /// The folders that are removed before each run.
    pub made: &'static [&'static str],
}

impl Work {
    pub fn new(program: impl Into<PathBuf>, words: &str, files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::create_dir(folder.path().join(".git")).unwrap();
        Self {
            program: program.into(),
            words: words.to_owned(),
            files: files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect(),
            folder,
            worst_code: 1,
            made: &[],
        }
    }

    /// Synced, so that no run pays for writing out what was prepared for it.
    pub fn reset(&self) {
        for made in self.made {
            let _ = fs::remove_dir_all(self.folder.path().join(made));
        }
        for made in ["subagents.archive.md", "subagents.history.jsonl"] {
            if self.files.iter().all(|(name, _)| name != made) {
                let _ = fs::remove_file(self.folder.path().join(made));
            }
        }
        // A kept answer is written only once, so one that stayed would make the next run cheaper than a real one.
        let list =
            |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let private_folders = list(self.folder.path().join("home/state/famfile/kept")).flat_map(list);
        let beside = self.folder.path().join(".famfile/s/subagents.kept");
        for file in private_folders.chain([beside]).flat_map(list) {
            if file.file_name().unwrap().to_string_lossy().contains("task-") {
                fs::remove_file(file).unwrap();
            }
        }
        for (name, text) in &self.files {
            let path = self.folder.path().join(name);
            if fs::read_to_string(&path).ok().as_ref() != Some(text) {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(&path, text).unwrap();
                File::open(&path).unwrap().sync_all().unwrap();
            }
        }
    }

    /// Gives `command` its `words`, this work's folder and a home inside it.
    fn set_up(&self, command: &mut Command, words: &str) {
        // Cargo's library path would send the loader through folders that a user does not have.
        command.args(words.split(' ')).current_dir(&self.folder).env_remove("LD_LIBRARY_PATH");
        let home = self.folder.path().join("home");
        command
            .env("XDG_STATE_HOME", home.join("state"))
            .env("CLAUDE_CONFIG_DIR", home.join(".claude"))
            .env("XDG_DATA_HOME", home.join(".local/share"))
            .env_remove("OPENCODE_DB")
            .env("HOME", home);
    }

    /// `famfile WORDS`, in this work's folder.
    pub fn famfile(&self, words: &str) -> Command {
        let mut command = Command::new(FAMFILE);
        self.set_up(&mut command, words);
        command
    }

    /// Runs `famfile WORDS` on `input` once, untimed, to make what the work needs.
    pub fn prepare(&self, words: &str, input: &str) {
        let mut process = self.famfile(words).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(process.wait().unwrap().success(), "`{words}` failed");
    }

    /// The seconds that `command` takes when it is given this work's words.
    fn run(&self, mut command: Command) -> f64 {
        self.reset();
        let stdin = File::open(self.folder.path().join("stdin")).map_or(Stdio::null(), Stdio::from);
        self.set_up(&mut command, &self.words);
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let code = command.status().unwrap().code();
        let seconds = began.elapsed().as_secs_f64();
        assert!(code.is_some_and(|code| code <= self.worst_code), "`{}` ended with {code:?}", self.words);
        seconds
    }

    /// Peak resident memory in MB, from GNU time.
    pub fn megabytes(&self) -> f64 {
        let report = self.folder.path().join("time.txt");
        let mut time = Command::new("time");
        time.args(["--quiet", "--format=%M", "--output"]).arg(&report).arg(&self.program);
        self.run(time);
        fs::read_to_string(report).unwrap().trim().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

/// The median milliseconds of each work, run in turn so that all meet the same conditions.
pub fn medians<const N: usize>(works: [&Work; N], rounds: usize) -> [f64; N] {
    let times: Vec<[f64; N]> =
        (0..=rounds).map(|_| works.map(|work| work.run(Command::new(&work.program)))).skip(1).collect();
    std::array::from_fn(|at| median(times.iter().map(|round| round[at] * 1e3).collect()))
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn ratio(work: &str, measured: f64, against: f64, unit: &str, target: f64) {
    let verdict = if measured / against <= target { "" } else { " MISSED" };
    println!(
        "| {work} | {measured:.2} {unit} | {against:.2} {unit} | {:.2} | {target}{verdict} |",
        measured / against
    );
}

pub fn floor(name: &str) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/speed/floors/{name}.rs"));
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-floor"));
    assert!(
        Command::new("rustc")
            .args(["-O", "-Cstrip=symbols", "--edition=2024", "-o"])
            .args([&binary, &source])
            .status()
            .unwrap()
            .success()
    );
    binary
}

/// Prints how the time and the memory of the larger of two works compare with those of the smaller.
pub fn tenfold(name: &str, [small, large]: [Work; 2]) {
    let [small_ms, large_ms] = medians([&small, &large], 9);
    ratio(&format!("{name}: time"), large_ms, small_ms, "ms", 12.0);
    ratio(&format!("{name}: memory"), large.megabytes(), small.megabytes(), "MB", 12.0);
}
