//! The one rule by which a checkout gets its project, for hooks, tools and imports.
//!
//! A project is known by its remotes. A checkout is known by its marks, and takes the records that were
//! saved in it along when it moves or gets another remote. Each decision is written into the stamps
//! of new records, so every machine that has the records arrives at the same projects.

use std::{collections::BTreeSet, path::Path};

use waymark_protocol::{ProjectId, ids, record::ProjectStamp, tags};

use super::{
    Checkout, Project, Projects,
    registry::{digest, remote_of},
};
use crate::git::{Remote, Repository, remote};

/// What the checkout that made a stamp is to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kinship {
    Same,
    /// It had the same folder, and nothing shows whether it is the same.
    Doubtful,
    Unrelated,
}

impl Projects {
    /// The project of a checkout. One that has no records yet gets the id that its records will have.
    pub fn of_checkout(&self, checkout: &Checkout) -> Project {
        let mut stamp = match self.last_seen_in(checkout) {
            Some(seen) => seen.clone(),
            None => self.stamp_for(checkout),
        };
        stamp.id = self.id_of(&stamp);
        let mut workspaces = [&checkout.root, &checkout.folder, &checkout.main]
            .map(|dir| tags::workspace_hash(dir))
            .to_vec();
        if let Some(known) = self.get(&stamp.id) {
            if stamp.checkout.follows.is_empty() || self.is_named_for_good(&stamp, known) {
                stamp.name.clone_from(&known.stamp.name);
            }
            workspaces.extend(known.workspaces.iter().cloned());
        }
        Project { stamp, workspaces }
    }

    /// Other projects that may be this one, of which only the person can tell.
    pub fn possibly_the_same(&self, checkout: &Checkout, own: &Project) -> Vec<&Project> {
        let is_new = !self.is_known(own);
        let name = checkout.name();
        let may_be = |stamp: &&ProjectStamp| {
            let Some(folder) = stamp.folder.as_deref().map(Path::new) else { return false };
            let begins_alike = stamp.name.strip_prefix(&name);
            if folder == checkout.main {
                kinship(stamp, checkout) != Kinship::Unrelated
            } else if let Some(commit) = &stamp.checkout.first_commit {
                // This reads the repository for each project, so it is done only once.
                is_new && checkout.has_commit(commit)
            } else {
                (stamp.remote.is_none() || checkout.remote.is_none())
                    && begins_alike.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
                    && !folder.exists()
            }
        };
        let others = self.stamps().iter().filter(|stamp| !self.has_stamp(own, stamp));
        let ids: BTreeSet<ProjectId> =
            others.filter(may_be).map(|stamp| self.id_of(stamp)).collect();
        ids.iter().filter_map(|id| self.get(id)).collect()
    }

    /// The projects whose remote is at `url`, or was before a renaming. `checkout` counts without records.
    pub fn at_remote(&self, url: &str, checkout: Option<&Checkout>) -> Vec<Project> {
        let remote = Remote::of_url(url, Path::new(""));
        let has_it = |stamp: &&ProjectStamp| {
            let mut names =
                remote_of(stamp).into_iter().chain(stamp.checkout.other_remotes.clone());
            names.any(|name| remote.is(&name)) && !self.is_followed(stamp)
        };
        let ids: BTreeSet<_> = self.stamps().iter().filter(has_it).map(|s| self.id_of(s)).collect();
        let mut projects: Vec<Project> =
            ids.iter().filter_map(|id| self.get(id)).cloned().collect();
        let own = checkout.filter(|own| own.remotes.iter().any(|own| own.is(&remote.name)));
        projects.extend(
            own.map(|own| self.of_checkout(own)).filter(|own| !ids.contains(&own.stamp.id)),
        );
        projects
    }

    /// Whether records were saved in this checkout while it had that remote.
    pub(super) fn had_remote(&self, checkout: &Checkout, remote: &str) -> bool {
        self.earlier_stamps(checkout)
            .iter()
            .any(|stamp| remote_of(stamp).as_deref() == Some(remote))
    }

    /// For a folder that cannot be looked at: the stamp that was made there, if one project made all.
    fn last_seen_in(&self, checkout: &Checkout) -> Option<&ProjectStamp> {
        if !checkout.is_out_of_reach || checkout.remote.is_some() {
            return None;
        }
        let gone = checkout.main.ancestors().skip(1).take_while(|dir| !dir.exists());
        let made_in = |folder: &Path| {
            let is_there = |stamp: &&ProjectStamp| {
                [&stamp.folder, &stamp.checkout.worktree]
                    .into_iter()
                    .flatten()
                    .any(|own| folder == own)
            };
            Some(self.stamps().iter().filter(is_there).collect::<Vec<_>>())
                .filter(|stamps| !stamps.is_empty())
        };
        let stamps = [checkout.main.as_path()].into_iter().chain(gone).find_map(made_in)?;
        let last = *stamps.last()?;
        stamps.iter().all(|stamp| self.id_of(stamp) == self.id_of(last)).then_some(last)
    }

    fn stamp_for(&self, checkout: &Checkout) -> ProjectStamp {
        let mut stamp = ProjectStamp {
            id: ProjectId::default(),
            name: checkout.name(),
            remote: checkout.remote.clone(),
            folder: Some(checkout.main.to_string_lossy().into_owned()),
            checkout: checkout.marks().into(),
        };
        let remote = checkout.remotes.first();
        let by_remote = remote.and_then(|remote| {
            self.with_remote(&remote.name).or_else(|| self.with_remote(&remote.written))
        });
        let earlier = self.earlier_stamps(checkout);
        // Another machine may have a clone in the same folder, which changes at other times.
        let latest = earlier.iter().copied().max_by_key(|earlier| {
            let marks = &earlier.checkout;
            (checkout.has_folder_id(marks), marks.follows.len(), remote_of(earlier) == stamp.remote)
        });
        let id = match latest {
            None => by_remote.or_else(|| self.of_local_clone(checkout)),
            Some(latest) => {
                let id = self.carry_on(&mut stamp, checkout, latest, &earlier, by_remote.is_some());
                if self.is_split_off(latest) { Some(self.id_of(latest)) } else { by_remote.or(id) }
            }
        };
        stamp.checkout.other_remotes.extend(remote.and_then(|own| Some(own.other_name()?.into())));
        stamp.id = id.unwrap_or_else(|| self.unused_id(&stamp));
        stamp
    }

    /// Makes `stamp` the successor of the checkout's earlier ones. Gives their project's id, unless the
    /// checkout parts from that project.
    fn carry_on(
        &self,
        stamp: &mut ProjectStamp,
        checkout: &Checkout,
        latest: &ProjectStamp,
        earlier: &[&ProjectStamp],
        is_remote_known: bool,
    ) -> Option<ProjectId> {
        let id = self.id_of(latest);
        let before = remote_of(latest);
        stamp.checkout.follows.clone_from(&latest.checkout.follows);
        if latest.folder != stamp.folder || before != stamp.remote {
            stamp.checkout.follows.extend(earlier.iter().copied().map(digest));
        }
        let is_respelt = |before: &str| checkout.remotes.first().is_some_and(|own| own.is(before));
        let Some(before) = before.filter(|before| !is_respelt(before)) else {
            stamp.checkout.other_remotes.clone_from(&latest.checkout.other_remotes);
            return Some(id);
        };
        if is_remote_known {
            return None;
        }
        let mut others = self.stamps().iter().filter(|other| !earlier.contains(other));
        let went_elsewhere = |other: &ProjectStamp| {
            other.checkout.other_remotes.contains(&before) && !self.is_followed(other)
        };
        if looks_renamed(latest, checkout) && !others.clone().any(went_elsewhere) {
            stamp.checkout.other_remotes.clone_from(&latest.checkout.other_remotes);
            stamp.checkout.other_remotes.insert(before);
            return Some(id);
        }
        // It was begun from a starter, and the other checkouts of that stay where they are.
        let stays_behind = |other: &ProjectStamp| {
            self.id_of(other) == id
                && !stamp.checkout.follows.contains(&digest(other))
                && (other.remote.is_some() || other.folder.as_ref() == Some(&before))
        };
        if others.any(stays_behind) { None } else { Some(id) }
    }

    /// The stamps that this checkout made, here or in the folders that it was moved from.
    fn earlier_stamps(&self, checkout: &Checkout) -> Vec<&ProjectStamp> {
        if checkout.is_out_of_reach {
            return Vec::new();
        }
        let same = |stamp: &&ProjectStamp| kinship(stamp, checkout) == Kinship::Same;
        let mut own: Vec<&ProjectStamp> = self.stamps().iter().filter(same).collect();
        // What another checkout has taken along is not this one's, even in the same folder.
        own.retain(|stamp| {
            self.successor(stamp).is_none_or(|latest| {
                checkout.has_folder_id(&stamp.checkout)
                    || (checkout.bears(&stamp.checkout) && same(&latest))
            })
        });
        // A stamp with nothing but a folder fits any checkout, so its project's other stamps decide.
        let is_overruled = |vague: &ProjectStamp| {
            let mut there = self.stamps().iter().filter(|other| other.folder == vague.folder);
            there.any(|other| !same(&other) && self.id_of(other) == self.id_of(vague))
        };
        own.retain(|stamp| {
            stamp.remote.is_some() || !stamp.checkout.is_empty() || !is_overruled(stamp)
        });
        // One without marks goes with those that were made in the same folder with the same remote.
        let goes_with_own = |unmarked: &&ProjectStamp| {
            let is_alike = |own: &&ProjectStamp| {
                own.folder == unmarked.folder && remote_of(own) == remote_of(unmarked)
            };
            unmarked.checkout.is_empty() && own.iter().any(is_alike) && !self.is_followed(unmarked)
        };
        let unmarked: Vec<_> = self.stamps().iter().filter(goes_with_own).collect();
        [unmarked, own].concat()
    }

    /// A clone of a local repository has that repository's folder as its remote.
    fn of_local_clone(&self, checkout: &Checkout) -> Option<ProjectId> {
        let made_in = |folder: &str| {
            self.stamps().iter().rfind(|stamp| stamp.folder.as_deref() == Some(folder))
        };
        let folder = checkout.main.to_string_lossy();
        match checkout.remote.as_deref().and_then(made_in) {
            Some(source) => Some(self.id_of(source)),
            None if made_in(&folder).is_none() => self.with_remote(&folder),
            None => None,
        }
    }

    /// The id follows from the remote or the folder, so that machines agree before they have synced.
    fn unused_id(&self, stamp: &ProjectStamp) -> ProjectId {
        let name = stamp.remote.as_ref().or(stamp.folder.as_ref());
        let mut id = ids::derived_id(name)[..16].to_owned();
        while self.stamps().iter().any(|taken| taken.id == id) {
            id = ids::derived_id([&id])[..16].to_owned();
        }
        id.into()
    }

    /// A project that one checkout has taken over from a starter is named after that checkout.
    fn is_named_for_good(&self, stamp: &ProjectStamp, known: &Project) -> bool {
        let before = remote_of(&known.stamp);
        !stamp.checkout.follows.contains(&digest(&known.stamp))
            || before == stamp.remote
            || before.is_none_or(|before| stamp.checkout.other_remotes.contains(&before))
    }
}

fn kinship(stamp: &ProjectStamp, checkout: &Checkout) -> Kinship {
    let (marks, Some(folder)) = (&stamp.checkout, stamp.folder.as_deref().map(Path::new)) else {
        return Kinship::Unrelated;
    };
    let is_from = |checkout: &Checkout| checkout.bears(marks) || checkout.grew_from(marks);
    // Where the git folder lies apart from the files, a stamp may name either.
    if folder != checkout.main && Some(folder) != checkout.git_folder() {
        let is_another = |there: Checkout| {
            is_from(&there)
                && (!there.is_repository() || there.git_folder() != checkout.git_folder())
        };
        let is_same = is_from(checkout) && !is_another(main_checkout(folder));
        return if is_same { Kinship::Same } else { Kinship::Unrelated };
    }
    let before = remote_of(stamp);
    let has_same_remote =
        before.as_ref().zip(checkout.remotes.first()).is_some_and(|(before, own)| own.is(before));
    if has_same_remote || is_from(checkout) {
        return Kinship::Same;
    }
    let are_two_remotes = before.is_some() && checkout.remote.is_some();
    let is_same = match (&marks.first_commit, &before) {
        (Some(commit), _) if checkout.has_commit(commit) => {
            !are_two_remotes || looks_renamed(stamp, checkout)
        }
        (Some(_), _) if are_two_remotes => return Kinship::Unrelated,
        (Some(_), _) => false,
        (None, Some(before)) => checkout.knows_remote(before),
        // The folder is all that either has to be known by.
        (None, None) => marks.folder_id.is_none() || !checkout.is_repository(),
    };
    if is_same { Kinship::Same } else { Kinship::Doubtful }
}

/// A renamed repository keeps its owner or its name. The clone of a starter usually keeps neither, and
/// had the new project's name before its remote did.
fn looks_renamed(stamp: &ProjectStamp, checkout: &Checkout) -> bool {
    let Some((before, now)) = remote_of(stamp).zip(checkout.remote.as_ref()) else { return false };
    let name = |path: &str| tags::slug(remote::last_part(path));
    let was_named_ahead = stamp.folder.as_deref().map(name) == Some(name(now));
    remote::differs_in_one_part(&before, now) && (name(&before) == name(now) || !was_named_ahead)
}

/// What is now in a folder that a stamp names.
fn main_checkout(folder: &Path) -> Checkout {
    match Repository::with_main_folder(folder) {
        Some(repository) => Checkout::of_repository(repository, folder, folder),
        None => Checkout::without_git(folder, folder),
    }
}
