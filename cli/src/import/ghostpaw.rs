//! The beliefs of Ghostpaw Codex, with their certainty, evidence and lineage.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use serde::de::DeserializeOwned;
use waymark_protocol::{
    Error, RecordId, Result,
    ops::beliefs::{Belief, BeliefSource, Dismissal},
};

use super::{
    Source,
    database::Database,
    entry::{Entry, id_in},
    fields::Fields,
    files,
    sink::Sink,
};

const TABLES: [&str; 2] = ["beliefs", "dismissals"];

/// Who replaced whom, by the database's own numbers.
#[derive(Default)]
struct Lineage {
    record_ids: HashMap<i64, String>,
    predecessors: HashMap<i64, Vec<i64>>,
}

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let mut database = Database::open(&files::file_in(path, "codex.db"), "beliefs")?;
    database.track_progress(&TABLES, sink)?;
    let mut lineage = Lineage::default();
    for row in database.table("beliefs")? {
        let Ok(own) = number(&row, "id") else { continue };
        // Ghostpaw uses a number again after a belief was retired.
        let id = id_in(
            Source::Ghostpaw,
            &[&own.to_string(), &row.text("created_at").unwrap_or_default()],
        );
        lineage.record_ids.insert(own, id);
        if let Some(successor) =
            number(&row, "superseded_by").ok().filter(|successor| *successor != own)
        {
            lineage.predecessors.entry(successor).or_default().push(own);
        }
    }
    database.import("beliefs", sink, |_, row| Ok(vec![lineage.belief(row)?]))?;
    database.import("dismissals", sink, |_, row| Ok(vec![lineage.dismissal(row)?]))
}

impl Lineage {
    fn belief(&self, row: &Fields) -> Result<Entry> {
        let own = number(row, "id")?;
        let created = row.required_time("created_at")?;
        let source: BeliefSource = choice(row, "source");
        let belief = Belief {
            source,
            category: choice(row, "category"),
            certainty: row
                .number("certainty")
                .unwrap_or(source.starting_certainty())
                .clamp(0.0, 1.0),
            evidence: row.number("evidence").map_or(1, |evidence| evidence.max(1.0) as u32),
            verified_at: row.time("verified_at")?.unwrap_or(created),
            provenance: row.text("provenance"),
            deferred_until: row.time("deferred_until")?,
            corrections: self.ancestors(own),
            ..Belief::default()
        };
        let entry = Entry::new(Source::Ghostpaw, &[], row.required("claim")?, created);
        let mut entry = entry
            .changed_at(Some(belief.verified_at))
            .labelled(row.text("topic"))
            .with_facet(&belief)?;
        let record = &mut entry.record;
        record.id = self.record_id(own)?;
        record.meta.aliases.push(Belief::alias(own).into());
        record.supersedes =
            self.predecessors.get(&own).and_then(|earlier| self.record_id(earlier[0]).ok());
        if let Ok(successor) = number(row, "superseded_by") {
            record.superseded_by =
                Some(self.record_id(successor).unwrap_or_else(|_| record.id.clone()));
            record.deleted_at = Some(belief.verified_at);
        }
        Ok(entry)
    }

    fn dismissal(&self, row: &Fields) -> Result<Entry> {
        let pair =
            [self.record_id(number(row, "belief_a")?)?, self.record_id(number(row, "belief_b")?)?];
        let until = row.required_time("resurface_after")?;
        let count = row.number("dismiss_count").map_or(1, |count| count as u32);
        // The n-th dismissal hides a pair for 7 × 2^(n-1) days, 90 at most.
        let at = until.minus_days((7 << count.saturating_sub(1).min(4)).min(90));
        let entry =
            Entry::new(Source::Ghostpaw, &["dismissal", &pair[0], &pair[1]], Dismissal::TEXT, at);
        entry.with_facet(&Dismissal {
            pair,
            count,
            resurface_after: Some(until),
            ..Dismissal::default()
        })
    }

    fn record_id(&self, number: i64) -> Result<RecordId> {
        self.record_ids
            .get(&number)
            .map(|id| id.as_str().into())
            .ok_or_else(|| Error::invalid(format!("there is no belief {number}")))
    }

    fn ancestors(&self, own: i64) -> u32 {
        let mut seen = HashSet::from([own]);
        let mut waiting = vec![own];
        while let Some(next) = waiting.pop() {
            let earlier = self.predecessors.get(&next).into_iter().flatten();
            waiting.extend(earlier.filter(|earlier| seen.insert(**earlier)));
        }
        seen.len() as u32 - 1
    }
}

fn number(row: &Fields, column: &str) -> Result<i64> {
    row.required(column)?
        .parse()
        .map_err(|_| Error::invalid(format!("`{column}` is not a whole number")))
}

/// A word that a later release added falls back to the most cautious choice.
fn choice<T: DeserializeOwned + Default>(row: &Fields, column: &str) -> T {
    row.0.get(column).and_then(|word| T::deserialize(word).ok()).unwrap_or_default()
}
