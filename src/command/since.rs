//! The value of `--since`: a duration before now, or a date.

use std::str::FromStr;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::text::shorten;
use crate::markdown::read::timestamp::{Time, Timestamp};

/// How far back to look.
#[derive(Debug, Clone, Copy)]
pub enum Since {
    Ago(Duration),
    Moment(Time),
}

impl FromStr for Since {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let duration = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
        Time::parse(text).map(Self::Moment).or(duration.ok().map(Self::Ago)).ok_or_else(|| {
            Error::usage(format!("`{}` is neither a duration nor a date", shorten(text, 40)))
                .hint("write it like 3d, 2026-09-02 or 2026-09-02T14:00+02:00")
        })
    }
}

impl Since {
    /// Whether `time` is recent enough. An unknown time counts as recent, so that nothing is hidden for lack of one.
    pub fn includes(self, time: Option<Timestamp>, now: Timestamp) -> bool {
        time.is_none_or(|time| match self {
            Self::Ago(duration) => time.age(now) <= duration,
            Self::Moment(moment) => Some(time) >= moment.resolve(Some(now)),
        })
    }
}
