//! The store in figures.

use std::{cmp::Reverse, hash::Hash, path::Path};

use foldhash::HashMap;
use jiff::{ToSpan, tz::TimeZone};
use waymark_engine::store::{Doc, Filter};
use waymark_protocol::{
    Error, Result, Standing, Timestamp,
    ops::{
        Scope,
        inspector::{Day, GetOverview, Overview, Tally},
    },
};

use super::recalls;
use crate::call::Call;

const DAYS: u16 = 30;

pub(super) fn overview(call: &Call, get: GetOverview) -> Result<Overview> {
    let mut calendar =
        Calendar::ending(call.now(), get.days.unwrap_or(DAYS)).map_err(Error::internal)?;
    let filter = Filter { standings: Vec::new(), ..call.filter(&Scope::default())? };
    let (mut standings, mut agents, mut facets) =
        (Tallies::default(), Tallies::default(), Tallies::default());
    call.read(|snapshot| {
        let (numbers, recalls) = (snapshot.select(&filter)?, recalls::all(call, snapshot)?);
        let docs = snapshot.docs();
        for doc in numbers.iter().map(|number| &docs[*number as usize]) {
            standings.add(doc.standing(), doc);
            facets.add(doc.facet, doc);
            if doc.standing() != Standing::Activity {
                agents.add(doc.harness, doc);
            }
            match (calendar.day_of(doc), doc.standing()) {
                (Some(day), Standing::Captured) => day.captures += 1,
                (Some(day), Standing::Approved | Standing::Unreviewed | Standing::Pending) => {
                    day.saves += 1
                }
                _ => {}
            }
        }
        for recall in recalls {
            calendar
                .day_of(&docs[recall.doc as usize])
                .into_iter()
                .for_each(|day| day.recalls += 1);
        }
        drop(docs);

        let (store, doc_table) = (&call.daemon.store, snapshot.doc_table());
        Ok(Overview {
            log_bytes: size(&store.paths().log()),
            index_bytes: size(&store.index_file())
                + size(&store.index_file().with_extension("sqlite-wal")),
            standings: standings.named(|standing| Some(standing.name())),
            agents: agents.named(|label| doc_table.label(label)),
            facets: facets.named(|label| doc_table.label(label)),
            days: calendar.days,
        })
    })
}

fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

/// For each key, how many records have it and when the last was changed.
struct Tallies<K>(HashMap<K, (usize, i64)>);

impl<K> Default for Tallies<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq> Tallies<K> {
    fn add(&mut self, key: K, doc: &Doc) {
        let (records, last) = self.0.entry(key).or_insert((0, doc.updated));
        (*records, *last) = (*records + 1, doc.updated.max(*last));
    }

    /// Those that have a name, the largest first.
    fn named<'a>(self, name: impl Fn(K) -> Option<&'a str>) -> Vec<Tally> {
        let tally = |(key, (records, last))| {
            Some(Tally {
                name: name(key)?.to_owned(),
                records,
                last_at: Timestamp::from_millis(last),
            })
        };
        let mut tallies: Vec<_> = self.0.into_iter().filter_map(tally).collect();
        tallies.sort_by_key(|tally| (Reverse(tally.records), tally.name.clone()));
        tallies
    }
}

/// A run of local days, which are not all 24 hours long.
struct Calendar {
    days: Vec<Day>,
    /// When each day begins, and then when the last one ends.
    borders: Vec<i64>,
}

impl Calendar {
    fn ending(now: Timestamp, count: u16) -> Result<Self, jiff::Error> {
        let zone = TimeZone::system();
        let first = zone
            .to_datetime(now.to_jiff())
            .date()
            .checked_sub(i32::from(count).days())?
            .tomorrow()?;
        let dates: Vec<_> = first.series(1.day()).take(usize::from(count) + 1).collect();
        let begins = |date: &jiff::civil::Date| {
            Ok(date.to_zoned_datetime(zone.clone())?.timestamp().as_millisecond())
        };
        Ok(Self {
            days: dates
                .iter()
                .take(count.into())
                .map(|date| Day { date: date.to_string(), ..Day::default() })
                .collect(),
            borders: dates.iter().map(begins).collect::<Result<_, jiff::Error>>()?,
        })
    }

    fn day_of(&mut self, doc: &Doc) -> Option<&mut Day> {
        self.days
            .get_mut(self.borders.partition_point(|border| *border <= doc.created).checked_sub(1)?)
    }
}
