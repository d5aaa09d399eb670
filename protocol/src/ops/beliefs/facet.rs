//! What is stored about a belief, and the figures that follow from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    RecordId, SessionId, Timestamp,
    record::{Behaviour, FacetData},
};

/// Days in which the freshness of a belief with one piece of evidence falls to 1/e.
const FADING_DAYS: f64 = 90.0;

/// A claim with a measure of trust. The claim is the record's text. A belief that was replaced has
/// `deletedAt` and `supersededBy`; one that was forgotten is superseded by itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Belief {
    pub source: BeliefSource,
    pub category: BeliefCategory,
    pub certainty: f64,
    /// How often it was stated or confirmed.
    pub evidence: u32,
    /// When it was last stated or confirmed, or when it ended.
    pub verified_at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deferred_until: Option<Timestamp>,
    /// How many beliefs before it were given up on the way to this one.
    #[serde(default)]
    pub corrections: u32,
    /// The latest things that were done to it, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<BeliefEvent>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum BeliefSource {
    Explicit,
    Observed,
    Distilled,
    #[default]
    Inferred,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum BeliefCategory {
    Preference,
    Fact,
    Procedure,
    Capability,
    #[default]
    Custom,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Strong,
    Fading,
    Faint,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BeliefEvent {
    #[serde(rename = "type")]
    pub kind: BeliefEventKind,
    /// Milliseconds since 1970.
    pub at: i64,
    /// The harness, or else the channel.
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BeliefEventKind {
    Remembered,
    Confirmed,
    Deferred,
    Revised,
    Merged,
    Forgotten,
}

/// A finding that two records are rightly apart, though they look alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dismissal {
    /// The ids of the two records.
    pub pair: [RecordId; 2],
    pub count: u32,
    /// Without it, the pair stays hidden until one of the two is reworded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resurface_after: Option<Timestamp>,
    /// A hash of the two texts that were judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wording: Option<String>,
}

impl FacetData for Belief {
    const NAME: &'static str = "belief";
    const BEHAVIOUR: Behaviour = Behaviour::PLAIN;
}

impl FacetData for Dismissal {
    const NAME: &'static str = "dismissal";
    const BEHAVIOUR: Behaviour =
        Behaviour { is_upserted: true, ..Behaviour::hidden("dismiss_proximity") };

    fn key(&self) -> Option<String> {
        Some(Self::key_of(&self.pair[0], &self.pair[1]))
    }
}

impl Belief {
    /// The alias under which a belief from a Ghostpaw Codex database answers to its number there.
    pub fn alias(number: i64) -> String {
        format!("ghostpaw:{number}")
    }

    /// 1 when it was just verified, falling towards 0, and more slowly the more evidence it has.
    pub fn freshness(&self, now: Timestamp) -> f64 {
        let span = FADING_DAYS * f64::from(self.evidence.max(1)).sqrt();
        (-now.days_since(self.verified_at) / span).exp()
    }

    pub fn strength(&self) -> Strength {
        match self.certainty {
            0.7.. => Strength::Strong,
            0.4.. => Strength::Fading,
            _ => Strength::Faint,
        }
    }
}

impl BeliefSource {
    pub const ALL: [Self; 4] = [Self::Explicit, Self::Observed, Self::Distilled, Self::Inferred];

    pub fn starting_certainty(self) -> f64 {
        match self {
            Self::Explicit => 0.9,
            Self::Observed => 0.8,
            Self::Distilled => 0.6,
            Self::Inferred => 0.5,
        }
    }
}

impl BeliefCategory {
    pub const ALL: [Self; 5] =
        [Self::Preference, Self::Fact, Self::Procedure, Self::Capability, Self::Custom];
}

impl Dismissal {
    /// The text of a dismissal's record.
    pub const TEXT: &'static str = "Two records that look alike were judged to be different.";

    /// The key of a pair, whichever of the two comes first.
    pub fn key_of(one: &str, other: &str) -> String {
        format!("{} {}", one.min(other), one.max(other))
    }
}
