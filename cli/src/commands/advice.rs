//! What the daemon has to say about a record that was just saved.

use waymark_protocol::{
    ops::memory::{Advice, Relation},
    text,
};

use crate::output;

pub(super) fn describe_advice(advice: &Advice) -> Vec<String> {
    let mut lines = advice.warnings.clone();
    for neighbour in &advice.neighbours {
        let (preview, id) = (text::shorten(&neighbour.preview, 100), &neighbour.id);
        let relation = match neighbour.relation {
            Relation::Similar => "It is close to",
            Relation::Variant => "It may correct",
            Relation::Contradiction => "It contradicts",
        };
        lines.push(format!("{relation} \"{preview}\". To replace that, run: waymark forget {id}"));
    }
    lines.iter().map(|line| output::plain(line)).collect()
}
