//! Days and times on the person's own clock, as flags take them and as they are printed.

use jiff::tz::TimeZone;
use waymark_protocol::{Error, Moment, Result, Tense, Timestamp};

#[derive(Debug, Clone, Copy, clap::Args)]
pub(super) struct Days {
    /// From this day or time on: 2026-03-01, yesterday, tuesday or "3 days ago"
    #[arg(long, value_name = "DAY", value_parser = past)]
    pub(super) since: Option<Moment>,
    /// Up to the end of this day, or up to this time
    #[arg(long, value_name = "DAY", value_parser = past)]
    pub(super) until: Option<Moment>,
}

impl Days {
    /// The first instant that is meant, and the first that no longer is.
    pub(super) fn limits(self) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
        match (self.since, self.until) {
            (Some(since), Some(until)) if since.start >= until.end => Err(Error::invalid(format!(
                "--since ({}) is not before --until ({})",
                since.day, until.day
            ))
            .hint("a weekday means the latest such day; give a date for an earlier one")),
            (since, until) => Ok((since.map(|since| since.start), until.map(|until| until.end))),
        }
    }
}

pub(super) fn past(given: &str) -> Result<Moment> {
    Moment::parse(given, Tense::Past, Timestamp::now(), &TimeZone::system())
}

pub(super) fn future(given: &str) -> Result<Moment> {
    Moment::parse(given, Tense::Future, Timestamp::now(), &TimeZone::system())
}

/// Such as "Tuesday 2026-03-10".
pub(super) fn day(time: Timestamp) -> String {
    formatted(time, "%A %F")
}

/// Such as "09:30".
pub(super) fn hour(time: Timestamp) -> String {
    formatted(time, "%R")
}

/// Such as "2026-03-10 09:30".
pub(super) fn day_and_hour(time: Timestamp) -> String {
    formatted(time, "%F %R")
}

fn formatted(time: Timestamp, format: &str) -> String {
    if time == Timestamp::UNKNOWN {
        return "undated".into();
    }
    TimeZone::system().to_datetime(time.to_jiff()).strftime(format).to_string()
}
