//! Where a repository's remote leads on this machine.

use std::path::Path;

use waymark_protocol::remote::name;

use super::{config::Config, ssh};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Remote {
    /// Where it leads, after git's `insteadOf` and ssh's aliases.
    pub name: String,
    /// What its URL says without those, which belong to one machine.
    pub written: String,
}

impl Remote {
    /// A URL that was noted outside a repository. A relative path is read from `folder`.
    pub(crate) fn of_url(url: &str, folder: &Path) -> Self {
        Self::resolve(url, &Config::of(None), folder)
    }

    pub(super) fn resolve(url: &str, config: &Config, folder: &Path) -> Self {
        let rewritten = config
            .values("url", "insteadof")
            .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix)?)))
            .min_by_key(|(_, rest)| rest.len())
            .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"));
        let uses_ssh = rewritten.split_once("://").is_none_or(|(scheme, _)| scheme.contains("ssh"));
        let real_host = |host: &str| if uses_ssh { ssh::host_name(host) } else { None };
        Self { name: name(&rewritten, folder, real_host), written: name(url, folder, |_| None) }
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name == name || self.written == name
    }

    /// The written form, if it differs and would mean the same on another machine.
    pub(crate) fn other_name(&self) -> Option<&str> {
        let (host, _) = self.written.split_once('/')?;
        (self.written != self.name && host.contains('.')).then_some(&self.written)
    }
}

/// The repository's own name, without its host and its owner.
pub(crate) fn last_part(name: &str) -> &str {
    split(name).1
}

/// Whether a repository could have got from one name to the other by one renaming or transfer.
pub(crate) fn differs_in_one_part(one: &str, other: &str) -> bool {
    let (one, other) = (split(one), split(other));
    one.0 == other.0 || one.1 == other.1
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once(['/', '\\']).unwrap_or(("", name))
}
