//! Seals and opens a remote's files without deriving a key for each of them.

use waymark_protocol::Result;

use super::remotes::Remote;
use crate::{
    context::Context,
    transfer::envelope::{self, Envelope, Key},
};

pub(super) struct Cipher {
    passphrase: String,
    /// One for each salt. New files are sealed with the first, so a remote usually has only one.
    keys: Vec<Key>,
}

impl Cipher {
    /// `None` if the remote is not encrypted.
    pub(super) fn for_remote(context: &Context, remote: &Remote) -> Result<Option<Self>> {
        let passphrase = remote.encrypted.then(|| envelope::passphrase(context)).transpose()?;
        Ok(passphrase.map(|passphrase| Self { passphrase, keys: Vec::new() }))
    }

    pub(super) fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        let envelope = Envelope::parse(sealed)?;
        if let Some(key) = self.keys.iter().find(|key| key.salt() == envelope.salt()) {
            return key.open(&envelope);
        }
        let key = Key::derive(&self.passphrase, envelope.salt())?;
        let plain = key.open(&envelope)?;
        self.keys.push(key);
        Ok(plain)
    }

    pub(super) fn seal(&mut self, plain: &[u8]) -> Result<Vec<u8>> {
        if self.keys.is_empty() {
            self.keys.push(Key::new(&self.passphrase)?);
        }
        self.keys[0].seal(plain).map(String::into_bytes)
    }
}
