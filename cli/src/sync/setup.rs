//! `waymark sync init`: adds a remote, or changes the options that are named and no other.

use waymark_protocol::{Error, Result, tags};

use super::{
    cipher::Cipher,
    git::Repository,
    layout::Files,
    remotes::{self, Remote, Remotes},
};
use crate::context::Context;

#[derive(Debug, clap::Args)]
pub(super) struct Init {
    /// A git URL or folder that every machine can push to
    remote: String,
    /// Carry only this namespace; repeat it for several
    #[arg(long = "namespace", value_name = "NAME")]
    namespaces: Vec<String>,
    /// Carry every namespace again
    #[arg(long, conflicts_with = "namespaces")]
    all_namespaces: bool,
    /// Encrypt with the passphrase in WAYMARK_EXPORT_KEY
    #[arg(long)]
    encrypted: bool,
    /// Stop encrypting, once the remote has been emptied
    #[arg(long, conflicts_with = "encrypted")]
    no_encrypted: bool,
    /// Carry captured prompts and answers too
    #[arg(long)]
    sessions: bool,
    /// Stop carrying captured prompts and answers
    #[arg(long, conflicts_with = "sessions")]
    no_sessions: bool,
    /// Carry every project, even if the remote holds one project's code
    #[arg(long)]
    all_projects: bool,
    /// Keep a project's code remote to that project again
    #[arg(long, conflicts_with = "all_projects")]
    no_all_projects: bool,
}

pub(super) fn init(context: &Context, remotes: &mut Remotes, init: &Init) -> Result<()> {
    let url = remotes::resolve(&init.remote)?;
    let mut remote = Remote { url, ..Remote::default() };
    // Another spelling of a known URL inherits its options. It may be another repository, so the
    // known one stays in the list.
    let same = remotes.list.iter().find(|known| known.name() == remote.name());
    if let Some(known) = same.or_else(|| remotes.list.iter().find(|known| known.resembles(&remote)))
    {
        remote = Remote { url: remote.url, ..known.clone() };
    }
    init.apply_to(&mut remote)?;

    // A wrong address or passphrase should show now, not in a timer's log.
    let mut cipher = Cipher::for_remote(context, &remote)?;
    let repository = Repository::open(remotes.cache_of(&remote), &remote)?;
    Files::open(&remote, &repository.fetch()?, repository.objects()?, cipher.as_mut())?;
    remote.holds_code = Some(repository.holds_code()?);
    remotes.put(remote)
}

impl Init {
    fn apply_to(&self, remote: &mut Remote) -> Result<()> {
        let namespaces: Vec<String> = self.namespaces.iter().map(|name| tags::slug(name)).collect();
        if namespaces.iter().any(String::is_empty) {
            return Err(Error::invalid("--namespace has no letters or digits")
                .hint("use a name such as \"work\""));
        }
        if self.all_namespaces || !namespaces.is_empty() {
            remote.carried.namespaces = namespaces;
        }
        let switch = |option: &mut bool, on: bool, off: bool| *option = on || (*option && !off);
        switch(&mut remote.encrypted, self.encrypted, self.no_encrypted);
        switch(&mut remote.carried.sessions, self.sessions, self.no_sessions);
        switch(&mut remote.all_projects, self.all_projects, self.no_all_projects);
        Ok(())
    }
}
