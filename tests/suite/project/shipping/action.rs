//! The GitHub Action's script, against a release that `release/pack` made and that is served on loopback.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::parse_yaml;
use crate::support::*;

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const LINUX_ARCHIVE: &str = "famfile-x86_64-unknown-linux-gnu.tar.gz";

/// A job on a runner, with the server that has the action's releases.
struct Job {
    project: Project,
    /// The runner's own files and the server's, which are outside the project.
    runner: Project,
    server: String,
}

impl Job {
    fn new() -> Self {
        let runner = Project::new();
        let server = serve(runner.root.join("server"));
        let job = Self { project: Project::new(), runner, server };
        job.project.write("home/.claude/projects/empty", "");
        job.add_wheel("x86_64-unknown-linux-gnu", "famfile");
        job.add_wheel("aarch64-apple-darwin", "famfile");
        job.add_wheel("x86_64-pc-windows-msvc", "famfile.exe");
        fs::create_dir_all(job.release()).unwrap();
        let mut pack = job.runner.program("bash");
        pack.arg(repository().join("release/pack")).arg(job.runner.root.join("built")).arg(COMMIT);
        Ran::of(pack.current_dir(job.release()), b"").exits(0);
        job
    }

    /// The wheel's program is a script that runs the one under test, which would take seconds to compress.
    fn add_wheel(&self, target: &str, program: &str) {
        let script = format!("#!/bin/sh\n# for {target}\nexec '{BIN}' \"$@\"\n");
        self.runner.write(&format!("built/{target}/famfile.data/scripts/{program}"), script);
        self.runner.write(&format!("built/{target}/famfile.dist-info/licenses/LICENSE"), "");
        let mut zip = self.runner.program("python3");
        zip.args(["-m", "zipfile", "--create", &format!("famfile-{target}.whl")]);
        zip.args(["famfile.data", "famfile.dist-info"])
            .current_dir(self.runner.root.join("built").join(target));
        Ran::of(&mut zip, b"").exits(0);
    }

    fn release(&self) -> PathBuf {
        self.runner.root.join("server/owner/famfile/releases/download").join(TAG)
    }

    /// The text of each program that the action has installed.
    fn installed(&self) -> String {
        let files = files_under(&self.runner.root.join("temp/famfile/bin"));
        files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
    }

    /// Runs the step of `action.yml` that ends with `name`. `given` overrides inputs, contexts and the runner's variables.
    fn step(&self, name: &str, given: &[(&str, &str)]) -> Ran {
        let action = parse_yaml(&fs::read_to_string(repository().join("action.yml")).unwrap()).unwrap();
        let mut values: BTreeMap<String, &str> = BTreeMap::new();
        for (input, about) in action["inputs"].as_object().unwrap() {
            values.insert(format!("inputs.{input}"), about["default"].as_str().unwrap());
        }
        let usual = [
            ("github.action_repository", "owner/famfile"),
            ("github.action_ref", TAG),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("GITHUB_SERVER_URL", &self.server),
            ("GITHUB_ACTION_PATH", repository().to_str().unwrap()),
        ];
        values.extend(usual.iter().chain(given).map(|(key, value)| (key.to_string(), *value)));

        let is_named = |step: &&Value| step["run"].as_str().is_some_and(|run| run.ends_with(name));
        let step = action["runs"]["steps"].as_array().unwrap().iter().find(is_named).unwrap();
        let mut bash = self.project.program("bash");
        bash.args(["-ec", step["run"].as_str().unwrap()]).envs(&values);
        for (variable, expression) in step["env"].as_object().into_iter().flatten() {
            bash.env(variable, values[expression.as_str().unwrap().trim_matches(['$', '{', '}', ' '])]);
        }
        bash.env("RUNNER_TEMP", self.runner.root.join("temp"));
        for file in ["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
            self.runner.write(file, "");
            bash.env(file, self.runner.root.join(file));
        }
        Ran::of(&mut bash, b"")
    }

    /// The cache key with which the download asks for a build, or nothing if it has installed the program.
    fn download(&self, given: &[(&str, &str)]) -> String {
        self.step("download", given).exits(0);
        let output = self.runner.read("GITHUB_OUTPUT");
        assert_eq!(output.is_empty(), !self.installed().is_empty());
        output
    }
}

/// Serves the files in `folder` until the tests end, and gives the address.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap().trim_start_matches('/');
            let (status, body) = match fs::read(folder.join(path)) {
                Ok(body) => ("200 OK", body),
                Err(_) => ("404 Not Found", Vec::new()),
            };
            let head = format!("HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.into_bytes(), body].concat()).unwrap();
        }
    });
    address
}

#[test]
fn each_runner_gets_its_own_program_on_the_path() {
    let job = Job::new();
    for (system, processor, target) in [
        ("Linux", "X64", "x86_64-unknown-linux-gnu"),
        ("macOS", "ARM64", "aarch64-apple-darwin"),
        ("Windows", "X64", "x86_64-pc-windows-msvc"),
    ] {
        assert_eq!(job.download(&[("RUNNER_OS", system), ("RUNNER_ARCH", processor)]), "");
        assert!(job.installed().contains(target), "{}", job.installed());
        assert_eq!(
            Path::new(job.runner.read("GITHUB_PATH").trim()),
            job.runner.root.join("temp/famfile/bin")
        );
    }
}

#[test]
fn an_archive_with_the_wrong_checksum_or_none_at_all_fails_the_job() {
    let job = Job::new();
    let archive = job.release().join(LINUX_ARCHIVE);
    fs::copy(job.release().join("famfile-aarch64-apple-darwin.tar.gz"), &archive).unwrap();
    job.step("download", &[]).exits(2).says("has the wrong checksum");
    assert_eq!(job.installed(), "");

    fs::remove_file(archive).unwrap();
    job.step("download", &[]).exits(2).says("cannot download");
}

#[test]
fn a_ref_that_is_the_commit_of_a_release_gets_that_release() {
    assert_eq!(Job::new().download(&[("github.action_ref", COMMIT)]), "");
}

#[test]
fn without_a_release_for_the_ref_and_the_runner_it_asks_for_a_build() {
    let job = Job::new();
    let key = job.download(&[("github.action_ref", "main")]);
    assert!(key.starts_with("cache-key=famfile-Linux-X64-"), "{key}");
    assert_eq!(job.download(&[("github.action_ref", &COMMIT.replace('0', "f"))]), key);
    assert_eq!(job.download(&[("github.action_repository", ""), ("github.action_ref", "")]), key);
    assert!(job.download(&[("RUNNER_ARCH", "ARM")]).starts_with("cache-key=famfile-Linux-ARM-"));
    fs::remove_file(job.release().join("SHA256SUMS")).unwrap();
    assert_eq!(job.download(&[]), key);
}

#[test]
fn a_build_is_of_the_actions_own_source_and_is_cached_until_that_changes() {
    let job = Job::new();
    for file in ["action/run", "release/version"] {
        job.runner.write(&format!("source/{file}"), fs::read(repository().join(file)).unwrap());
        let executable = fs::Permissions::from_mode(0o755);
        fs::set_permissions(job.runner.root.join("source").join(file), executable).unwrap();
    }
    let package = "name = \"famfile\"\nversion = \"9.0.0\"\n";
    job.runner.write("source/Cargo.toml", format!("[package]\n{package}edition = \"2024\"\n"));
    job.runner.write("source/Cargo.lock", format!("version = 4\n\n[[package]]\n{package}"));
    job.runner.write("source/SKILL.md", "");
    job.runner.write("source/src/main.rs", "fn main() {}");

    let source = job.runner.root.join("source");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let path = format!("{}:{}", toolchain.display(), std::env::var("PATH").unwrap());
    let given = [
        ("github.action_ref", "main"),
        ("GITHUB_ACTION_PATH", source.to_str().unwrap()),
        ("PATH", &path),
        ("inputs.install-only", "true"),
    ];
    let first_key = job.download(&given);
    job.runner.write("source/src/main.rs", "fn main() { println!(\"built from source\") }");
    assert_ne!(job.download(&given), first_key);
    job.step("build", &given).exits(0);
    job.step("gate", &given).exits(0).says("built from source");
}

#[test]
fn the_gate_imports_writes_the_summary_and_is_strict_unless_told_otherwise() {
    let job = Job::new();
    job.download(&[]);
    job.project.keep_the_example_session();
    job.step("gate", &[("inputs.install-only", "true")]).exits(0);
    assert!(!job.project.root.join(".famfile").exists());

    job.step("gate", &[]).exits(1).says("1 failed");
    assert_eq!(job.runner.read("GITHUB_STEP_SUMMARY"), job.project.ok("report --all").out);
    job.step("gate", &[("inputs.strict", "false")]).exits(0);
    job.step("gate", &[("inputs.strict", "yes")]).exits(2).says("strict must be true or false");

    job.project.ok("spawn late 'Still at work' --thread other");
    job.step("gate", &[("inputs.strict", "false")]).exits(1).says("Still at work");
}

#[test]
fn a_job_with_no_family_passes_only_if_that_is_allowed() {
    let job = Job::new();
    job.download(&[]);
    job.step("gate", &[]).exits(2);
    job.step("gate", &[("inputs.allow-missing", "true")]).exits(0);
}

#[test]
fn a_failed_import_fails_the_job_and_is_named_in_the_summary() {
    let job = Job::new();
    job.download(&[]);
    job.project.all(&["spawn a Audit", "close a fine"]);
    fs::remove_dir_all(job.project.root.join("home/.claude")).unwrap();
    job.step("gate", &[]).exits(2).says("all children closed");
    assert!(job.runner.read("GITHUB_STEP_SUMMARY").starts_with("**The import failed"));
    job.step("gate", &[("inputs.import", "false")]).exits(0);
}

#[test]
fn a_release_needs_the_tag_of_its_version() {
    let check =
        |tag| Ran::of(Project::new().program("bash").arg(repository().join("release/version")).arg(tag), b"");
    check(TAG).exits(0);
    check("v0.0.1").exits(1).says(TAG);
}
