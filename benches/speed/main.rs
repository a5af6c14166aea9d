//! Times whole processes in turn, in one run, and prints ratios of medians. `docs/performance.md` has the method.
//! Arguments pick parts by name: `floors`, `lint`, `scale`, `awkward`.

mod families;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

const FAMFILE: &str = env!("CARGO_BIN_EXE_famfile");

/// A command in a folder of its own, whose files are put back before each run.
struct Work {
    program: PathBuf,
    words: &'static str,
    files: Vec<(String, String)>,
    folder: TempDir,
}

impl Work {
    fn new(program: impl Into<PathBuf>, words: &'static str, files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::create_dir(folder.path().join(".git")).unwrap();
        Self {
            program: program.into(),
            words,
            files: files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect(),
            folder,
        }
    }

    /// Synced, so that no run pays for writing out what was prepared for it.
    fn reset(&self) {
        let _ = fs::remove_file(self.folder.path().join("subagents.archive.md"));
        for (name, text) in &self.files {
            let path = self.folder.path().join(name);
            if fs::read_to_string(&path).ok().as_ref() != Some(text) {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(&path, text).unwrap();
                File::open(&path).unwrap().sync_all().unwrap();
            }
        }
    }

    /// The seconds that `command` takes when it is given this work's words.
    fn run(&self, mut command: Command) -> f64 {
        self.reset();
        let stdin = File::open(self.folder.path().join("payload.json")).map_or(Stdio::null(), Stdio::from);
        // Cargo's library path would send the loader through folders that a user does not have.
        command.args(self.words.split(' ')).current_dir(&self.folder).env_remove("LD_LIBRARY_PATH");
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let code = command.status().unwrap().code();
        let seconds = began.elapsed().as_secs_f64();
        assert!(matches!(code, Some(0 | 1)), "`{}` ended with {code:?}", self.words);
        seconds
    }

    /// Peak resident memory in MB, from GNU time.
    fn megabytes(&self) -> f64 {
        let report = self.folder.path().join("time.txt");
        let mut time = Command::new("time");
        time.args(["--quiet", "--format=%M", "--output"]).arg(&report).arg(&self.program);
        self.run(time);
        fs::read_to_string(report).unwrap().trim().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

/// The median milliseconds of each work, run in turn so that all meet the same conditions.
fn medians<const N: usize>(works: [&Work; N], rounds: usize) -> [f64; N] {
    let times: Vec<[f64; N]> =
        (0..=rounds).map(|_| works.map(|work| work.run(Command::new(&work.program)))).skip(1).collect();
    std::array::from_fn(|at| {
        let mut times: Vec<f64> = times.iter().map(|round| round[at]).collect();
        times.sort_by(f64::total_cmp);
        times[rounds / 2] * 1e3
    })
}

fn ratio(work: &str, measured: f64, against: f64, unit: &str, target: f64) {
    let verdict = if measured / against <= target { "" } else { " MISSED" };
    println!(
        "| {work} | {measured:.2} {unit} | {against:.2} {unit} | {:.2} | {target}{verdict} |",
        measured / against
    );
}

fn floor(name: &str) -> PathBuf {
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

fn floors() {
    let (usual, archive) = (families::wide(50, &|_| false), families::archive(10_000));
    let file = [("subagents.md", usual.as_str())];
    let payload = r#"{"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "new", "agent_type": "scout"}"#;
    let (read, write) = (Work::new(floor("read"), "-", &file), Work::new(floor("write"), "-", &file));
    let (check, close) =
        (Work::new(FAMFILE, "check", &file), Work::new(FAMFILE, "close task-10 Ported", &file));
    let hook =
        Work::new(FAMFILE, "hook claude", &[(".famfile/s/subagents.md", &usual), ("payload.json", payload)]);
    let spawn = Work::new(FAMFILE, "spawn task-new Work", &[file[0], ("subagents.archive.md", &archive)]);
    let [read_ms, check_ms] = medians([&read, &check], 1001);
    let [write_ms, close_ms, hook_ms, spawn_ms] = medians([&write, &close, &hook, &spawn], 501);
    ratio("`check`, against the read floor", check_ms, read_ms, "ms", 1.5);
    ratio("`close`, against the write floor", close_ms, write_ms, "ms", 1.5);
    ratio("A hook that writes a row, against the write floor", hook_ms, write_ms, "ms", 1.5);
    ratio("`spawn` with 10,000 rows in the archive, against the write floor", spawn_ms, write_ms, "ms", 2.0);
    ratio(
        "Peak memory of those on the usual file",
        [check, close, hook].iter().map(Work::megabytes).fold(0.0, f64::max),
        6.0,
        "MB",
        1.0,
    );
}

fn lint() {
    if Command::new("rumdl").arg("--version").output().is_err() {
        return println!("| `lint` on 1,000 files | not run: `pip install rumdl` first | | | |");
    }
    let usual = families::wide(50, &|_| false);
    let files: Vec<(String, String)> = (0..1000)
        .map(|n| (format!("d{n}/subagents.md"), usual.replace(": bench", &format!(": t{n}"))))
        .collect();
    let files: Vec<(&str, &str)> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let [ours, theirs] = medians(
        [&Work::new(FAMFILE, "lint .", &files), &Work::new("rumdl", "check --no-cache .", &files)],
        11,
    );
    ratio("`lint` on 1,000 files, against `rumdl check --no-cache`", ours, theirs, "ms", 0.2);
}

fn tenfold(name: &str, [small, large]: [Work; 2]) {
    let [small_ms, large_ms] = medians([&small, &large], 9);
    ratio(&format!("{name}: time"), large_ms, small_ms, "ms", 12.0);
    ratio(&format!("{name}: memory"), large.megabytes(), small.megabytes(), "MB", 12.0);
}

fn scale() {
    type Shape = fn(usize, &dyn Fn(usize) -> bool) -> String;
    for (shape, text) in [("wide", families::wide as Shape), ("in chains", families::chains)] {
        for words in ["lint", "list", "fold", "merge base subagents.md theirs"] {
            let work = |rows: usize| {
                // Each side closes rows of its own, all through the file, and one side adds some.
                let versions = [
                    text(rows, &|n| n % 30 == 0),
                    text(rows, &|_| false),
                    text(rows + rows / 50, &|n| n % 30 == 10),
                ];
                Work::new(
                    FAMFILE,
                    words,
                    &[("subagents.md", &versions[0]), ("base", &versions[1]), ("theirs", &versions[2])],
                )
            };
            tenfold(
                &format!("`{}` {shape}, 50,000 rows against 5,000", words.split(' ').next().unwrap()),
                [5_000, 50_000].map(work),
            );
        }
    }
}

fn awkward() {
    for ((shape, small), (_, large)) in
        families::awkward(6_000_000).into_iter().zip(families::awkward(60_000_000))
    {
        for words in ["lint", "close a ok --max-lines 0"] {
            let [small_ms, large_ms] = medians(
                [&small, &large].map(|text| Work::new(FAMFILE, words, &[("subagents.md", text)])).each_ref(),
                1,
            );
            println!(
                "| `{}` on {shape}, 60 MB against 6 | {large_ms:.0} ms | {small_ms:.0} ms | {:.1} | |",
                words.split(' ').next().unwrap(),
                large_ms / small_ms
            );
        }
    }
}

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Work | Measured | Against | Ratio | At most |\n|---|---|---|---|---|");
    for (name, part) in [("floors", floors as fn()), ("lint", lint), ("scale", scale), ("awkward", awkward)] {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            part();
        }
    }
}
