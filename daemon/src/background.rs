//! Slow work that a request starts, such as running git or parsing a file. The request waits for it only
//! as long as its [patience](Call::patience) lasts, and the answer is kept for the next one.

use std::{
    hash::{BuildHasher, Hash},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant, SystemTime},
};

use foldhash::{HashMap, quality::RandomState};
use parking_lot::{Condvar, Mutex};
use scheduled_thread_pool::ScheduledThreadPool;

use crate::{
    call::{Call, PATIENCE},
    daemon::Daemon,
};

/// For each kind of answer, so that a long list of records does not start a git for each at once.
const THREADS: usize = 2;
/// For each kind of answer.
const BYTES_KEPT: usize = 32 << 20;
const BYTES_AN_ENTRY: usize = 256;
/// An answer that may go out of date unnoticed is kept for as long as it has been asked for, within these.
const MIN_LIFETIME: Duration = Duration::from_secs(2);
const MAX_LIFETIME: Duration = Duration::from_secs(600);
/// The clock that stamps files runs behind the system's by up to this much.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

/// The result of one kind of work.
pub(crate) trait Answer: Send + Sync + 'static {
    /// Whether the same work may give another answer later.
    const EXPIRES: bool = false;

    /// What it holds on the heap, if that may be much.
    fn bytes(&self) -> usize {
        0
    }
}

/// One request's access to background work.
#[derive(Clone, Copy)]
pub(crate) struct Background<'a> {
    daemon: &'a Daemon,
    deadline: Instant,
}

#[derive(Default)]
struct PendingCount(AtomicUsize);

/// Counts as one piece of work until it is dropped.
struct Pending(Arc<PendingCount>);

/// How many pieces of work are queued or under way.
pub(crate) fn pending(daemon: &Daemon) -> usize {
    daemon.state::<PendingCount>().0.load(Ordering::SeqCst)
}

impl<'a> Background<'a> {
    pub(crate) fn of(call: &'a Call) -> Self {
        Self { daemon: &call.daemon, deadline: call.patience }
    }

    pub(crate) fn without_waiting(self) -> Self {
        Self { deadline: Instant::now(), ..self }
    }

    /// The answer for `key`. One from before `changed` is worked out again, and `work` is handed the
    /// old one. If that takes too long, the old one is returned, or `None`.
    pub(crate) fn answer<A: Answer>(
        self,
        key: impl Hash,
        changed: Option<SystemTime>,
        work: impl FnOnce(Option<Arc<A>>) -> A + Send + 'static,
    ) -> Option<Arc<A>> {
        let cache = self.daemon.state::<Cache<A>>();
        let count = self.daemon.state();
        cache.answer(key, changed, self.deadline, count, work)
    }

    /// For long work that keeps its results itself, as they come. Says whether it was started.
    pub(crate) fn start(self, work: impl FnOnce() + Send + 'static) -> bool {
        let pending = Pending::new(self.daemon.state());
        let started = thread::Builder::new().name("background".into()).spawn(move || {
            work();
            drop(pending);
        });
        started.inspect_err(|error| tracing::warn!(%error, "cannot start a thread")).is_ok()
    }
}

impl Pending {
    fn new(count: Arc<PendingCount>) -> Self {
        count.0.fetch_add(1, Ordering::SeqCst);
        Self(count)
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::SeqCst);
    }
}

struct Cache<A> {
    entries: Mutex<HashMap<u64, Entry<A>>>,
    keys: RandomState,
    answered: Condvar,
    threads: ScheduledThreadPool,
}

struct Entry<A> {
    answer: Option<Arc<A>>,
    /// When the work for `answer` was asked for.
    as_of: SystemTime,
    expires: Instant,
    /// While work is under way: when requests stop waiting for it, so that a git that hangs does not
    /// slow them all.
    awaited_until: Option<Instant>,
    first_asked: Instant,
    last_asked: Instant,
}

/// Ends a piece of work, even one that panics.
struct Job<A: Answer> {
    cache: Arc<Cache<A>>,
    pending: Option<Pending>,
    key: u64,
    as_of: SystemTime,
    answer: Option<A>,
}

impl<A> Default for Cache<A> {
    fn default() -> Self {
        Self {
            entries: Mutex::default(),
            keys: RandomState::default(),
            answered: Condvar::new(),
            threads: ScheduledThreadPool::new(THREADS),
        }
    }
}

impl<A: Answer> Cache<A> {
    fn answer(
        self: &Arc<Self>,
        key: impl Hash,
        changed: Option<SystemTime>,
        deadline: Instant,
        count: Arc<PendingCount>,
        work: impl FnOnce(Option<Arc<A>>) -> A + Send + 'static,
    ) -> Option<Arc<A>> {
        let key = self.keys.hash_one(key);
        let asked = SystemTime::now();
        // A file from the future would otherwise outdate every answer.
        let needed = changed.filter(|time| *time <= asked);
        let needed = needed.map(|time| asked.min(time + FILE_CLOCK_LAG));
        let mut entries = self.entries.lock();
        let mut unstarted = Some((work, count));
        loop {
            let now = Instant::now();
            let entry = entries.entry(key).or_insert_with(|| Entry::new(now));
            entry.last_asked = now;
            let will_do = entry.answer.is_some() && Some(entry.as_of) >= needed;
            let is_due = !will_do || (A::EXPIRES && entry.expires < now);
            let may_start = is_due && entry.awaited_until.is_none();
            if let Some((work, count)) = unstarted.take_if(|_| may_start) {
                entry.awaited_until = Some(now + PATIENCE);
                let cache = Arc::clone(self);
                let old = entry.answer.clone();
                let pending = Some(Pending::new(count));
                let job = Job { cache, pending, key, as_of: asked, answer: None };
                self.threads.execute(move || job.finish(work(old)));
            }
            match entry.awaited_until.map(|until| until.min(deadline)) {
                Some(until) if !will_do && now < until => {
                    self.answered.wait_until(&mut entries, until);
                }
                _ => return entry.answer.clone(),
            }
        }
    }
}

impl<A: Answer> Entry<A> {
    fn new(now: Instant) -> Self {
        Self {
            answer: None,
            as_of: SystemTime::UNIX_EPOCH,
            expires: now,
            awaited_until: None,
            first_asked: now,
            last_asked: now,
        }
    }

    fn bytes(&self) -> usize {
        BYTES_AN_ENTRY + self.answer.as_deref().map_or(0, A::bytes)
    }
}

impl<A: Answer> Job<A> {
    fn finish(mut self, answer: A) {
        self.answer = Some(answer);
    }
}

impl<A: Answer> Drop for Job<A> {
    fn drop(&mut self) {
        let mut entries = self.cache.entries.lock();
        make_room(&mut entries);
        if let Some(entry) = entries.get_mut(&self.key) {
            entry.awaited_until = None;
            if let Some(answer) = self.answer.take() {
                let lifetime = entry.first_asked.elapsed().clamp(MIN_LIFETIME, MAX_LIFETIME);
                (entry.answer, entry.as_of) = (Some(Arc::new(answer)), self.as_of);
                entry.expires = Instant::now() + lifetime;
            }
        }
        drop(self.pending.take());
        self.cache.answered.notify_all();
    }
}

/// Drops the half of the entries that has not been asked for the longest, if they are too large.
fn make_room<A: Answer>(entries: &mut HashMap<u64, Entry<A>>) {
    if entries.values().map(Entry::bytes).sum::<usize>() > BYTES_KEPT {
        let mut times: Vec<_> = entries.values().map(|entry| entry.last_asked).collect();
        let (_, median, _) = times.select_nth_unstable(entries.len() / 2);
        entries.retain(|_, entry| entry.awaited_until.is_some() || entry.last_asked > *median);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    impl Answer for u8 {}

    #[test]
    fn work_that_is_not_waited_for_answers_the_next_request() {
        let (cache, count) = (Arc::new(Cache::<u8>::default()), Arc::new(PendingCount::default()));
        let patient = || Instant::now() + Duration::from_secs(600);
        let (release, released) = mpsc::channel();
        let slow = move |_| released.recv().unwrap();
        assert_eq!(cache.answer("key", None, Instant::now(), count.clone(), slow), None);
        assert_eq!(count.0.load(Ordering::SeqCst), 1);

        release.send(1).unwrap();
        assert_eq!(cache.answer("key", None, patient(), count.clone(), |_| 2), Some(1.into()));
        assert_eq!(count.0.load(Ordering::SeqCst), 0);

        let (changed, next) = (Some(SystemTime::now()), |old: Option<Arc<u8>>| *old.unwrap() + 2);
        assert_eq!(cache.answer("key", changed, patient(), count.clone(), next), Some(3.into()));
        assert_eq!(cache.answer("other", None, patient(), count, |_| panic!("a fault")), None);
    }
}
