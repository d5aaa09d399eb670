//! Saying which records of a recall were of use.

use waymark_engine::store::Filter;
use waymark_protocol::{
    Error, Record, RecordId, Result, Standing,
    ops::activity::{RateRecall, Rated},
    record::{Activity, FeedbackActivity, RecallActivity},
    tags, text,
};

use crate::{call::Call, history, records::mutes};

pub(super) fn rate(call: &Call, rate: RateRecall) -> Result<Rated> {
    let filter = Filter { standings: vec![Standing::Activity], ..call.visible()? };
    let commits = history::commits(call);
    call.write(|changes| {
        let found = changes.get_within(rate.recall_id.trim(), &filter)?;
        let Some(ref record @ Record { activity: Some(Activity::Recall(ref recall)), .. }) = found
        else {
            let id = text::preview(&rate.recall_id, 80);
            return Err(Error::not_found(format!("no recall has the id {id}")).hint(
                "use the `recallId` of an answer, or the `recordId` of a recall in session_trace",
            ));
        };
        let mut feedback = feedback(&record.id, recall, rate)?;
        // A passage or a commit that was rated wrong when it came unasked does not come again.
        if recall.trigger.is_some() {
            for id in &feedback.irrelevant_ids {
                if let Some(rated) = changes
                    .get(id)?
                    .or_else(|| commits.as_ref().and_then(|all| Some(all.record(all.named(id)?))))
                {
                    mutes::add(changes, &rated)?;
                }
            }
        }
        for id in &feedback.relevant_ids {
            // A deleted turn is stopped for another reason than its rating.
            if changes.get(id)?.is_none_or(|turn| turn.deleted_at.is_none()) {
                mutes::remove(changes, id)?;
            }
        }
        // The rating lies where and when the recall does, so that an audit finds both, and its
        // session does not seem to have gone on.
        let mut rating = record.clone();
        changes.renew(&mut rating);
        rating.created_at = record.created_at;
        rating.tags.retain(|tag| !tag.starts_with("activity-"));
        rating.add_tag(tags::ACTIVITY);
        rating.text = format!(
            "Rated a recall: {} relevant, {} irrelevant.",
            feedback.relevant_ids.len(),
            feedback.irrelevant_ids.len()
        );
        rating.activity = Some(Activity::RecallFeedback(feedback.clone()));
        let saved = changes.put(rating)?;
        if let Some(Activity::RecallFeedback(screened)) = saved.activity {
            feedback = screened;
        }
        Ok(Rated { feedback_id: saved.id, feedback })
    })
}

fn feedback(
    recall_id: &str,
    recall: &RecallActivity,
    rate: RateRecall,
) -> Result<FeedbackActivity> {
    let among_recalled = |given: &[String]| {
        if let Some(stranger) =
            given.iter().find(|id| !recall.memory_ids.iter().any(|own| own == id.trim()))
        {
            return Err(Error::invalid(format!(
                "{} was not part of that recall",
                text::preview(stranger, 80)
            ))
            .hint(format!("it gave: {}", recall.memory_ids.join(", "))));
        }
        let is_given = |id: &&RecordId| given.iter().any(|given| given.trim() == *id);
        Ok(recall.memory_ids.iter().filter(is_given).cloned().collect::<Vec<_>>())
    };
    let relevant_ids = among_recalled(&rate.relevant_ids)?;
    let irrelevant_ids = among_recalled(&rate.irrelevant_ids)?;
    if let Some(both) = relevant_ids.iter().find(|id| irrelevant_ids.contains(id)) {
        return Err(Error::invalid(format!("{both} is given as both relevant and irrelevant"))
            .hint("name it in one list only"));
    }
    if relevant_ids.is_empty() && irrelevant_ids.is_empty() {
        return Err(Error::invalid("a rating needs at least one relevant or irrelevant id")
            .hint(format!("that recall gave: {}", recall.memory_ids.join(", "))));
    }
    Ok(FeedbackActivity {
        recall_id: recall_id.into(),
        relevant_ids,
        irrelevant_ids,
        note: rate.note.filter(|note| !note.trim().is_empty()),
        ..FeedbackActivity::default()
    })
}
