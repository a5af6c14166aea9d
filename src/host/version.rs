//! Asks a host's program for its version, for `doctor`.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::Host;

/// A host that is written in JavaScript can take seconds to start.
const TIMEOUT: Duration = Duration::from_secs(10);
const MOST_OUTPUT_BYTES: u64 = 4096;

/// The version that the program of `host` prints. `None` if it is not on the `PATH`, or prints none in time.
pub fn installed_version(host: Host) -> Option<String> {
    let mut command = Command::new(which::which(host.name()).ok()?);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = command.spawn().ok()?;
    let stdout = process.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut output = Vec::new();
        let _ = stdout.take(MOST_OUTPUT_BYTES).read_to_end(&mut output);
        let _ = sender.send(output);
    });
    let output = receiver.recv_timeout(TIMEOUT);
    let _ = process.kill();
    let _ = process.wait();
    version_in(&String::from_utf8_lossy(&output.ok()?)).map(str::to_owned)
}

/// The first word of `output` that has the form of a version, such as `2.2.5` in `opencode v2.2.5`.
fn version_in(output: &str) -> Option<&str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+');
    let mut words =
        output.split(|c| !is_in_word(c)).map(|word| word.trim_start_matches('v').trim_end_matches('.'));
    words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_among_other_words() {
        assert_eq!(version_in("2.1.358 (Claude Code)\n"), Some("2.1.358"));
        assert_eq!(version_in("opencode v2.2.5\n"), Some("2.2.5"));
        assert_eq!(version_in("codex-cli 0.178.0-alpha.2\r\n"), Some("0.178.0-alpha.2"));
        assert_eq!(version_in("GitHub Copilot CLI 1.0.102.\nRun 'copilot update'"), Some("1.0.102"));
        assert_eq!(version_in("error 127: not found"), None);
    }
}
