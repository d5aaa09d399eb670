//! Pathmark's encrypted export: one line of JSON around AES-256-GCM, keyed by scrypt.

use aes_gcm::{Aes256Gcm, KeyInit, aead::Aead};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use waymark_protocol::{Error, Result, json};

use crate::context::Context;

const FORMAT: &str = "pathmark-encrypted-v1";
const KDF: &str = "scrypt";
const CIPHER: &str = "aes-256-gcm";
const SALT_BYTES: usize = 16;
const IV_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

#[derive(Serialize, Deserialize)]
struct Fields {
    format: String,
    kdf: String,
    cipher: String,
    salt: String,
    iv: String,
    tag: String,
    ciphertext: String,
}

/// A sealed text, taken apart.
pub(crate) struct Envelope {
    salt: Vec<u8>,
    iv: [u8; IV_BYTES],
    /// The ciphertext, then the tag.
    sealed: Vec<u8>,
}

/// Slow to make, on purpose. One key may seal many envelopes, each under an IV of its own.
pub(crate) struct Key {
    salt: Vec<u8>,
    cipher: Aes256Gcm,
}

pub(crate) fn passphrase(context: &Context) -> Result<String> {
    context.settings().export_key.ok_or_else(|| {
        Error::invalid("no passphrase is set for encrypted files")
            .hint("put it in the WAYMARK_EXPORT_KEY variable")
    })
}

/// Whether this is meant to be an envelope, even a damaged one. In a record these quotes are escaped.
pub(super) fn is_envelope(json: &[u8]) -> bool {
    let holds = |part: &[u8]| json.windows(part.len()).any(|window| window == part);
    (holds(br#""pathmark-encrypted-"#) || holds(br#""ciphertext""#)) && !holds(br#""createdAt""#)
}

impl Envelope {
    pub(crate) fn parse(text: &[u8]) -> Result<Self> {
        let damaged = |what: &str| {
            Error::invalid(format!("the encrypted file is damaged: {what}"))
                .hint("copy or export it again")
        };
        let fields: Fields = json::parse(text).map_err(|error| damaged(&error.message))?;
        if [&fields.format, &fields.kdf, &fields.cipher] != [FORMAT, KDF, CIPHER] {
            return Err(damaged(&format!("it is not {FORMAT} with {KDF} and {CIPHER}")));
        }
        let decode = |name: &str, text: &str| {
            STANDARD.decode(text).map_err(|_| damaged(&format!("`{name}` is not base64")))
        };
        let iv =
            decode("iv", &fields.iv)?.try_into().map_err(|_| damaged("`iv` is not 12 bytes"))?;
        let mut sealed = decode("ciphertext", &fields.ciphertext)?;
        sealed.extend(decode("tag", &fields.tag)?);
        Ok(Self { salt: decode("salt", &fields.salt)?, iv, sealed })
    }

    pub(crate) fn salt(&self) -> &[u8] {
        &self.salt
    }
}

impl Key {
    /// A key with a new salt.
    pub(crate) fn new(passphrase: &str) -> Result<Self> {
        Self::derive(passphrase, &random::<SALT_BYTES>()?)
    }

    pub(crate) fn derive(passphrase: &str, salt: &[u8]) -> Result<Self> {
        // N = 2^14, r = 8, p = 1: fixed by the format.
        let cost = scrypt::Params::new(14, 8, 1).map_err(Error::internal)?;
        let mut key = [0; 32];
        scrypt::scrypt(passphrase.as_bytes(), salt, &cost, &mut key).map_err(Error::internal)?;
        Ok(Self { salt: salt.to_vec(), cipher: Aes256Gcm::new(&key.into()) })
    }

    pub(crate) fn salt(&self) -> &[u8] {
        &self.salt
    }

    pub(crate) fn seal(&self, plain: &[u8]) -> Result<String> {
        let iv = random::<IV_BYTES>()?;
        let sealed = self.cipher.encrypt(&iv.into(), plain).map_err(Error::internal)?;
        let (ciphertext, tag) = sealed.split_at(sealed.len() - TAG_BYTES);
        json::to_string(&Fields {
            format: FORMAT.into(),
            kdf: KDF.into(),
            cipher: CIPHER.into(),
            salt: STANDARD.encode(&self.salt),
            iv: STANDARD.encode(iv),
            tag: STANDARD.encode(tag),
            ciphertext: STANDARD.encode(ciphertext),
        })
    }

    pub(crate) fn open(&self, envelope: &Envelope) -> Result<Vec<u8>> {
        self.cipher.decrypt(&envelope.iv.into(), envelope.sealed.as_slice()).map_err(|_| {
            Error::invalid(
                "the file cannot be decrypted: the passphrase is wrong, or the file was changed",
            )
            .hint("set WAYMARK_EXPORT_KEY to the passphrase that it was encrypted with")
        })
    }
}

fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
