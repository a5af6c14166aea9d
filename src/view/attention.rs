//! What a child asks of whoever reads about it, and the one order of urgency.

/// Why a child is worth a look. The variants run from the most urgent to the least, and every list sorts by them.
///
/// Work that has begun comes before any planned row, so that a long plan cannot crowd it out of a short list. A stuck row
/// loses little by that, since the failure that it waits for is near the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attention {
    /// Contact was lost, so nobody knows what it did.
    Lost,
    /// It failed, wholly or in part, and has been neither dismissed nor redone with success.
    Failed,
    /// It has a result that nobody has accepted, in its row or in the history.
    Review,
    /// It is running, and has given no sign of life for too long.
    Stale,
    Running,
    /// It is planned, and can never start as things stand.
    Stuck,
    /// It is planned, and can start now.
    Ready,
    /// It is planned, and waits for work that is still under way.
    Waiting,
    /// Its status cell holds no known word. The family has a doubt that says so.
    UnknownStatus,
    /// It is closed, but its result is missing or a remark speaks against it.
    Unproven,
    Cancelled,
    /// It is accepted, but its receipt has a flag.
    Flagged,
    /// It is a plain success, or has been dismissed.
    Nothing,
}

impl Attention {
    /// The word for an open child that will stay open until someone acts. It is also the value of `needs` in JSON.
    pub fn need(self) -> Option<&'static str> {
        match self {
            Self::Lost => Some("lost"),
            Self::Review => Some("review"),
            Self::Stale => Some("stale"),
            Self::Stuck => Some("stuck"),
            _ => None,
        }
    }

    /// Whether the child is open, and will stay open until someone acts.
    pub fn needs_action(self) -> bool {
        self.need().is_some()
    }
}
