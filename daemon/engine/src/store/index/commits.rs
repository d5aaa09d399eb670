//! A repository's commits, indexed in memory. They are git's truth, and are never in the log.

use std::sync::Arc;

use foldhash::HashMap;
use waymark_protocol::{Record, Timestamp, tags};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Doc,
    postings::{frequencies, term_hash},
};
use crate::{git::Logged, project::Project, terms};

/// So much of a commit's name is its record's id.
const ID_CHARS: usize = 12;
/// The shortest start of a name that stands for it, as in git.
const SHORTEST_ID: usize = 7;

/// Every commit that any worktree has held, in the order in which they were read.
#[derive(Clone, Default)]
pub struct CommitIndex {
    commits: Vec<Logged>,
    docs: Vec<Doc>,
    /// By the hash of a commit's name.
    places: HashMap<u64, u32>,
    /// By [`term_hash`], the place and the frequency of each commit that has the term.
    postings: HashMap<u64, Vec<(u16, u8)>>,
    /// By the hash of a name or a subject, the commits that say they revert it.
    reverts: HashMap<u64, Vec<u32>>,
}

/// The costly part of indexing a commit, done before any lock is taken.
pub struct AnalysedCommit {
    commit: Logged,
    doc: Doc,
    terms: HashMap<u64, u32>,
}

/// The commits that one checkout holds.
#[derive(Clone)]
pub struct Commits {
    pub index: Arc<CommitIndex>,
    /// By place in the index. It may be shorter.
    pub held: Arc<[bool]>,
    pub project: Option<Project>,
}

impl AnalysedCommit {
    /// `screen` is applied to its record, and the message is what that leaves.
    pub fn new(mut commit: Logged, screen: fn(&mut Record)) -> Self {
        let mut record = record_of(&commit);
        screen(&mut record);
        let counts = terms::of_record(&record);
        let mut terms = frequencies(&counts);
        terms.extend(commit.files().flat_map(terms::of_path).map(|term| (term_hash(&term), 1)));
        let doc = Doc::new(&record, counts.length(), None);
        commit.message = record.text.into();
        Self { commit, doc, terms }
    }
}

impl CommitIndex {
    /// It takes no more commits than this.
    pub const CAPACITY: usize = u16::MAX as usize;

    pub fn count(&self) -> usize {
        self.commits.len()
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.places.get(&hash(name)).map(|place| *place as usize)
    }

    pub fn get(&self, place: usize) -> &Logged {
        &self.commits[place]
    }

    pub fn add(&mut self, AnalysedCommit { commit, doc, terms }: AnalysedCommit) {
        let Ok(place) = u16::try_from(self.commits.len()) else { return };
        for (term, frequency) in terms {
            self.postings.entry(term).or_default().push((place, frequency as u8));
        }
        for target in commit.reverted() {
            self.reverts.entry(hash(target)).or_default().push(place.into());
        }
        self.places.insert(hash(&commit.name), place.into());
        self.commits.push(commit);
        self.docs.push(doc);
    }
}

impl Commits {
    /// By place. Their owners and labels are not filled in.
    pub fn docs(&self) -> &[Doc] {
        &self.index.docs[..self.held.len()]
    }

    /// The places of those that are held.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        (0..self.held.len()).filter(|place| self.held[*place])
    }

    pub fn get(&self, place: usize) -> &Logged {
        self.index.get(place)
    }

    pub fn record(&self, place: usize) -> Record {
        let mut record = record_of(self.get(place));
        Project::assign(self.project.as_ref(), &mut record);
        record.tags.extend(self.docs()[place].is_quarantined().then(|| tags::QUARANTINED.into()));
        record
    }

    /// The one commit whose name begins so.
    pub fn named(&self, id: &str) -> Option<usize> {
        if id.len() < SHORTEST_ID || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let mut found = self.places().filter(|place| self.get(*place).name.starts_with(id));
        let first = found.next()?;
        found.next().is_none().then_some(first)
    }

    /// The commit that reverts this one. After a rebase or a squash it names only the subject.
    pub fn revert_of(&self, place: usize) -> Option<usize> {
        let commit = self.get(place);
        let claims =
            [&*commit.name, commit.subject()].map(|key| self.index.reverts.get(&hash(key)));
        let mut claims = claims.into_iter().flatten().flatten().map(|later| *later as usize);
        claims.find(|later| {
            self.held.get(*later) == Some(&true) && self.get(*later).time >= commit.time
        })
    }

    /// The place and the frequency of each that has the term, held or not.
    pub(crate) fn postings(&self, term: &str) -> impl Iterator<Item = (usize, u32)> {
        let all = self.index.postings.get(&term_hash(term)).into_iter().flatten();
        all.map(|&(place, frequency)| (usize::from(place), u32::from(frequency)))
            .take_while(|(place, _)| *place < self.held.len())
    }

    /// By place, whether each is held and was made in this time.
    pub fn within(
        &self,
        from: Option<Timestamp>,
        before: Option<Timestamp>,
    ) -> impl Iterator<Item = bool> {
        let times =
            from.map_or(i64::MIN, Timestamp::millis)..before.map_or(i64::MAX, Timestamp::millis);
        self.docs()
            .iter()
            .zip(&*self.held)
            .map(move |(doc, is_held)| *is_held && times.contains(&doc.created))
    }
}

fn record_of(commit: &Logged) -> Record {
    Record {
        id: commit.name.get(..ID_CHARS).unwrap_or(&commit.name).into(),
        text: commit.message.to_string(),
        tags: vec![tags::ROLE_COMMIT.into()],
        source: "git".into(),
        created_at: commit.time,
        updated_at: commit.time,
        ..Record::default()
    }
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
