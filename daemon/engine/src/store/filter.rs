//! Which records a read is about.

use waymark_protocol::{Kind, Standing, Timestamp, record::FacetData};

use super::{
    Doc, DocNumber,
    index::{DocTable, NO_LABEL, day_of},
};
use crate::project::{Owner, Project, Projects};

/// The default is every active record that a search may return.
#[derive(Debug, Clone)]
pub struct Filter {
    /// Empty for any.
    pub standings: Vec<Standing>,
    pub life: Life,
    pub place: Place,
    /// The place whose sessions may be read. Naming one project in `place` lifts this limit.
    pub sessions: Sessions,
    pub namespace: Namespace,
    pub kind: Option<Kind>,
    pub facet: Option<String>,
    pub harness: Option<String>,
    /// All must be present.
    pub tags: Vec<String>,
    pub created_from: Option<Timestamp>,
    pub created_before: Option<Timestamp>,
    pub skip_quarantined: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// Neither deleted nor expired.
    Active,
    Deleted,
    /// Deleted or expired.
    Ended,
    Any,
}

/// Whose captured turns and activity a filter admits.
#[derive(Debug, Clone)]
pub enum Sessions {
    All,
    /// Those of one place, and an adopted store's turns that name neither a place nor a harness.
    Of(Place),
    /// Those that `Of` leaves out.
    Outside(Place),
}

#[derive(Debug, Clone)]
pub enum Place {
    Anywhere,
    Global,
    Project(Project),
    ProjectOrGlobal(Project),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Namespace {
    Any,
    /// Records of this namespace, or with `None` those that have none.
    Exactly(Option<String>),
}

impl Default for Filter {
    fn default() -> Self {
        Self { standings: Standing::RECALLABLE.to_vec(), life: Life::Active, ..Self::everything() }
    }
}

impl Filter {
    /// The active records of one facet in this filter's place and namespace.
    pub fn of_facet<F: FacetData>(&self) -> Self {
        Self { place: self.place.clone(), namespace: self.namespace.clone(), ..Self::facet::<F>() }
    }

    /// Active records of one facet, listed or not, anywhere.
    pub fn facet<F: FacetData>() -> Self {
        use Standing::{Approved, Unlisted, Unreviewed};
        Self {
            standings: vec![Approved, Unreviewed, Unlisted],
            life: Life::Active,
            facet: Some(F::NAME.into()),
            ..Self::everything()
        }
    }

    /// Every record in its latest state, even if it is deleted or a tombstone.
    pub fn everything() -> Self {
        Self {
            standings: Vec::new(),
            life: Life::Any,
            place: Place::Anywhere,
            sessions: Sessions::All,
            namespace: Namespace::Any,
            kind: None,
            facet: None,
            harness: None,
            tags: Vec::new(),
            created_from: None,
            created_before: None,
            skip_quarantined: false,
        }
    }
}

impl Place {
    /// Exactly this project, or the global records if there is none.
    pub fn of(project: Option<&Project>) -> Self {
        project.cloned().map_or(Self::Global, Self::Project)
    }

    /// Widens a project to the global records as well.
    pub fn or_global(self) -> Self {
        if let Self::Project(project) = self { Self::ProjectOrGlobal(project) } else { self }
    }

    /// For each owner in the doc table, whether its records lie in this place.
    pub(super) fn owners(&self, doc_table: &DocTable, projects: &Projects) -> Vec<bool> {
        let includes = |owner| match self {
            Self::Anywhere => true,
            Self::Global => owner == &Owner::Global,
            Self::Project(project) => projects.owns(project, owner),
            Self::ProjectOrGlobal(project) => {
                owner == &Owner::Global || projects.owns(project, owner)
            }
        };
        doc_table.owners().iter().map(includes).collect()
    }
}

/// A filter, less its tags, in the doc table's own numbers.
pub(super) struct Matcher {
    horizon: DocNumber,
    standings: u8,
    active_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    must_be_deleted: bool,
    owners: Vec<bool>,
    sessions: Option<SessionLimit>,
    namespace: Option<u32>,
    kind: Option<Kind>,
    facet: Option<u32>,
    harness: Option<u32>,
    created: std::ops::Range<i64>,
    skip_quarantined: bool,
}

struct SessionLimit {
    /// By owner, whether it lies in the place.
    owners: Vec<bool>,
    global_owner: Option<usize>,
    wants_inside: bool,
}

impl SessionLimit {
    fn of(filter: &Filter, doc_table: &DocTable, projects: &Projects) -> Option<Self> {
        let (place, wants_inside) = match (&filter.sessions, &filter.place) {
            (Sessions::All, _) | (_, Place::Project(_)) => return None,
            (Sessions::Of(place), _) => (place, true),
            (Sessions::Outside(place), _) => (place, false),
        };
        let global_owner = doc_table.owners().iter().position(|owner| *owner == Owner::Global);
        Some(Self { owners: place.owners(doc_table, projects), global_owner, wants_inside })
    }

    fn admits(&self, doc: &Doc) -> bool {
        let owner = doc.owner as usize;
        let is_inside = self.owners.get(owner) == Some(&true)
            || (Some(owner) == self.global_owner && doc.harness == NO_LABEL);
        !matches!(doc.standing(), Standing::Captured | Standing::Activity)
            || is_inside == self.wants_inside
    }
}

impl Matcher {
    pub(super) fn new(
        filter: &Filter,
        doc_table: &DocTable,
        projects: &Projects,
        owners: Vec<bool>,
        horizon: DocNumber,
        now: Timestamp,
    ) -> Self {
        // An unknown label must match nothing, so it gets an unused number.
        let label = |text: &String| doc_table.label_number(text).unwrap_or(u32::MAX);
        let standings =
            filter.standings.iter().fold(0, |bits, standing| bits | Doc::bit(*standing));
        Self {
            horizon,
            standings: if standings == 0 { u8::MAX } else { standings },
            active_at: (filter.life == Life::Active).then_some(now),
            ended_at: (filter.life == Life::Ended).then_some(now),
            must_be_deleted: filter.life == Life::Deleted,
            owners,
            sessions: SessionLimit::of(filter, doc_table, projects),
            namespace: match &filter.namespace {
                Namespace::Any => None,
                Namespace::Exactly(name) => Some(name.as_ref().map_or(NO_LABEL, label)),
            },
            kind: filter.kind,
            facet: filter.facet.as_ref().map(label),
            harness: filter.harness.as_ref().map(label),
            created: filter.created_from.map_or(i64::MIN, Timestamp::millis)
                ..filter.created_before.map_or(i64::MAX, Timestamp::millis),
            skip_quarantined: filter.skip_quarantined,
        }
    }

    #[inline]
    pub(super) fn matches(&self, doc: &Doc) -> bool {
        self.matches_class_of(doc)
            && doc.is_current_at(self.horizon)
            && self.active_at.is_none_or(|now| doc.is_active(now))
            && self.ended_at.is_none_or(|now| !doc.is_active(now))
            && self.created.contains(&doc.created)
    }

    /// The first and the last day on which a doc may have been created, if there is any limit.
    pub(super) fn days(&self) -> Option<(u16, u16)> {
        (self.created != (i64::MIN..i64::MAX))
            .then(|| (day_of(self.created.start), day_of(self.created.end)))
    }

    #[inline]
    pub(super) fn matches_class_of(&self, doc: &Doc) -> bool {
        doc.standing_bit() & self.standings != 0
            && !(self.active_at.is_some() && doc.is_deleted())
            && (doc.is_deleted() || !self.must_be_deleted)
            && self.owners.get(doc.owner as usize) == Some(&true)
            && self.sessions.as_ref().is_none_or(|limit| limit.admits(doc))
            && self.namespace.is_none_or(|wanted| doc.namespace == wanted)
            && self.kind.is_none_or(|wanted| doc.kind() == wanted)
            && self.facet.is_none_or(|wanted| doc.facet == wanted)
            && self.harness.is_none_or(|wanted| doc.harness == wanted)
            && !(self.skip_quarantined && doc.is_quarantined())
    }
}
