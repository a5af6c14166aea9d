//! How a tool call ended. A call that the host or the user did not allow is told apart from one that ran and failed.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallOutcome {
    Succeeded,
    Failed,
    Refused,
}

/// What hosts say near the start of the error of a call that they did not let run. A command's own "Permission denied" is not
/// among them.
const REFUSALS: [&str; 14] = [
    "Permission to use ",
    "Permission for this ",
    "requested permissions to ",
    "The user doesn't want to ",
    "requires approval",
    "hook error: ",
    "denied this tool",
    "approval request failed",
    "rejected by user",
    "user rejected ",
    "denied by policy",
    "permission was declined",
    "could not request permission",
    "prevents you from using this",
];

impl CallOutcome {
    /// The outcome of a call that ran.
    pub fn of_run(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Succeeded }
    }

    /// The outcome of a call that gave `error`, which may be text or JSON.
    pub fn of_error(error: &str) -> Self {
        const HEAD_BYTES: usize = 400;
        let head = &error[..error.floor_char_boundary(HEAD_BYTES)];
        let has_run = head.contains("Exit code");
        if !has_run && REFUSALS.iter().any(|words| head.contains(words)) {
            Self::Refused
        } else {
            Self::Failed
        }
    }
}
