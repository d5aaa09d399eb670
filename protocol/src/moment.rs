//! Days and times as people name them: "tuesday", "3 days ago" or 2026-03-01.

use jiff::{
    Span,
    civil::{Date, Weekday},
    tz::TimeZone,
};

use crate::{Error, Result, Timestamp, text};

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A whole day on the person's clock, or one instant of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub day: Date,
    pub start: Timestamp,
    /// The start of the next day. For an instant it is `start`.
    pub end: Timestamp,
}

/// Which Tuesday "tuesday" is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    /// The latest, which may be today.
    Past,
    /// The first after today.
    Future,
}

impl Moment {
    pub fn parse(given: &str, tense: Tense, now: Timestamp, zone: &TimeZone) -> Result<Self> {
        let day_of = |time: Timestamp| zone.to_datetime(time.to_jiff()).date();
        let not_understood = || {
            Error::invalid(format!(
                "{:?} is not a day or a time with one meaning; write it as 2026-03-01, \
                 \"2026-03-01 09:30\", yesterday, tuesday or \"3 days ago\"",
                text::shorten(given, 40)
            ))
        };
        if let Some(day) = day_in_words(given, tense, day_of(now)) {
            return Self::whole(day, zone).ok_or_else(not_understood);
        }
        let time = Timestamp::parse_in(given, zone).map_err(|_| not_understood())?;
        match Self::whole(day_of(time), zone) {
            Some(day) if day.start == time && !given.contains(':') => Ok(day),
            _ => Ok(Self { day: day_of(time), start: time, end: time }),
        }
    }

    /// Where clocks change, a day is not 24 hours long.
    fn whole(day: Date, zone: &TimeZone) -> Option<Self> {
        let start_of = |day: Date| {
            let start = day.to_zoned_datetime(zone.clone()).ok()?;
            Some(Timestamp::from_millis(start.timestamp().as_millisecond()))
        };
        Some(Self { day, start: start_of(day)?, end: start_of(day.tomorrow().ok()?)? })
    }
}

fn day_in_words(given: &str, tense: Tense, today: Date) -> Option<Date> {
    let given = given.to_lowercase();
    match given.split_whitespace().collect::<Vec<_>>()[..] {
        ["today"] => Some(today),
        ["yesterday"] => today.yesterday().ok(),
        ["tomorrow"] => today.tomorrow().ok(),
        ["last", name] => today.nth_weekday(-1, weekday(name)?).ok(),
        ["next", name] => today.nth_weekday(1, weekday(name)?).ok(),
        [name] if tense == Tense::Future => today.nth_weekday(1, weekday(name)?).ok(),
        [name] => today.tomorrow().ok()?.nth_weekday(-1, weekday(name)?).ok(),
        [count, unit, "ago"] => today.checked_sub(span(count, unit)?).ok(),
        ["in", count, unit] => today.checked_add(span(count, unit)?).ok(),
        _ => None,
    }
}

/// By its English name, or three or more of its first letters.
fn weekday(name: &str) -> Option<Weekday> {
    let place = WEEKDAYS.iter().position(|whole| name.len() >= 3 && whole.starts_with(name))?;
    Weekday::from_monday_zero_offset(place as i8).ok()
}

fn span(count: &str, unit: &str) -> Option<Span> {
    let count: u16 = if count == "a" { 1 } else { count.parse().ok()? };
    match unit.strip_suffix('s').unwrap_or(unit) {
        "day" => Span::new().try_days(count).ok(),
        "week" => Span::new().try_weeks(count).ok(),
        "month" => Span::new().try_months(count).ok(),
        "year" => Span::new().try_years(count).ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It is a Tuesday evening in New York, and Wednesday in UTC. Clocks went forward on Sunday.
    fn read(given: &str, tense: Tense) -> Result<Moment> {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        Moment::parse(given, tense, "2026-03-11T02:00:00Z".parse().unwrap(), &zone)
    }

    #[test]
    fn words_name_days_on_the_persons_clock() {
        for (given, tense, day) in [
            ("today", Tense::Past, "2026-03-10"),
            (" Yesterday", Tense::Past, "2026-03-09"),
            ("tuesday", Tense::Past, "2026-03-10"),
            ("last Tuesday", Tense::Past, "2026-03-03"),
            ("wed", Tense::Past, "2026-03-04"),
            ("wed", Tense::Future, "2026-03-11"),
            ("tuesday", Tense::Future, "2026-03-17"),
            ("2 weeks ago", Tense::Past, "2026-02-24"),
            ("in a month", Tense::Future, "2026-04-10"),
        ] {
            assert_eq!(read(given, tense).unwrap().day.to_string(), day, "{given}");
        }
        for given in ["", "t", "last week", "01/02/2026", "-1 days ago", "60000 years ago"] {
            assert!(read(given, Tense::Past).is_err(), "{given}");
        }
    }

    #[test]
    fn a_day_lasts_until_the_next_begins_and_a_time_not_at_all() {
        let limits = |given: &str| {
            let moment = read(given, Tense::Past).unwrap();
            [moment.start.to_string(), moment.end.to_string()]
        };
        let short_day = ["2026-03-08T05:00:00.000Z", "2026-03-09T04:00:00.000Z"];
        assert_eq!(limits("sunday"), short_day);
        assert_eq!(limits("8 March 2026"), short_day);
        assert_eq!(limits("2026-03-08 00:00"), [short_day[0]; 2]);
        assert_eq!(limits("1772357400"), ["2026-03-01T09:30:00.000Z"; 2]);
    }
}
