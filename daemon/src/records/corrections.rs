//! The person's own words that a proposal rests on. They hold at once, while the agent's wording waits.

use std::sync::Arc;

use foldhash::HashSet;
use waymark_engine::{
    store::{DocNumber, Filter, Snapshot},
    terms,
};
use waymark_protocol::{
    Channel, Error, Harness, Kind, Record, RecordId, Result, Standing, Timestamp, ids,
    record::Said, tags,
};

use super::typed::{self, Force};
use crate::{asking, call::Call, doc_cache, gate::Changes};

/// A correction that nobody confirms or repeats ends after so many days.
const DAYS: u32 = 30;
/// A save may rest on so many of the latest prompts, if they are this recent and this near the log's end.
const PROMPTS: usize = 3;
const PROMPT_MINUTES: i64 = 60;
const LAST_DOCS: DocNumber = 1_000;
/// Two statements are on one matter if they share so many terms.
const SHARED_TERMS: usize = 2;

pub(crate) struct Correction {
    pub(crate) proposal: RecordId,
    /// The record that the proposal would replace.
    pub(crate) replaces: Option<RecordId>,
    /// `None` where the caller may not read it, as in another project.
    pub(crate) prompt: Option<Record>,
    pub(crate) words: String,
}

#[derive(Clone)]
struct Basis {
    proposal: RecordId,
    replaces: Option<RecordId>,
    said: Arc<Said>,
}

/// What the person has just typed that an agent's `record` rests on, if anything.
pub(crate) fn basis(
    call: &Call,
    snapshot: &Snapshot<'_>,
    record: &Record,
    replaces: Option<&Record>,
) -> Result<Option<Box<Said>>> {
    if !is_agent(call) {
        return Ok(None);
    }
    let rule = replaces.filter(|old| old.standing() == Standing::Approved);
    let saved = content(&format!("{}\n{}", record.text, rule.map_or("", |rule| &rule.text)));
    let is_meant_as_rule = rule.is_some() || record.facet_name().is_some();
    let is_proposed = rule.is_some() || (record.kind == Kind::Conclusion && replaces.is_none());
    let is_worded_as_rule = typed::is_worded_as_rule(&record.text);
    let sessions: Vec<_> =
        asking::possible_turns(call).into_iter().map(|turn| turn.session).collect();
    // With several agents at work, only the words can show whose prompt a save rests on.
    let is_one_session = sessions.len() <= 1;
    for (earlier, prompt) in latest_prompts(call, snapshot, &sessions)?.into_iter().enumerate() {
        let typed = typed::sentences(&prompt.text);
        // What is forbidden along with a task is mostly forbidden for that task.
        let may_last = is_proposed
            || is_worded_as_rule
            || !typed.iter().any(|sentence| typed::gives_task(sentence));
        // "No, never do that" has no words to share.
        let may_answer_bare = is_one_session && earlier == 0 && is_worded_as_rule;
        let is_basis = |sentence: &&String| {
            let own = content(sentence);
            let shared = own.intersection(&saved).count();
            let is_mostly_it = shared * 5 >= own.len() * 3;
            let is_much_of_it = shared * 5 >= own.len() * 2;
            let is_on_it = is_on_one_matter(&own, &saved) && (is_one_session || is_much_of_it);
            match typed::force(sentence) {
                Force::Standing => is_on_it || (own.len() < SHARED_TERMS && may_answer_bare),
                Force::Directive => is_on_it && may_last && (is_meant_as_rule || is_mostly_it),
                Force::Plain => rule.is_some() && is_on_it && is_much_of_it,
                Force::Passing => false,
            }
        };
        let sentences: Vec<_> = typed.iter().filter(is_basis).map(|own| digest(own)).collect();
        if !sentences.is_empty() {
            return Ok(Some(Box::new(Said { turn: prompt.id, sentences })));
        }
    }
    Ok(None)
}

/// The corrections that wait for a decision and may bear on the caller, the latest first.
pub(crate) fn waiting(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Correction>> {
    let here = call.here(Filter { skip_quarantined: true, ..Filter::default() })?;
    let pending = Filter {
        standings: vec![Standing::Pending],
        place: here.place.clone().or_global(),
        ..here.clone()
    };
    let docs = snapshot.newest(&pending, usize::MAX)?;
    let mut corrections = Vec::new();
    for basis in doc_cache::derived(call, snapshot, &docs, Basis::of)?.into_iter().flatten() {
        let replaced = basis.replaces.as_ref().map(|id| snapshot.get(id)).transpose()?;
        if replaced.is_some_and(|old| old.is_none_or(|old| old.deleted_at.is_some())) {
            continue;
        }
        corrections.push(basis.read(snapshot, &here)?);
    }
    Ok(corrections)
}

/// A correction ends with the record that its proposal would replace, but only by the person's will. So
/// when an agent removes that record, the proposal goes on alone.
pub(crate) fn outlive(changes: &mut Changes<'_, '_>, removed: &Record) -> Result<()> {
    if !is_agent(changes.call()) {
        return Ok(());
    }
    let pending = Filter { standings: vec![Standing::Pending], ..changes.beside(removed)? };
    for proposal in changes.matching(&pending)? {
        if proposal.meta.said.is_some() && proposal.supersedes.as_ref() == Some(&removed.id) {
            changes.put(Record { supersedes: None, ..proposal })?;
        }
    }
    Ok(())
}

/// Refuses to let an agent delete the proposal that holds a correction.
pub(crate) fn check_may_delete(call: &Call, record: &Record) -> Result<()> {
    if is_agent(call) && record.standing() == Standing::Pending && record.meta.said.is_some() {
        return Err(Error::forbidden(format!("{} holds the person's own correction", record.id))
            .hint("ask them to decide on it in `waymark review`"));
    }
    Ok(())
}

/// The correction that a proposal rests on, in whichever project it was said.
pub(crate) fn of(snapshot: &Snapshot<'_>, proposal: &Record) -> Result<Option<Correction>> {
    let anywhere = Filter { skip_quarantined: true, ..Filter::default() };
    Basis::of(proposal.clone()).map(|basis| basis.read(snapshot, &anywhere)).transpose()
}

impl Basis {
    fn of(proposal: Record) -> Option<Self> {
        let said = proposal.meta.said?.into();
        Some(Self { said, proposal: proposal.id, replaces: proposal.supersedes })
    }

    fn read(self, snapshot: &Snapshot<'_>, within: &Filter) -> Result<Correction> {
        let Self { proposal, replaces, said } = self;
        let prompt = snapshot.get_within(&said.turn, within)?.filter(is_typed);
        let mut sentences =
            prompt.as_ref().map(|prompt| typed::sentences(&prompt.text)).unwrap_or_default();
        sentences.retain(|sentence| said.sentences.contains(&digest(sentence)));
        let prompt = if sentences.is_empty() { None } else { prompt };
        Ok(Correction { proposal, replaces, prompt, words: sentences.join(" ") })
    }
}

impl Correction {
    /// The prompt, while its words are an instruction.
    pub(crate) fn in_force(&self, now: Timestamp) -> Option<&Record> {
        self.prompt.as_ref().filter(|prompt| prompt.created_at >= now.minus_days(DAYS))
    }

    /// Whether its words say nothing without what they answered.
    pub(crate) fn is_bare(&self) -> bool {
        content(&self.words).len() < SHARED_TERMS
    }

    pub(crate) fn bears_on(&self, text: &str) -> bool {
        is_on_one_matter(&content(&self.words), &content(text))
    }

    /// What to say with a rule that this disputes. That does not end, or a revoked rule would return.
    pub(crate) fn dispute_of(&self, rule: &Record) -> Option<String> {
        let is_replaced = self.replaces.as_ref() == Some(&rule.id);
        let Some(prompt) = &self.prompt else {
            return is_replaced.then(|| {
                "The user has since asked to change this rule. Ask before you follow it.".into()
            });
        };
        let is_on_it = || prompt.created_at >= rule.updated_at && self.bears_on(&rule.text);
        (is_replaced || is_on_it()).then(|| {
            format!(
                "On {} the user said, and their later word counts: \"{}\"",
                prompt.created_at.day(),
                self.words
            )
        })
    }

    /// Where a new prompt says the same again, if it does.
    pub(crate) fn repeated_in(&self, prompt: &Record) -> Option<Said> {
        let own = content(&self.words);
        let repeats = |sentence: &&String| {
            let shared = content(sentence).intersection(&own).count();
            typed::force(sentence) >= Force::Directive
                && shared >= SHARED_TERMS
                && shared * 5 >= own.len() * 3
        };
        let sentences: Vec<_> =
            typed::sentences(&prompt.text).iter().filter(repeats).map(|own| digest(own)).collect();
        (!sentences.is_empty()).then(|| Said { turn: prompt.id.clone(), sentences })
    }
}

/// Those of the sessions with these tags. If no turn is known to be open, as after a restart, those of
/// the session that spoke last.
fn latest_prompts(
    call: &Call,
    snapshot: &Snapshot<'_>,
    sessions: &[String],
) -> Result<Vec<Record>> {
    let harness = call.caller.harness.clone().filter(|name| Harness::named(name).is_some());
    let recent = Filter {
        standings: vec![Standing::Captured],
        harness,
        created_from: Some(Timestamp::from_millis(call.now().millis() - PROMPT_MINUTES * 60_000)),
        skip_quarantined: true,
        ..Filter::default()
    };
    let docs = snapshot.among_last(LAST_DOCS, &call.here(recent)?)?;
    let session_of = |doc: &DocNumber| snapshot.doc(*doc).turn_of();
    let label = |tag: &String| snapshot.doc_table().label_number(tag.strip_prefix(tags::SESSION)?);
    let mut labels: Vec<_> = sessions.iter().filter_map(label).collect();
    if sessions.is_empty() {
        labels.extend(docs.iter().find_map(session_of));
    }
    let mut prompts = Vec::new();
    for label in labels.into_iter().rev() {
        let own = docs.iter().filter(|doc| session_of(doc) == Some(label));
        let turns = snapshot.records(&Vec::from_iter(own.take(2 * PROMPTS).copied()))?;
        prompts.extend(turns.into_iter().filter(is_typed).take(PROMPTS));
    }
    Ok(prompts)
}

fn is_agent(call: &Call) -> bool {
    matches!(call.caller.channel, Channel::Mcp | Channel::Shell)
}

/// An import can claim anything, so only what a hook captured counts.
fn is_typed(turn: &Record) -> bool {
    let is_captured =
        turn.meta.origin.as_ref().is_some_and(|origin| origin.channel == Channel::Hook);
    is_captured && turn.has_tag(tags::ROLE_USER) && turn.meta.imported.is_none()
}

/// A statement's terms, less those that only make it an instruction.
fn content(text: &str) -> HashSet<String> {
    const MARKERS: [&str; 12] = [
        "never", "alway", "stop", "pleas", "again", "ever", "use", "instead", "user", "now",
        "want", "prefer",
    ];
    terms::counted(text).into_keys().filter(|term| !MARKERS.contains(&term.as_str())).collect()
}

/// In a short statement, one term that says something is enough.
fn is_on_one_matter(statement: &HashSet<String>, other: &HashSet<String>) -> bool {
    let shared = || statement.intersection(other);
    shared().count() >= SHARED_TERMS
        || (statement.len() <= 3 && shared().any(|term| !terms::is_routine(term)))
}

fn digest(sentence: &str) -> String {
    ids::sha256_hex(sentence)[..12].to_owned()
}
