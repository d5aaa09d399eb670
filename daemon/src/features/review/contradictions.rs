//! Finds pairs of records that can hardly both be true, without comparing every pair.

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_protocol::{Kind, Record, Result, ops::memory::Relation};

use crate::{
    call::Call,
    records::{
        dismissal,
        statement::{Likeness, Statement},
    },
};

/// How many of the newest records are compared.
const COMPARED: usize = 5000;
/// A longer text says many things, and word counts cannot tell whether it disagrees with another.
const LONGEST_TERMS: u16 = 120;
/// Each statement is compared with those that share one of this many of its rarest terms.
const PROBES: usize = 3;
/// A term that this many statements hold is too common to pair them by.
const COMMON_FROM: usize = 40;
/// A statement that disagrees with this many others is one of a series, such as weekly figures.
const SERIES_FROM: usize = 3;

/// A doc, with its project's group and its namespace.
type Compared = (DocNumber, (usize, u32));

/// The last comparison. The inspector asks again after every captured turn, which changes none of it.
#[derive(Default)]
struct LastScan {
    generation: u64,
    docs: Vec<Compared>,
    pairs: Vec<[DocNumber; 2]>,
}

/// Pairs of an older and a newer record of one project and namespace, among these docs.
pub(super) fn among(
    call: &Call,
    snapshot: &Snapshot<'_>,
    numbers: &[DocNumber],
) -> Result<Vec<(Record, Record)>> {
    let generation = snapshot.generation();
    let docs = newest_comparable(snapshot, numbers)?;
    let last = call.daemon.state::<Mutex<LastScan>>();
    let mut last = last.lock();
    if (last.generation, &last.docs) != (generation, &docs) {
        *last = LastScan { generation, pairs: scan(snapshot, &docs)?, docs };
    }
    let mut found = Vec::new();
    for [older, newer] in &last.pairs {
        let (older, newer) = (snapshot.record(*older)?, snapshot.record(*newer)?);
        if !dismissal::is_dismissed(snapshot, &older, &newer)? {
            found.push((older, newer));
        }
    }
    Ok(found)
}

/// Two notes may each tell of another choice. Two rules that do leave an agent to guess which to follow.
pub(super) fn disagree(one: &Record, other: &Record, likeness: Likeness) -> bool {
    let are_rules = one.kind == Kind::Conclusion && other.kind == Kind::Conclusion;
    likeness.relation == Relation::Contradiction || (are_rules && likeness.has_other_value)
}

/// Oldest first.
fn newest_comparable(snapshot: &Snapshot<'_>, numbers: &[DocNumber]) -> Result<Vec<Compared>> {
    let groups = snapshot.project_groups()?;
    let mut docs: Vec<_> = numbers.iter().map(|number| (*number, snapshot.doc(*number))).collect();
    docs.retain(|(_, doc)| doc.length <= LONGEST_TERMS && !doc.is_quarantined());
    docs.sort_unstable_by_key(|(number, doc)| (doc.created, *number));
    let newest = docs[docs.len().saturating_sub(COMPARED)..].iter();
    Ok(newest.map(|(number, doc)| (*number, (groups[doc.owner as usize], doc.namespace))).collect())
}

fn scan(snapshot: &Snapshot<'_>, docs: &[Compared]) -> Result<Vec<[DocNumber; 2]>> {
    let records = snapshot.records(&docs.iter().map(|(number, _)| *number).collect::<Vec<_>>())?;
    let claim = |record: &Record| {
        if record.behaviour().is_claim {
            Statement::new(&record.text)
        } else {
            Statement::default()
        }
    };
    let statements: Vec<Statement> = records.iter().map(claim).collect();
    let scope = |at: usize| docs[at].1;

    let mut postings: HashMap<_, Vec<usize>> = HashMap::default();
    for (at, statement) in statements.iter().enumerate() {
        for term in &statement.terms {
            postings.entry((scope(at), term.as_str())).or_default().push(at);
        }
    }
    let mut pairs = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        let lists =
            statement.terms.iter().filter_map(|term| postings.get(&(scope(at), term.as_str())));
        let mut lists: Vec<_> =
            lists.filter(|list| (2..COMMON_FROM).contains(&list.len())).collect();
        lists.sort_by_key(|list| list.len());
        let others = lists.into_iter().take(PROBES).flatten().filter(|other| **other != at);
        pairs.extend(others.map(|other| (at.min(*other), at.max(*other))));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|(older, newer)| {
        let likeness = statements[*newer].compare(&statements[*older]);
        likeness.is_some_and(|likeness| disagree(&records[*older], &records[*newer], likeness))
    });

    let mut opponents = vec![0; records.len()];
    pairs.iter().flat_map(|(older, newer)| [*older, *newer]).for_each(|at| opponents[at] += 1);
    pairs.retain(|(older, newer)| opponents[*older].min(opponents[*newer]) < SERIES_FROM);
    Ok(pairs.into_iter().map(|(older, newer)| [docs[older].0, docs[newer].0]).collect())
}
