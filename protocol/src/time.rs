//! Instants, written as Pathmark writes them: ISO 8601 in UTC with milliseconds.

use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use jiff::{civil, tz::TimeZone};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Error;

pub const DAY_MILLIS: i64 = 86_400_000;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The time of an entry that has no date, or none that can be read.
    pub const UNKNOWN: Self = Self(0);

    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    /// Milliseconds since 1970, held within the years 1 to 9999 so that every value can be read back.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(-62_135_596_800_000, jiff::Timestamp::MAX.as_second() * 1000))
    }

    /// When a file was last changed.
    pub fn of_file(path: &std::path::Path) -> Option<Self> {
        let time = jiff::Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?;
        Some(Self::from_millis(time.as_millisecond()))
    }

    /// Seconds or milliseconds since 1970. The two cannot be confused between 1973 and the year 5000.
    pub fn from_epoch(number: f64) -> Self {
        let millis = if number.abs() < 1e11 { number * 1000.0 } else { number };
        Self::from_millis(millis.round() as i64)
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    #[must_use]
    pub fn plus_days(self, days: i64) -> Self {
        Self::from_millis(self.0.saturating_add(days.saturating_mul(DAY_MILLIS)))
    }

    #[must_use]
    pub fn minus_days(self, days: u32) -> Self {
        self.plus_days(-i64::from(days))
    }

    /// Time since `earlier`; zero if that lies ahead, as it can when a clock is set back.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }

    pub fn days_since(self, earlier: Self) -> f64 {
        self.since(earlier).as_secs_f64() / 86_400.0
    }

    /// The day in UTC, which prints as `YYYY-MM-DD`.
    pub fn date(self) -> civil::Date {
        TimeZone::UTC.to_datetime(self.to_jiff()).date()
    }

    pub fn to_jiff(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// The day in UTC as `YYYY-MM-DD`; empty if it is unknown.
    pub fn day(self) -> String {
        if self == Self::UNKNOWN { String::new() } else { self.date().to_string() }
    }

    /// How long ago this was, in words: "just now", "3 days ago".
    pub fn age(self, now: Self) -> String {
        if self == Self::UNKNOWN {
            return "age unknown".into();
        }
        let minutes = now.since(self).as_secs() / 60;
        let days = minutes / (24 * 60);
        let (count, unit) = match (minutes, days) {
            (0, _) => return "just now".into(),
            (..60, _) => (minutes, "minute"),
            (_, 0) => (minutes / 60, "hour"),
            (_, ..60) => (days, "day"),
            (_, ..730) => (days / 30, "month"),
            _ => (days / 365, "year"),
        };
        format!("{} ago", crate::text::counted(count, unit))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}", self.to_jiff())
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    /// A time without a zone is in UTC.
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse_in(text, &TimeZone::UTC)
    }
}

impl Timestamp {
    /// Reads every spelling that has one meaning. A time that names no zone is in `zone`.
    pub fn parse_in(text: &str, zone: &TimeZone) -> Result<Self, Error> {
        let text = text.trim();
        let parsed = parse_iso(text, zone)
            .or_else(|| jiff::fmt::rfc2822::parse(text).ok().map(|zoned| zoned.timestamp()))
            .or_else(|| parse_loose(text, zone));
        if let Some(time) = parsed {
            return Ok(Self::from_millis(time.as_millisecond()));
        }
        match text.parse::<f64>() {
            // Smaller numbers are more likely a year or a count of days than a time in 1970.
            Ok(number) if (1e8..1e14).contains(&number) => Ok(Self::from_epoch(number)),
            _ => Err(Error::invalid(format!(
                "{:?} is not a time with one meaning; write it as 2026-03-01T09:30:00Z or 2026-03-01",
                crate::text::shorten(text, 40)
            ))),
        }
    }
}

fn parse_iso(text: &str, zone: &TimeZone) -> Option<jiff::Timestamp> {
    text.parse().ok().or_else(|| zone.to_timestamp(text.parse().ok()?).ok())
}

/// Year-first dates with other separators, and dates with the month as a word.
fn parse_loose(text: &str, zone: &TimeZone) -> Option<jiff::Timestamp> {
    const DATES: [&str; 8] = [
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y-%m-%d",
        "%d %b %Y",
        "%d %B %Y",
        "%d-%b-%Y",
        "%b %d, %Y",
        "%B %d, %Y",
    ];
    const TIMES: [&str; 7] = [
        "",
        " %H:%M",
        " %H:%M:%S%.f",
        "T%H:%M:%S%.f",
        " %I:%M %p",
        " %I:%M:%S %p",
        " %H:%M:%S%.f %z",
    ];
    let (text, zone) = match ["UTC", "GMT", "Z"].iter().find_map(|utc| text.strip_suffix(utc)) {
        Some(text) => (text, TimeZone::UTC),
        None => (text, zone.clone()),
    };
    let formats =
        DATES.iter().flat_map(|date| TIMES.iter().map(move |time| [*date, time].concat()));
    formats
        .filter_map(|format| jiff::fmt::strtime::parse(format, text.trim_end()).ok())
        // 01/02/24 would otherwise be read as the year 1.
        .filter(|parts| parts.year().is_some_and(|year| year >= 1000))
        .find_map(|parts| {
            parts.to_timestamp().or_else(|_| zone.to_timestamp(parts.to_datetime()?)).ok()
        })
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Timestamp;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a time such as 2026-03-01T09:30:00Z")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Timestamp, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Timestamp, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Timestamp, E> {
                self.visit_str(&number.to_string())
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

impl JsonSchema for Timestamp {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unambiguous_spellings_give_one_instant() {
        for text in [
            "2026-03-01T09:30:00.000Z",
            "2026-03-01T11:30:00+02:00",
            "2026-03-01 09:30:00",
            "2026-03-01 09:30:00 UTC",
            "2026/03/01 09:30",
            "2026-3-1 9:30",
            "Sun, 01 Mar 2026 09:30:00 GMT",
            "March 1, 2026 9:30 AM",
            "1772357400",
            "1772357400000",
        ] {
            let time: Timestamp = text.parse().unwrap();
            assert_eq!(time.to_string(), "2026-03-01T09:30:00.000Z", "{text}");
        }
        assert_eq!("1 Mar 2026".parse::<Timestamp>(), "2026-03-01".parse());
    }

    #[test]
    fn ambiguous_spellings_are_refused() {
        for text in ["01/02/2026", "01/02/24", "30", "2026", "tomorrow", ""] {
            assert!(text.parse::<Timestamp>().is_err(), "{text}");
        }
    }

    #[test]
    fn extreme_values_can_be_read_back() {
        for time in [Timestamp::from_millis(i64::MAX), Timestamp::from_millis(i64::MIN)] {
            assert_eq!(time.to_string().parse(), Ok(time));
        }
    }
}
