//! Counts of the store's records, in all and by day.

use std::{cmp::Reverse, path::Path};

use foldhash::HashMap;
use jiff::{ToSpan, tz::TimeZone};
use waymark_engine::store::{Doc, Filter};
use waymark_protocol::{
    Error, Result, Standing, Timestamp,
    ops::inspector::{Day, GetOverview, Overview, Tally},
};

use crate::{call::Call, project_files, sessions::recalls};

const DAYS: u16 = 30;

pub(super) fn overview(call: &Call, get: GetOverview) -> Result<Overview> {
    let mut calendar =
        Calendar::ending(call.now(), get.days.unwrap_or(DAYS)).map_err(Error::internal)?;
    let filter = Filter { standings: Vec::new(), ..call.visible()? };
    let (mut standings, mut agents, mut facets) =
        (HashMap::default(), HashMap::default(), HashMap::default());
    call.read(|snapshot| {
        let numbers = snapshot.select(&filter)?;
        let recalls = recalls::all(call, snapshot)?;
        let docs = snapshot.docs();
        for doc in numbers.iter().map(|number| &docs[*number as usize]) {
            *standings.entry(doc.standing()).or_default() += 1;
            *facets.entry(doc.facet).or_default() += 1;
            if doc.standing() != Standing::Activity {
                *agents.entry(doc.harness).or_default() += 1;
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
            if let Some(day) = calendar.day_of(&docs[recall.doc as usize]) {
                day.recalls += 1;
            }
        }
        drop(docs);

        let entries = project_files::entries(call, &filter)?;
        let store = &call.daemon.store;
        let doc_table = snapshot.doc_table();
        let mut facets: HashMap<_, usize> =
            facets.into_iter().map(|(label, count)| (doc_table.label(label), count)).collect();
        for entry in &entries {
            *standings.entry(entry.record.standing()).or_default() += 1;
            *facets.entry(entry.record.facet_name()).or_default() += 1;
        }
        Ok(Overview {
            log_bytes: size(&store.paths().log()),
            index_bytes: size(&store.index_file())
                + size(&store.index_file().with_extension("sqlite-wal")),
            standings: tallies(standings, |standing: Standing| Some(standing.name())),
            agents: tallies(agents, |label| doc_table.label(label)),
            facets: tallies(facets, |name| name),
            days: calendar.days,
        })
    })
}

fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

/// The counts whose keys have a name, the largest first.
fn tallies<'a, K>(counts: HashMap<K, usize>, name: impl Fn(K) -> Option<&'a str>) -> Vec<Tally> {
    let tally = |(key, records)| Some(Tally { name: name(key)?.to_owned(), records });
    let mut tallies: Vec<_> = counts.into_iter().filter_map(tally).collect();
    tallies.sort_by_key(|tally| (Reverse(tally.records), tally.name.clone()));
    tallies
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
