//! Times: `Timestamp` is an exact moment, and `Time` is what a person may have typed into a cell.
//!
//! A time of day without a date takes its date from the file's `Last updated`. Times give ages and order, and never
//! affect whether a child counts as closed.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, SecondsFormat, TimeDelta, Timelike, Utc};

use crate::base::error::{Error, Result};
use crate::base::text::shorten;
use crate::markdown::syntax::escape::unwrapped;

/// A moment. It parses from RFC 3339, and displays in UTC to the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(DateTime<Utc>);

impl Timestamp {
    /// The system's clock.
    pub fn now() -> Self {
        Self(Utc::now())
    }

    /// When a file was last changed. `None` if that lies outside the calendar.
    pub(crate) fn of_file(metadata: &std::fs::Metadata) -> Option<Self> {
        let since = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
        DateTime::from_timestamp(since.as_secs().try_into().ok()?, since.subsec_nanos()).map(Self)
    }

    /// The moment `millis` milliseconds after 1970 began. `None` if that lies outside the calendar.
    #[cfg(feature = "cli")]
    pub(crate) fn from_millis(millis: i64) -> Option<Self> {
        DateTime::from_timestamp_millis(millis).map(Self)
    }

    pub(crate) fn system_time(self) -> std::time::SystemTime {
        self.0.into()
    }

    pub(crate) fn to_the_millisecond(self) -> String {
        self.0.to_rfc3339_opts(SecondsFormat::Millis, true)
    }

    /// Its day in UTC.
    pub(crate) fn date(self) -> NaiveDate {
        self.0.date_naive()
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0.timestamp()
    }

    /// How long before `now` this is; zero if it is later.
    pub(crate) fn age(self, now: Self) -> Duration {
        (now.0 - self.0).to_std().unwrap_or_default()
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        DateTime::parse_from_rfc3339(text).map(|time| Self(time.to_utc())).map_err(|_| {
            Error::usage(format!("`{}` is not an RFC 3339 time", shorten(text, 40)))
                .hint("write it like 2026-09-02T10:14:00Z")
        })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

/// A time in a cell or a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Dated(Timestamp),
    /// A time of day, in UTC.
    Alone(NaiveTime),
}

impl Time {
    /// Reads a date, a time of day, or both. A time without a zone is in UTC.
    pub fn parse(markdown: &str) -> Option<Self> {
        let text = unwrapped(markdown);
        if !text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        if let Ok(time) = DateTime::parse_from_rfc3339(&text) {
            return Some(Self::Dated(Timestamp(time.to_utc())));
        }
        let has_four_digit_year = text.find('-') == Some(4);
        let dated =
            if has_four_digit_year { NaiveDate::parse_and_remainder(&text, "%Y-%m-%d").ok() } else { None };
        let Some((date, rest)) = dated else {
            return time_of_day(&text).map(|(time, zone)| Self::Alone(time - zone));
        };
        let (time, zone) = match rest.strip_prefix(|c: char| c == 'T' || c == 't' || c.is_whitespace()) {
            Some(time) => time_of_day(time)?,
            None => (rest.is_empty().then_some(NaiveTime::MIN)?, FixedOffset::east_opt(0)?),
        };
        Some(Self::Dated(Timestamp(date.and_time(time).checked_sub_offset(zone)?.and_utc())))
    }

    /// The moment that it means. For a time of day that is its latest occurrence not after `anchor`, or `None`
    /// without an anchor.
    pub fn resolve(self, anchor: Option<Timestamp>) -> Option<Timestamp> {
        match self {
            Self::Dated(stamp) => Some(stamp),
            Self::Alone(time) => {
                let anchor = anchor?.0;
                let same_day = anchor.date_naive().and_time(time).and_utc();
                if same_day <= anchor {
                    return Some(Timestamp(same_day));
                }
                same_day.checked_sub_signed(TimeDelta::days(1)).map(Timestamp)
            }
        }
    }

    /// The latest moment that a time of day can mean in a file whose `Last updated` field is `last_updated`.
    ///
    /// People add rows without touching that field, so this is eight hours after it. If the field is only a date, it
    /// is the end of that day.
    pub fn anchor(last_updated: &str) -> Option<Timestamp> {
        let is_a_date = !last_updated.contains(':');
        let ahead = if is_a_date { TimeDelta::days(1) - TimeDelta::seconds(1) } else { TimeDelta::hours(8) };
        Self::parse(last_updated)?.resolve(None)?.0.checked_add_signed(ahead).map(Timestamp)
    }

    /// The time in a cell, if it is a time of day with no date.
    pub fn alone(markdown: &str) -> Option<Self> {
        let starts_with_a_year =
            markdown.get(..5).is_some_and(|start| start.ends_with('-') && !start.contains(':'));
        if starts_with_a_year {
            None
        } else {
            Self::parse(markdown).filter(|time| matches!(time, Self::Alone(_)))
        }
    }

    /// If `markdown` is a time of day, the full time that it means given `anchor`.
    pub fn with_date(markdown: &str, anchor: Option<Timestamp>) -> Option<String> {
        Some(Self::alone(markdown)?.resolve(anchor)?.to_string())
    }

    /// Whether two `spawned_at` cells can mean one moment: a time alone matches that time on any date.
    pub fn cells_match(one: &str, other: &str) -> bool {
        let seconds = |time: Self| match time {
            Self::Dated(stamp) => stamp.0.num_seconds_from_midnight(),
            Self::Alone(time) => time.num_seconds_from_midnight(),
        };
        one == other
            || match (Self::parse(one), Self::parse(other)) {
                (Some(Self::Dated(one)), Some(Self::Dated(other))) => one == other,
                (Some(one), Some(other)) => seconds(one) == seconds(other),
                _ => false,
            }
    }
}

fn time_of_day(text: &str) -> Option<(NaiveTime, FixedOffset)> {
    let (time, zone) = ["%H:%M:%S%.f", "%H:%M"]
        .iter()
        .find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let zone = match zone.trim_start() {
        "" | "Z" | "z" | "UTC" => FixedOffset::east_opt(0),
        offset if offset.len() <= "+00:00".len() => offset.parse().ok(),
        _ => None,
    };
    Some((time, zone?))
}

impl serde::Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_the_millisecond())
    }
}

impl<'de> serde::Deserialize<'de> for Timestamp {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
