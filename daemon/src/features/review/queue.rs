//! Gathers what needs a person's look, and orders it.

use foldhash::{HashMap, HashSet};
use waymark_engine::store::{Filter, Place, Snapshot};
use waymark_protocol::{
    Record, RecordId, Result, Standing,
    ops::{
        beliefs::Belief,
        review::{OwnWords, Queue, QueueCounts, ReviewItem, ReviewQueue, ReviewReason as Reason},
    },
    record::FacetData,
    text,
    view::{Checks, CodeState},
};

use super::{contradictions, rivals};
use crate::{
    call::Call,
    citations::Checker,
    records::{
        actions, approval, belief_flags,
        corrections::{self, Correction},
        verdict,
    },
    view::{self, Presenter},
};

const DEFAULT_LIMIT: usize = 100;
const RECORDS_PER_READ: usize = 512;

/// A record that may belong in the queue.
struct Candidate {
    record: Record,
    contradicts: Option<Record>,
    /// Whether it and the record that it contradicts replace the same one.
    is_rival: bool,
    is_disputed: bool,
    reasons: Vec<Reason>,
    /// Orders stale beliefs among themselves.
    priority: f64,
}

pub(super) fn queue(call: &Call, request: ReviewQueue) -> Result<Queue> {
    let mut candidates = call.read(|snapshot| {
        let mut filter = call.filter(&request.scope)?;
        if let Some(name) = text::given(request.project.as_deref()) {
            filter.place =
                Place::of(call.project_named(snapshot, Some(name))?.as_ref()).or_global();
        }
        gather(call, snapshot, filter)
    })?;
    let mut presenter = Presenter::with(call, Checker::in_any_checkout(call));
    candidates.iter_mut().for_each(|candidate| candidate.examine(call, &mut presenter));
    candidates.retain(|candidate| !candidate.reasons.is_empty());
    candidates.sort_by(|one, other| {
        // Approved conclusions come first, because every agent is told to rely on them.
        let rank = |own: &Candidate| (own.record.standing() != Standing::Approved, own.reasons[0]);
        (rank(one).cmp(&rank(other)))
            .then(other.priority.total_cmp(&one.priority))
            .then(one.record.created_at.cmp(&other.record.created_at))
    });

    let mut counts = QueueCounts::default();
    for candidate in &candidates {
        *match candidate.reasons[0] {
            Reason::Pending => &mut counts.pending,
            Reason::FailedCheck | Reason::Contradiction => &mut counts.contradictions,
            Reason::CodeMissing | Reason::CodeChanged => &mut counts.code,
            Reason::Stale => &mut counts.stale,
        } += 1;
    }
    let total = candidates.len();
    let page = candidates.into_iter().skip(request.offset.unwrap_or(0));
    let page = page.take(request.limit.unwrap_or(DEFAULT_LIMIT));
    let items =
        page.map(|candidate| candidate.into_item(call, &mut presenter)).collect::<Result<_>>()?;
    Ok(Queue { items, total, counts })
}

fn gather(call: &Call, snapshot: &Snapshot<'_>, filter: Filter) -> Result<Vec<Candidate>> {
    let of = |standings: &[Standing]| {
        snapshot.select(&Filter { standings: standings.to_vec(), ..filter.clone() })
    };
    let in_force = of(&[Standing::Approved, Standing::Unreviewed])?;
    let disputed = verdict::disputed_ids(snapshot)?;
    let mut opposed: HashMap<RecordId, Record> = HashMap::default();
    for (older, newer) in contradictions::among(call, snapshot, &in_force)? {
        opposed.insert(older.id, newer);
    }
    let mut rivalled = HashSet::default();
    for (older, newer) in rivals::among(call, snapshot, &in_force)? {
        rivalled.insert(older.id.clone());
        opposed.insert(older.id, newer);
    }
    // Only pending, citing, contradicted and disputed records and beliefs can qualify, so no others are read.
    let mut numbers = of(&[Standing::Pending])?;
    let belief = snapshot.doc_table().label_number(Belief::NAME);
    numbers.extend(in_force.iter().filter(|number| {
        let doc = snapshot.doc(**number);
        doc.cites_code() || Some(doc.facet) == belief
    }));
    for id in opposed.keys().chain(&disputed) {
        let found = snapshot.locate(id, &filter)?.map(|(number, _)| number);
        numbers.extend(found.filter(|number| in_force.binary_search(number).is_ok()));
    }
    numbers.sort_unstable();
    numbers.dedup();
    let mut candidates = Vec::new();
    for numbers in numbers.chunks(RECORDS_PER_READ) {
        for record in snapshot.records(numbers)? {
            let contradicts = opposed.remove(&record.id);
            let is_disputed = disputed.contains(&record.id);
            if contradicts.is_some()
                || is_disputed
                || record.standing() == Standing::Pending
                || record.meta.citations.iter().any(|citation| !citation.mentioned)
                || record
                    .facet()
                    .is_some_and(|belief| belief_flags::is_due(&belief, snapshot.now()))
            {
                candidates.push(Candidate {
                    is_rival: rivalled.contains(&record.id),
                    record,
                    contradicts,
                    is_disputed,
                    reasons: Vec::new(),
                    priority: 0.0,
                });
            }
        }
    }
    Ok(candidates)
}

impl Candidate {
    fn examine(&mut self, call: &Call, presenter: &mut Presenter<'_>) {
        let checks = presenter.checks(&self.record);
        let due = self.record.facet().filter(|belief| belief_flags::is_due(belief, call.now()));
        let reasons = [
            (Reason::Pending, self.record.standing() == Standing::Pending),
            (Reason::FailedCheck, self.is_disputed && verdict::is_contradicted(call, &self.record)),
            (Reason::Contradiction, self.contradicts.is_some()),
            (Reason::CodeMissing, !cited_as(&checks, CodeState::Missing).is_empty()),
            (Reason::CodeChanged, !cited_as(&checks, CodeState::Changed).is_empty()),
            (Reason::Stale, due.is_some()),
        ];
        self.reasons =
            reasons.into_iter().filter_map(|(reason, holds)| holds.then_some(reason)).collect();
        self.priority = due.map_or(0.0, |belief| belief_flags::urgency(&belief, call.now()));
    }

    fn into_item(mut self, call: &Call, presenter: &mut Presenter<'_>) -> Result<ReviewItem> {
        let is_pending = self.record.standing() == Standing::Pending;
        let (evidence, replaces) = call.read(|snapshot| {
            let in_force = |id: &RecordId| snapshot.get_within(id, &Filter::default()).transpose();
            let evidence: Result<Vec<_>> =
                self.record.evidence_ids.iter().filter_map(in_force).collect();
            let mut replaces = None;
            if is_pending {
                replaces = self.record.supersedes.as_ref().and_then(in_force);
                let mut close = view::close_to(call, &self.record)?.into_iter();
                let opposed = close.find(|(other, likeness)| {
                    contradictions::disagree(&self.record, other, *likeness)
                });
                self.contradicts = opposed.map(|(record, _)| record);
                if self.contradicts.is_some() {
                    self.reasons.push(Reason::Contradiction);
                    self.reasons.sort_unstable();
                }
            }
            Ok((evidence?, replaces.transpose()?))
        })?;
        let lost_evidence = self.record.evidence_ids.len() - evidence.len();
        let verified_at =
            self.record.facet().map(|belief: Belief| belief.verified_at.age(call.now()));
        let is_overtaken = is_pending
            && call.read(|snapshot| approval::replaced_by(snapshot, &self.record)).is_err();
        let actions = actions::allowed(call, &self.record);
        let mut correction = None;
        if is_pending {
            correction = call.read(|snapshot| corrections::of(snapshot, &self.record))?;
        }
        let holds_already =
            correction.as_ref().is_some_and(|own| own.in_force(call.now()).is_some());
        let said = correction.and_then(|Correction { prompt, words, .. }| {
            prompt.map(|prompt| OwnWords { words, at: prompt.created_at, turn: prompt.id })
        });
        let mut view = |record| presenter.view(record);
        let record = view(self.record);
        let explain = |reason: &Reason| match reason {
            Reason::Pending if is_overtaken => {
                "What it would replace has been replaced since, so it cannot be approved.".into()
            }
            Reason::Pending => match &record.project {
                Some(name) => {
                    format!("It waits for approval, and would apply to the project {name}.")
                }
                None => {
                    "It waits for approval. It is global: it would apply to every project.".into()
                }
            },
            Reason::FailedCheck => "An agent reported a check that contradicts it.".into(),
            Reason::Contradiction if self.is_rival => {
                "It and another record both replace the same one, and both are in force.".into()
            }
            Reason::Contradiction => "It seems to contradict another record.".into(),
            Reason::CodeMissing => {
                format!(
                    "Code that it cites is gone: {}.",
                    cited_as(&record.checks, CodeState::Missing).join(", ")
                )
            }
            Reason::CodeChanged => {
                format!(
                    "Code that it cites has changed: {}.",
                    cited_as(&record.checks, CodeState::Changed).join(", ")
                )
            }
            Reason::Stale => format!(
                "This belief was last verified {}.",
                verified_at.as_deref().unwrap_or("long ago")
            ),
        };
        let mut sentences: Vec<String> = self.reasons.iter().map(explain).collect();
        if holds_already {
            sentences.push(
                "Agents follow your own words already. Approving makes this wording a rule, and \
                 rejecting ends both."
                    .into(),
            );
        }
        if lost_evidence > 0 {
            sentences.push(format!(
                "Of its evidence, {} can no longer be shown.",
                text::counted(lost_evidence, "memory")
            ));
        }
        Ok(ReviewItem {
            reasons: self.reasons,
            explanation: sentences.join(" "),
            evidence: evidence.into_iter().map(&mut view).collect(),
            replaces: replaces.map(&mut view),
            contradicts: self.contradicts.map(&mut view),
            record,
            actions,
            said,
        })
    }
}

/// The cited files in this state. Paths that the text merely mentions are not worth a review.
fn cited_as(checks: &Checks, state: CodeState) -> Vec<&str> {
    let explicit = checks.citations.iter().filter(|citation| !citation.mentioned);
    explicit
        .filter(|citation| citation.state == state)
        .map(|citation| citation.file.as_str())
        .collect()
}
