//! Keeps an index of each repository's commits in step with its worktrees.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use waymark_engine::{
    git::Repository,
    store::{AnalysedCommit, CommitIndex, Commits},
};

use crate::{
    background::Background,
    call::Call,
    exclusion::Exclusion,
    screening::{self, Redaction},
};

/// Of a longer history, the newest so many are read.
const MAX_COMMITS: usize = 30_000;
/// The newest are soon there, and the rest come with few runs of git.
const FIRST_BATCH: usize = 200;
const BATCH: usize = 2_000;
/// Once the newest are there, requests wait for the rest of a long history no longer than this.
const REST_AWAITED: Duration = Duration::from_millis(100);
/// So many are added at a time, for which requests wait.
const ADDED_AT_ONCE: usize = 100;
/// Past so many commits in all, the repository that was used longest ago is dropped.
const MAX_KEPT: usize = 100_000;

/// By git's common folder, with the time of the last use.
#[derive(Default)]
struct Repositories(Mutex<HashMap<PathBuf, (Instant, Arc<Indexed>)>>);

#[derive(Default)]
struct Indexed {
    state: Mutex<State>,
    changed: Condvar,
    /// Held while git is read, so that worktrees do not read the same commits at once.
    reading: Mutex<()>,
}

#[derive(Default)]
struct State {
    index: Arc<CommitIndex>,
    worktrees: HashMap<PathBuf, Worktree>,
}

/// Whether a folder of the repository is excluded.
type IsExcluded = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Default)]
struct Worktree {
    /// The [mark](Repository::head_mark) that was last asked for, and the one that `held` is of.
    wanted: String,
    read: String,
    held: Arc<[bool]>,
    is_excluded: Option<IsExcluded>,
    /// While it is being read: until when requests wait for that.
    awaited_until: Option<Instant>,
}

/// Starts to read whatever the caller's checkout has gained or lost.
pub(crate) fn follow(call: &Call) {
    started(call);
}

/// The commits that the caller's checkout holds now; at first, only the newest of them. `None` rather
/// than those of another branch, or a commit without its revert.
pub(crate) fn commits(call: &Call) -> Option<Commits> {
    let (indexed, root) = started(call)?;
    let mut state = indexed.state.lock();
    // Only the requests right after a change wait, so a git that hangs does not slow them all.
    while let Some(until) = state.worktrees.get(root)?.awaited_until
        && !indexed.changed.wait_until(&mut state, until.min(call.patience)).timed_out()
    {}
    let worktree = state.worktrees.get(root).filter(|worktree| worktree.read == worktree.wanted)?;
    let index = Arc::clone(&state.index);
    let held = Arc::clone(&worktree.held);
    Some(Commits { index, held, project: call.project.clone() })
}

fn started(call: &Call) -> Option<(Arc<Indexed>, &Path)> {
    let (checkout, repository) = call.checkout.as_ref().zip(call.repository())?;
    let exclusion = Exclusion::of(call).ok()?;
    let projects = call.read(|all| all.projects()).ok()?;
    if exclusion.covers(checkout, &projects) {
        return None;
    }
    let indexed = call.daemon.state::<Repositories>().get(repository);
    // What is held depends on the exclusions too.
    let mark = format!("{} {:?}", repository.head_mark(), call.settings.capture_exclude);
    let mut state = indexed.state.lock();
    let worktree = state.worktrees.entry(checkout.root.clone()).or_default();
    if worktree.wanted != mark {
        worktree.wanted = mark;
        worktree.is_excluded = Some(Arc::new(exclusion.within(checkout)));
        let shared = Arc::clone(&indexed);
        let repository = repository.clone();
        let root = checkout.root.clone();
        let is_read = worktree.awaited_until.is_some()
            || Background::of(call).start(move || shared.catch_up(&repository, &root));
        worktree.awaited_until = is_read.then_some(call.patience);
    }
    drop(state);
    Some((indexed, &checkout.root))
}

impl Repositories {
    fn get(&self, repository: &Repository) -> Arc<Indexed> {
        let mut all = self.0.lock();
        let count = |indexed: &Indexed| indexed.state.lock().index.count();
        // Each rebase leaves commits behind that nothing holds, so a full index starts anew.
        all.retain(|_, (_, indexed)| count(indexed) < CommitIndex::CAPACITY);
        if all.len() > 1
            && all.values().map(|(_, indexed)| count(indexed)).sum::<usize>() > MAX_KEPT
        {
            let oldest = all.values().map(|(used, _)| *used).min();
            all.retain(|_, (used, _)| Some(*used) != oldest);
        }
        let entry = all.entry(repository.common_folder().to_path_buf());
        let (used, indexed) = entry.or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        Arc::clone(indexed)
    }
}

impl Indexed {
    /// Reads until the worktree has not moved on meanwhile.
    fn catch_up(&self, repository: &Repository, root: &Path) {
        let _alone = self.reading.lock();
        let mut done = None;
        loop {
            let mut state = self.state.lock();
            let worktree = state.worktrees.entry(root.to_path_buf()).or_default();
            if done.as_ref() == Some(&worktree.wanted) {
                worktree.awaited_until = None;
                self.changed.notify_all();
                return;
            }
            let mark = done.insert(worktree.wanted.clone());
            let Some(is_excluded) = worktree.is_excluded.clone() else { continue };
            drop(state);
            if let Err(error) = self.read(repository, root, mark, &is_excluded) {
                tracing::info!(%error, "cannot read a repository's commits");
            }
        }
    }

    fn read(
        &self,
        repository: &Repository,
        root: &Path,
        mark: &str,
        is_excluded: &IsExcluded,
    ) -> io::Result<()> {
        let names = repository.commit_names(MAX_COMMITS)?;
        let index = self.index();
        let unread: Vec<&str> = names
            .iter()
            .map(String::as_str)
            .filter(|name| index.place_of(name).is_none())
            .collect();
        drop(index);
        let (newest, rest) = unread.split_at(unread.len().min(FIRST_BATCH));
        for batch in [newest].into_iter().chain(rest.chunks(BATCH)) {
            if !batch.is_empty() {
                self.add(repository, batch)?;
            }
            let index = self.index();
            let mut held = vec![false; index.count()];
            let mut judged = HashMap::default();
            // An older commit waits for the newer ones, which may revert it.
            for place in names.iter().map_while(|name| index.place_of(name)) {
                // Its message may speak of any of its files, so one excluded folder is enough.
                held[place] = !index
                    .get(place)
                    .folders()
                    .any(|folder| *judged.entry(folder).or_insert_with(|| is_excluded(folder)));
            }
            let mut state = self.state.lock();
            let worktree = state.worktrees.entry(root.to_path_buf()).or_default();
            (worktree.read, worktree.held) = (mark.to_owned(), held.into());
            if worktree.wanted == mark {
                let soon = Instant::now() + REST_AWAITED;
                worktree.awaited_until = worktree.awaited_until.map(|until| until.min(soon));
                self.changed.notify_all();
            }
        }
        Ok(())
    }

    fn add(&self, repository: &Repository, names: &[&str]) -> io::Result<()> {
        let analyse =
            |commit| AnalysedCommit::new(commit, |record| screening::screen(record, Redaction::On));
        let mut commits = repository.read_commits(names)?.into_iter();
        while commits.len() > 0 {
            let analysed: Vec<_> = commits.by_ref().take(ADDED_AT_ONCE).map(analyse).collect();
            let mut state = self.state.lock();
            let index = Arc::make_mut(&mut state.index);
            analysed.into_iter().for_each(|commit| index.add(commit));
        }
        Ok(())
    }

    fn index(&self) -> Arc<CommitIndex> {
        Arc::clone(&self.state.lock().index)
    }
}
