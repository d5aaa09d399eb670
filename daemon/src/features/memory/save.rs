//! Saving a record, rewording it, and putting another in its place.

use waymark_engine::{
    recall::{self, Query},
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Channel, Error, Kind, Record, Result, Standing,
    ops::{
        beliefs::Belief,
        memory::{
            Advice, Advised, Remember, Saved, SupersedeMemory, Superseded, UpdateMemory, Updated,
        },
    },
    record::FacetData,
};

use crate::{
    call::Call,
    citations::{self, Cited},
    features::beliefs,
    gate::{self, Changes, NewRecord},
    project_files,
    records::{self, approval, corrections},
    view,
};

const TWIN_CANDIDATES: usize = 4;

impl From<Remember> for NewRecord {
    fn from(remember: Remember) -> Self {
        let scope = remember.whole_scope();
        let Remember { text, source, expires_at, .. } = remember;
        Self { text, scope, source, expires_at, ..Self::default() }
    }
}

pub(crate) fn remember(call: &Call, remember: Remember) -> Result<Advised<Saved>> {
    let cited = citations::take(call, &remember.files, &remember.text);
    let (record, created) = call.write(|changes| {
        let mut record = changes.draft(remember.into())?;
        let Some(known) =
            changes.duplicates_of(&record, &changes.beside(&record)?)?.into_iter().next()
        else {
            cited.attach(&mut record);
            let note = changes.put(record)?;
            return approval::propose_if_corrected(changes, &note).map(|()| (note, true));
        };
        let mut again = known.clone();
        // Saying it again must not leave it to expire sooner than was just asked.
        if known.expires_at.is_some_and(|known| record.expires_at.is_none_or(|asked| asked > known))
        {
            again.expires_at = record.expires_at;
        }
        if cited.has_files() {
            cited.attach(&mut again);
        }
        let note = if again == known { known } else { changes.put(again)? };
        approval::propose_if_corrected(changes, &note).map(|()| (note, false))
    })?;
    Ok(view::advised_save(call, record, created, cited))
}

pub(super) fn update(call: &Call, update: UpdateMemory) -> Result<Advised<Updated>> {
    let text = update.text.as_deref();
    let changes_more = update.scope.is_given()
        || update.source.is_some()
        || update.expires_at.flatten().is_some()
        || update.files.as_ref().is_some_and(|files| !files.is_empty());
    let only_text = text.filter(|_| !changes_more);
    if let Some(entry) = project_files::reword_entry(call, &update.id, only_text)? {
        let result = Updated { updated: view::record(call, entry), proposed: None };
        return Ok(Advised { result, advice: Advice::default() });
    }
    let cited = records::retake_citations(call, &update.id, update.files.as_deref(), text)?;
    let mut is_reworded = false;
    let cites_anew = update.files.is_some();
    let (record, proposed) = call.write(|changes| {
        let before = records::editable(changes, &update.id)?;
        if before.standing() == Standing::Pending && update.text.is_none() {
            return Err(Error::conflict(
                "a pending conclusion can be changed only with new `text`",
            )
            .hint("give its tags when it is approved, or reject it"));
        }
        let mut record = before.clone();
        if let Some(text) = update.text.filter(|text| text.trim() != before.text) {
            records::check_rewordable(&record)?;
            gate::set_text(&mut record, &text)?;
            is_reworded = true;
        }
        changes.rescope(&mut record, &update.scope)?;
        gate::set_source(&mut record, update.source)?;
        record.expires_at = update.expires_at.unwrap_or(record.expires_at);
        changes.screen(&mut record);
        // Whoever rewords a record speaks of the code as it is now.
        if is_reworded || cites_anew {
            cited.attach(&mut record);
        }

        let changes_claim = approval::claims_differ(&before, &record);
        // A turn that was changed here is no longer what a hook saw the person type.
        if changes_claim
            && let Some(origin) = &mut record.meta.origin
            && origin.channel == Channel::Hook
        {
            origin.channel = call.caller.channel;
        }
        if before.standing() == Standing::Approved {
            if changes_claim && call.settings.conclusion_approval {
                changes.renew(&mut record);
                record.evidence_ids.clone_from(&before.evidence_ids);
                let proposed = approval::propose(changes, record, Some(&before))?;
                return Ok((before, Some(proposed)));
            } else if changes_claim {
                approval::check_not_quarantined(&record)?;
            } else if cites_anew && call.settings.conclusion_approval {
                approval::check_may_decide(call)?;
            }
        }
        let is_changed = changes_claim || cites_anew || record.source != before.source;
        let saved = if is_changed { changes.put(record)? } else { before };
        if is_reworded {
            approval::propose_if_corrected(changes, &saved)?;
        }
        Ok((with_history(changes, saved)?, None))
    })?;
    let advice = match is_reworded {
        true => view::advice(
            call,
            proposed.as_ref().map_or(&record.id, |proposed| &proposed.record().id),
            cited,
        ),
        false if cites_anew => Advice { warnings: cited.warnings, ..Advice::default() },
        false => Advice::default(),
    };
    Ok(Advised { result: Updated { updated: view::record(call, record), proposed }, advice })
}

pub(super) fn supersede(call: &Call, supersede: SupersedeMemory) -> Result<Advised<Superseded>> {
    let changes_more = supersede.scope.is_given()
        || supersede.source.is_some()
        || supersede.expires_at.is_some()
        || !supersede.files.is_empty();
    let only_text = (!changes_more).then_some(supersede.text.as_str());
    if let Some(entry) = project_files::reword_entry(call, &supersede.id, only_text)? {
        let result = Superseded::Superseded { replacement: Box::new(view::record(call, entry)) };
        return Ok(Advised { result, advice: Advice::default() });
    }
    let cited = records::retake_citations(
        call,
        &supersede.id,
        // Without `files`, it is about the same code as the one that it replaces.
        Some(supersede.files.as_slice()).filter(|files| !files.is_empty()),
        Some(&supersede.text),
    )?;
    let mut saved = None;
    let mut result = call.write(|changes| {
        let old = records::editable(changes, &supersede.id)?;
        let mut record = Record { expires_at: supersede.expires_at, ..old.clone() };
        changes.renew(&mut record);
        // The replacement says something else, on purpose: it is neither that facet nor a captured turn.
        if !old.behaviour().passes_to_successor {
            record.meta.facet = None;
        }
        record.tags.retain(|tag| !tag.starts_with("role-"));
        gate::set_text(&mut record, &supersede.text)?;
        gate::set_source(&mut record, supersede.source)?;
        changes.rescope(&mut record, &supersede.scope)?;
        changes.screen(&mut record);
        cited.attach(&mut record);
        // Only a conclusion can retire a conclusion, or approval could be bypassed.
        if old.kind == Kind::Conclusion || supersede.kind == Some(Kind::Conclusion) {
            return Ok(Superseded::Conclusion(approval::propose(changes, record, Some(&old))?));
        }
        if let Some(belief) = old.facet::<Belief>() {
            record.set_facet(&beliefs::corrected(call, &belief))?;
        }
        let replacement = saved.insert(replace(changes, old, record, &cited)?);
        approval::propose_if_corrected(changes, replacement)?;
        Ok(Superseded::Superseded { replacement: Box::new(replacement.clone().into()) })
    })?;
    let id = match &mut result {
        Superseded::Conclusion(proposed) => &proposed.record().id,
        Superseded::Superseded { replacement } => {
            // Checking its citations reads files, which other writers should not wait for.
            if let Some(record) = saved {
                **replacement = view::record(call, record);
            }
            &replacement.id
        }
    };
    Ok(Advised { advice: view::advice(call, id, cited), result })
}

/// Saves `new` and retires `old`. If the correction was saved on its own already, as `remember`'s
/// hint expects, that record becomes the successor and no copy is made.
fn replace(
    changes: &mut Changes<'_, '_>,
    old: Record,
    mut new: Record,
    cited: &Cited,
) -> Result<Record> {
    let is_twin = |known: &Record| {
        let is_claim = |own: &Record| matches!(own.facet_name(), None | Some(Belief::NAME));
        known.text == new.text
            && (known.facet_name() == new.facet_name() || (is_claim(known) && is_claim(&new)))
            && known.id != old.id
    };
    let filter = Filter { standings: vec![Standing::Unreviewed], ..changes.beside(&new)? };
    let query =
        Query { text: &new.text, corpus: (&filter).into(), home: None, limit: TWIN_CANDIDATES };
    let twin = recall::search_keywords(changes, &query)?
        .into_iter()
        .map(|found| found.record)
        .find(is_twin);
    if let Some(mut twin) = twin {
        new.tags.iter().for_each(|tag| twin.add_tag(tag));
        new = Record { expires_at: new.expires_at.or(twin.expires_at), ..twin };
        if cited.has_files() {
            cited.attach(&mut new);
        }
    }
    // One that replaces several names the first.
    new.supersedes = new.supersedes.take().or_else(|| Some(old.id.clone()));
    let replacement = changes.put(new)?;
    corrections::outlive(changes, &old)?;
    records::retire(changes, old, &replacement.id)?;
    Ok(replacement)
}

fn with_history(snapshot: &Snapshot<'_>, record: Record) -> Result<Record> {
    // An undecided conclusion's earlier wording is as unreachable as its present one.
    if !record.standing().is_recallable() {
        return Ok(record);
    }
    Ok(records::with_history(snapshot, &record.id, &Filter::everything())?.unwrap_or(record))
}
