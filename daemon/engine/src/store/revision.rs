//! Signs the revisions that this store makes.

use waymark_protocol::{Record, record::Revision};

use super::{Store, machine};

impl Store {
    /// The name in the revisions that are made now.
    pub fn signer(&self) -> String {
        machine::signer(&self.paths, &self.machine)
    }

    /// The revision of a state that follows `before` and is not stamped by a transaction.
    pub fn revision_after(&self, before: &Record) -> Revision {
        Revision::after(&[before], &self.signer())
    }
}
