//! What is kept in memory about each line of the log.

use bytemuck::{Pod, Zeroable};
use waymark_protocol::{Kind, Record, Standing, Timestamp};

/// A record line's place in the log, from 0.
pub type DocNumber = u32;

/// The number of the empty label, which a doc has when it has no namespace, facet, harness or session.
pub(in crate::store) const NO_LABEL: u32 = 0;

const NO_DOC: DocNumber = DocNumber::MAX;

const CONCLUSION: u8 = 1;
const DELETED: u8 = 2;
const QUARANTINED: u8 = 4;
const CITES_CODE: u8 = 8;

/// In the order of their bits in [`Doc::standing_bit`].
const STANDINGS: [Standing; 8] = [
    Standing::Approved,
    Standing::Unreviewed,
    Standing::Captured,
    Standing::Pending,
    Standing::Rejected,
    Standing::Activity,
    Standing::Unlisted,
    Standing::Purged,
];

/// Enough to filter, order and score a record without reading it. Times are in milliseconds; the
/// owner and the labels are numbers in the [`DocTable`](super::DocTable).
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Doc {
    pub created: i64,
    pub updated: i64,
    expires: i64,
    /// Equal for exact duplicates.
    pub fingerprint: u64,
    previous: DocNumber,
    replaced_by: DocNumber,
    pub owner: u32,
    pub namespace: u32,
    pub facet: u32,
    pub harness: u32,
    pub session: u32,
    /// The weights of its terms, added up.
    pub length: u16,
    standing: u8,
    flags: u8,
}

impl Doc {
    pub(super) fn new(record: &Record, length: usize, previous: Option<DocNumber>) -> Self {
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        Self {
            created: record.created_at.millis(),
            updated: record.updated_at.millis(),
            expires: record.expires_at.map_or(i64::MAX, Timestamp::millis),
            previous: previous.unwrap_or(NO_DOC),
            replaced_by: NO_DOC,
            length: u16::try_from(length).unwrap_or(u16::MAX),
            standing: Self::bit(record.standing()),
            flags: flag(record.kind == Kind::Conclusion, CONCLUSION)
                | flag(record.deleted_at.is_some(), DELETED)
                | flag(record.is_quarantined(), QUARANTINED)
                | flag(record.meta.citations.iter().any(|cited| !cited.mentioned), CITES_CODE),
            ..Self::zeroed()
        }
    }

    /// Whether it is its record's last line among the docs before `horizon`.
    #[inline]
    pub(crate) fn is_current_at(&self, horizon: DocNumber) -> bool {
        self.replaced_by >= horizon
    }

    /// The same record's line before this one.
    pub fn previous(&self) -> Option<DocNumber> {
        (self.previous != NO_DOC).then_some(self.previous)
    }

    #[inline]
    pub fn is_active(&self, now: Timestamp) -> bool {
        !self.is_deleted() && self.expires > now.millis()
    }

    #[inline]
    pub fn is_deleted(&self) -> bool {
        self.flags & DELETED != 0
    }

    #[inline]
    pub fn is_quarantined(&self) -> bool {
        self.flags & QUARANTINED != 0
    }

    /// Whether it cites code on purpose, rather than only naming a path in its text.
    pub fn cites_code(&self) -> bool {
        self.flags & CITES_CODE != 0
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        if self.flags & CONCLUSION == 0 { Kind::Memory } else { Kind::Conclusion }
    }

    /// The session of which it is a turn. What is saved on purpose as a conclusion or a facet is none.
    #[inline]
    pub fn turn_of(&self) -> Option<u32> {
        let is_plain = self.facet == NO_LABEL && self.kind() == Kind::Memory;
        (is_plain && self.session != NO_LABEL).then_some(self.session)
    }

    pub fn standing(&self) -> Standing {
        STANDINGS[self.standing.trailing_zeros() as usize % STANDINGS.len()]
    }

    #[inline]
    pub(in crate::store) fn standing_bit(&self) -> u8 {
        self.standing
    }

    pub(in crate::store) fn bit(standing: Standing) -> u8 {
        1 << STANDINGS.iter().position(|listed| *listed == standing).unwrap_or(0)
    }

    /// All that a filter asks about, but for times and whether it is current.
    pub(super) fn class(&self) -> [u32; 5] {
        let state = u16::from_le_bytes([self.standing, self.flags]);
        [self.owner, self.namespace, self.facet, self.harness, state.into()]
    }

    pub(super) fn expires(&self) -> bool {
        self.expires != i64::MAX
    }

    pub(super) fn set_replaced_by(&mut self, later: Option<DocNumber>) {
        self.replaced_by = later.unwrap_or(NO_DOC);
    }
}
