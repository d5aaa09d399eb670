//! Every kind of facet.

use crate::{
    Record,
    ops::{beliefs, checkpoints, engineering, issues, notes},
    record::{Behaviour, Facet, FacetData, Listed, Mute, OptIn, ProjectRule, Remedy},
};

macro_rules! facets {
    ($($facet:ty),* $(,)?) => {
        $(impl Listed for $facet {})*

        /// Each facet's name and behaviour.
        pub const FACETS: &[(&str, Behaviour)] = &[$((<$facet>::NAME, <$facet>::BEHAVIOUR)),*];

        impl Facet {
            /// Whether it is of a known kind, and its fields are what that kind allows.
            pub fn is_readable(&self) -> bool {
                $((self.name == <$facet>::NAME
                    && <$facet as serde::Deserialize>::deserialize(&self.data).is_ok()))||*
            }
        }
    };
}

facets![
    beliefs::Belief,
    beliefs::Dismissal,
    checkpoints::Checkpoint,
    checkpoints::Evidence,
    engineering::ActionConfig,
    engineering::EngineeringNote,
    engineering::Fact,
    engineering::Interface,
    engineering::Pin,
    engineering::Profile,
    engineering::Progress,
    engineering::Resource,
    issues::Issue,
    notes::Initiative,
    notes::Note,
    notes::WorkDay,
    Mute,
    OptIn,
    ProjectRule,
    Remedy,
];

impl Record {
    /// A facet that this release does not know behaves as none.
    pub fn behaviour(&self) -> Behaviour {
        let known = FACETS.iter().find(|(name, _)| Some(*name) == self.facet_name());
        known.map_or(Behaviour::PLAIN, |(_, behaviour)| *behaviour)
    }
}
