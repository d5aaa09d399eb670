//! What there is to say about a record that was just saved.

use waymark_protocol::{
    RecordView,
    ops::memory::{Advice, Relation},
    tags, text,
};

use super::{ids, label};
use crate::output;

pub(super) fn describe_advice(record: &RecordView, advice: &Advice) -> Vec<String> {
    let mut lines = Vec::new();
    if label::has_tag(record, tags::REDACTED) {
        lines.push("A secret in it was replaced by [REDACTED].".into());
    }
    if label::has_tag(record, tags::QUARANTINED) {
        lines
            .push("It reads like an attempt to instruct an agent, so it is never injected.".into());
    }
    lines.extend(advice.warnings.iter().cloned());
    for neighbour in &advice.neighbours {
        let preview = text::shorten(&neighbour.preview, 100);
        let id = ids::short(&neighbour.id);
        let relation = match neighbour.relation {
            Relation::Similar => "It is close to",
            Relation::Variant => "It may correct",
            Relation::Contradiction => "It contradicts",
        };
        lines.push(format!("{relation} \"{preview}\". To replace that, run: waymark forget {id}"));
    }
    lines.iter().map(|line| output::line(line)).collect()
}
