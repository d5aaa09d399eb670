//! The types of ids, and how ids are made.

use std::{borrow::Borrow, fmt::Write};

use derive_more::{AsRef, Deref, Display, From, Into};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// An id reads as text, but one kind is never put or compared where another belongs. Tool arguments stay
/// strings, since they may be a name or an alias.
macro_rules! id_types {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[derive(AsRef, Deref, Display, From, Into)]
        #[as_ref(str)]
        #[deref(forward)]
        #[from(String, &str)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                self
            }
        }

        id_types!(@equal $name: str, &str, String);
    )*};
    (@equal $name:ident: $($text:ty),*) => {$(
        impl PartialEq<$text> for $name {
            fn eq(&self, other: &$text) -> bool {
                self.0 == *other
            }
        }

        impl PartialEq<$name> for $text {
            fn eq(&self, other: &$name) -> bool {
                *self == other.0
            }
        }
    )*};
}

id_types!(RecordId, ProjectId, SessionId, RevisionId);

/// `bytes` random bytes from the operating system, in hex.
pub fn random_hex(bytes: usize) -> Result<String> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).map_err(Error::internal)?;
    Ok(hex(&buffer))
}

/// SHA-256 in hex.
pub fn sha256_hex(data: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(data))
}

/// SHA-256 over several strings, each with its length so that their borders count.
pub fn digest<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        let part = part.as_ref();
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// An id of 32 hex digits that the same parts always give again, so that a rerun adds nothing.
pub fn derived_id<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> String {
    hex(&digest(parts)[..16])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
