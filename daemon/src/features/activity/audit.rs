//! Measures what is stored against what is recalled. Precision comes from ratings alone.

use std::collections::{HashMap, HashSet};

use waymark_engine::store::{DocNumber, Filter, Sessions, Snapshot};
use waymark_protocol::{
    Record, Result, Standing, Timestamp,
    ops::activity::{
        Ages, Audit, AuditMemory, Coverage, Inventory, Precision, PrecisionStatus, RecallUse,
        Window,
    },
    record::Activity,
};

use crate::{call::Call, sessions::backlog};

const DEFAULT_DAYS: u32 = 30;

pub(super) fn audit(call: &Call, request: AuditMemory) -> Result<Audit> {
    let days = request.days.unwrap_or(DEFAULT_DAYS);
    let start = (days > 0).then(|| call.now().minus_days(days));
    // It gives counts and no text, so every project's sessions count.
    let scope = Filter { sessions: Sessions::All, ..call.filter(&request.scope)? };
    call.read(|snapshot| {
        let in_window = Filter { created_from: start, ..scope.clone() };
        let activity = Filter { standings: vec![Standing::Activity], ..in_window.clone() };
        let activity = snapshot.matching(&activity)?;
        let mut recall = recall_use(
            snapshot,
            &activity,
            &snapshot.select(&scope)?,
            call.settings.raw_recall_days.unwrap_or(DEFAULT_DAYS),
        )?;
        recall.captures_per_recall_event = ratio(snapshot.select(&in_window)?.len(), recall.events);
        Ok(Audit {
            generated_at: call.now(),
            window: Window { days, start },
            inventory: inventory(snapshot, &scope)?,
            recall,
            synthesis: coverage(snapshot, &scope)?,
            precision: precision(&activity),
        })
    })
}

fn inventory(snapshot: &Snapshot<'_>, scope: &Filter) -> Result<Inventory> {
    let active = snapshot.select(&Filter { standings: Vec::new(), ..scope.clone() })?;
    let groups = snapshot.project_groups()?;
    let mut inventory = Inventory { active_records: active.len(), ..Inventory::default() };
    let mut contents = HashSet::new();
    let mut recallable = 0;
    for doc in active.into_iter().map(|number| snapshot.doc(number)) {
        match doc.standing() {
            Standing::Approved => inventory.approved_conclusions += 1,
            Standing::Pending => inventory.pending_conclusions += 1,
            Standing::Rejected => inventory.rejected_conclusions += 1,
            Standing::Unreviewed | Standing::Captured => inventory.raw_evidence_records += 1,
            Standing::Activity => inventory.activity_records += 1,
            Standing::Unlisted | Standing::Purged => {}
        }
        if doc.standing().is_recallable() {
            recallable += 1;
            contents.insert((doc.fingerprint, groups[doc.owner as usize]));
        }
    }
    inventory.exact_duplicate_records = recallable - contents.len();
    inventory.exact_duplicate_rate = ratio(inventory.exact_duplicate_records, recallable);
    Ok(inventory)
}

/// `in_scope` is in the order of the log.
fn recall_use(
    snapshot: &Snapshot<'_>,
    activity: &[Record],
    in_scope: &[DocNumber],
    fresh_days: u32,
) -> Result<RecallUse> {
    let mut found = RecallUse::default();
    let mut located = HashMap::new();
    let mut recalled = HashSet::new();
    let mut ages = Vec::new();
    for event in activity {
        let Some(Activity::Recall(recall)) = &event.activity else { continue };
        found.events += 1;
        found.total_references += recall.memory_ids.len();
        for id in &recall.memory_ids {
            if !located.contains_key(id) {
                located
                    .insert(id, snapshot.locate(id, &Filter::default())?.map(|(number, _)| number));
            }
            match located[id] {
                // A hook also gives commits and the entries of files, which the log never held.
                None if recall.trigger.is_some() && snapshot.doc_of(id)?.is_none() => {}
                None => found.missing_references += 1,
                Some(number) if in_scope.binary_search(&number).is_err() => {
                    found.out_of_scope_references += 1
                }
                Some(number) => {
                    let doc = snapshot.doc(number);
                    let age = event.created_at.days_since(Timestamp::from_millis(doc.updated));
                    let is_stale =
                        doc.standing() == Standing::Captured && age > f64::from(fresh_days);
                    found.stale_raw_references += usize::from(is_stale);
                    recalled.insert(number);
                    ages.push(age);
                }
            }
        }
    }
    found.unique_recalled_records = recalled.len();
    found.not_recalled_in_window = in_scope.len() - recalled.len();
    found.age_days = summarise(ages);
    Ok(found)
}

fn summarise(mut ages: Vec<f64>) -> Ages {
    ages.sort_by(f64::total_cmp);
    let percentile = |percent: usize| {
        let rank = (ages.len() * percent).div_ceil(100);
        Some(rounded(ages[rank.checked_sub(1)?]))
    };
    Ages {
        mean: (!ages.is_empty()).then(|| rounded(ages.iter().sum::<f64>() / ages.len() as f64)),
        median: percentile(50),
        p95: percentile(95),
    }
}

fn coverage(snapshot: &Snapshot<'_>, scope: &Filter) -> Result<Coverage> {
    let turns = backlog::turns(snapshot, scope)?;
    let uncited = backlog::uncited(snapshot, scope, &[Standing::Approved, Standing::Pending])?;
    Ok(Coverage {
        raw_evidence_conclusion_coverage: ratio(turns.len() - uncited.len(), turns.len()),
        unprocessed_raw_evidence_records: uncited.len(),
    })
}

fn precision(activity: &[Record]) -> Precision {
    // A later rating of the same record in the same recall replaces the earlier one.
    let mut labels = HashMap::new();
    for record in activity {
        let Some(Activity::RecallFeedback(rating)) = &record.activity else { continue };
        labels.extend(rating.relevant_ids.iter().map(|id| ((&rating.recall_id, id), true)));
        labels.extend(rating.irrelevant_ids.iter().map(|id| ((&rating.recall_id, id), false)));
    }
    let relevant = labels.values().filter(|is_relevant| **is_relevant).count();
    Precision {
        status: if labels.is_empty() {
            PrecisionStatus::Unlabeled
        } else {
            PrecisionStatus::Labeled
        },
        value: ratio(relevant, labels.len()),
        labeled_references: labels.len(),
        relevant_references: relevant,
        irrelevant_references: labels.len() - relevant,
    }
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| rounded(part as f64 / whole as f64))
}

fn rounded(number: f64) -> f64 {
    (number * 10_000.0).round() / 10_000.0
}
