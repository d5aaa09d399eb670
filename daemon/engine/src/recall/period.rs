//! The day, month or year that a query asks about.

use std::ops::Range;

use jiff::{
    Span,
    civil::{Date, date as date_of},
};
use waymark_protocol::DAY_MILLIS;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// What happened on one day is often written down in the week after.
const DAYS_AFTER: i64 = 7;

/// When records about the first date in `text` would have been saved, in Unix milliseconds.
pub fn named_in(text: &str) -> Option<Range<i64>> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || c == ',')
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty() && *word != "of")
        .collect();
    let (first, length) = (0..words.len()).find_map(|at| date_at(&words[at..]))?;
    let millis = |date: Date| date.duration_since(date_of(1970, 1, 1)).as_secs() * 1000;
    Some(millis(first)..millis(first.checked_add(length).ok()?) + DAYS_AFTER * DAY_MILLIS)
}

fn date_at(words: &[&str]) -> Option<(Date, Span)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse().ok().filter(|year| (1970..2200).contains(year));
    let day = |at| word(at).trim_end_matches(char::is_alphabetic).parse().ok();
    let month = |at| {
        let is_named = |name: &&str| word(at).len() >= 3 && name.starts_with(word(at));
        MONTHS.iter().position(is_named).map(|index| index as i8 + 1)
    };
    let date =
        |year: Option<i16>, month: Option<i8>, day: Option<i8>| Date::new(year?, month?, day?).ok();

    // With a time after it, a date is a line of a log and not what is asked about.
    let is_iso = word(0).len() == 10 && word(0).contains('-') && !word(1).contains(':');
    let one_day = (is_iso.then(|| word(0).parse().ok()).flatten())
        .or_else(|| date(year(2), month(1), day(0)))
        .or_else(|| date(year(2), month(0), day(1)));
    let whole_year =
        if matches!(word(0), "in" | "during") { date(year(1), Some(1), Some(1)) } else { None };
    (one_day.map(|first| (first, Span::new().days(1))))
        .or_else(|| date(year(1), month(0), Some(1)).map(|first| (first, Span::new().months(1))))
        .or_else(|| whole_year.map(|first| (first, Span::new().years(1))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates_as_people_write_them() {
        const MAY_FIRST: i64 = 1_682_899_200_000;
        for (text, days) in [
            ("what broke on 8 May 2023?", Some((7, 1))),
            ("the 8th of May, 2023", Some((7, 1))),
            ("May 8th,2023", Some((7, 1))),
            ("decided (2023-05-08)", Some((7, 1))),
            ("in May 2023", Some((0, 31))),
            ("jun 2023", Some((31, 30))),
            ("during 2023", Some((-120, 365))),
            ("2023-05-08 17:11:53 ERROR", None),
            ("it may take 2023 ms", None),
            ("port 2023", None),
        ] {
            let expected = days.map(|(first, length)| {
                MAY_FIRST + first * DAY_MILLIS
                    ..MAY_FIRST + (first + length + DAYS_AFTER) * DAY_MILLIS
            });
            assert_eq!(named_in(text), expected, "{text}");
        }
    }
}
