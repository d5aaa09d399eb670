//! The table of costs, each beside its target.

use std::collections::HashMap;

use anyhow::Result;

use crate::report::{self, Times, figure, resident_megabytes};

/// The first size of store is held to the fixed targets. At a later one, each figure may have grown
/// as much as the store has.
#[derive(Default)]
pub struct Costs {
    records: usize,
    /// By the name of the row: the size at which it was first measured, and the figure.
    first: HashMap<String, (usize, f64)>,
}

/// The most that a figure may be.
pub struct Limit {
    value: f64,
    /// How it follows from the floor; empty if it is fixed.
    rule: &'static str,
}

impl Limit {
    pub fn fixed(value: f64) -> Option<Self> {
        Some(Self { value, rule: "" })
    }

    pub fn by(rule: &'static str, value: f64) -> Option<Self> {
        Some(Self { value, rule })
    }
}

impl Costs {
    pub fn begin(&mut self, records: usize) {
        self.records = records;
        let columns = ["", "median (p95)", "floor", "target", "met"];
        report::heading(&format!("Cost at {records} records"), &columns);
    }

    pub fn is_at_first_size(&self) -> bool {
        self.first.values().all(|(records, _)| *records == self.records)
    }

    pub fn time(&mut self, name: &str, times: &Times, floor: &str, limit: Option<Limit>) {
        self.row(name, &times.to_string(), (times.median(), "ms"), floor, limit);
    }

    pub fn memory(&mut self, name: &str, pid: u32, limit: f64) -> Result<()> {
        self.megabytes(name, resident_megabytes(pid)?, Limit::fixed(limit));
        Ok(())
    }

    pub fn megabytes(&mut self, name: &str, value: f64, limit: Option<Limit>) {
        self.row(name, &format!("{} MB", figure(value)), (value, "MB"), "", limit);
    }

    fn row(
        &mut self,
        name: &str,
        shown: &str,
        (value, unit): (f64, &str),
        floor: &str,
        limit: Option<Limit>,
    ) {
        let (records, first) = *self.first.entry(name.into()).or_insert((self.records, value));
        let growth = self.records as f64 / records as f64;
        let target = match limit {
            _ if growth > 1.0 => Some((format!("{growth} × {} = ", figure(first)), growth * first)),
            Some(Limit { value, rule: "" }) => Some((String::new(), value)),
            limit => limit.map(|Limit { value, rule }| (format!("{rule} = "), value)),
        };
        let (target, verdict) = target.map_or_else(Default::default, |(rule, most)| {
            (format!("{rule}{} {unit}", figure(most)), report::verdict(value <= most))
        });
        report::row(&[name, shown, floor, &target, verdict]);
    }
}
