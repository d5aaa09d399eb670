//! Git exchanges objects only between repositories with one hash function, so the copy takes the remote's.

use waymark_protocol::Result;

use super::Repository;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hash {
    Sha1,
    Sha256,
}

impl Hash {
    /// From the length of the first commit that `ls-remote` names.
    pub(super) fn of_listing(heads: &str) -> Self {
        if heads.find('\t') == Some(64) { Self::Sha256 } else { Self::Sha1 }
    }
}

impl Repository<'_> {
    pub(super) fn hash_of_remote(&self) -> Result<Hash> {
        let heads = self.remote_heads()?;
        if !heads.is_empty() {
            return Ok(Hash::of_listing(&heads));
        }
        // An empty repository tells only its clones.
        let probe = Repository {
            dir: self.dir.join("probe"),
            remote: self.remote,
            clean_from: None.into(),
        };
        probe.discard()?;
        let clone = ["clone", "--quiet", "--bare", "--no-local", "--no-tags", "--template="];
        let hash = probe
            .reach("fetch from", &clone, &probe.dir.to_string_lossy())
            .and_then(|_| probe.hash());
        probe.discard()?;
        hash
    }

    /// Starts the copy afresh if it has the other function.
    pub(super) fn use_hash(&self, hash: Hash) -> Result<()> {
        if self.hash()? == hash {
            return Ok(());
        }
        self.discard()?;
        waymark_protocol::paths::create_private_dir(&self.dir)?;
        let format = match hash {
            Hash::Sha1 => "--object-format=sha1",
            Hash::Sha256 => "--object-format=sha256",
        };
        self.run(&["init", "--quiet", "--bare", "--template=", format]).map(drop)
    }

    fn hash(&self) -> Result<Hash> {
        let name = self.run(&["rev-parse", "--show-object-format"])?;
        Ok(if name.trim() == "sha256" { Hash::Sha256 } else { Hash::Sha1 })
    }
}
