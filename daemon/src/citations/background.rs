//! Work that a request starts and waits for only briefly. Its answer is kept for the next request.

use std::{
    cell::Cell,
    hash::{BuildHasher, Hash},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use foldhash::{HashMap, quality::RandomState};
use parking_lot::{Condvar, Mutex};
use scheduled_thread_pool::ScheduledThreadPool;
use waymark_protocol::Channel;

use crate::{call::Call, daemon::Daemon};

const PATIENCE: Duration = Duration::from_secs(10);
/// From the start of the hook's request. The tests drive debug builds, and must not depend on how busy
/// the machine is.
const HOOK_PATIENCE: Duration =
    if cfg!(debug_assertions) { PATIENCE } else { Duration::from_millis(150) };
/// For each kind of answer.
const BYTES_KEPT: usize = 32 << 20;
const BYTES_AN_ENTRY: usize = 256;
/// An answer that may go out of date unnoticed is kept for as long as it has been asked for, within these.
const MIN_LIFETIME: Duration = Duration::from_secs(2);
const MAX_LIFETIME: Duration = Duration::from_secs(600);
/// The clock that stamps files runs behind the system's by up to this much.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

/// The result of one kind of work.
pub(super) trait Answer: Send + Sync + 'static {
    /// Whether the same work may give another answer later.
    const EXPIRES: bool;

    fn bytes(&self) -> usize;
}

/// One request's access to background work.
pub(super) struct Background<'a> {
    daemon: &'a Daemon,
    /// How much longer the request may wait, for all of its work together.
    patience: Cell<Duration>,
}

#[derive(Default)]
struct Running(AtomicUsize);

/// How many pieces of work are queued or under way.
pub(crate) fn pending(daemon: &Daemon) -> usize {
    daemon.state::<Running>().0.load(Ordering::SeqCst)
}

impl<'a> Background<'a> {
    pub(super) fn new(call: &'a Call) -> Self {
        let patience = match call.caller.channel {
            Channel::Hook => {
                HOOK_PATIENCE.saturating_sub(call.daemon.clock.now().since(call.now()))
            }
            _ => PATIENCE,
        };
        Self::waiting(call, patience)
    }

    pub(super) fn waiting(call: &'a Call, patience: Duration) -> Self {
        Self { daemon: &call.daemon, patience: Cell::new(patience) }
    }

    /// The answer for `key`. One from before `changed` is worked out again, and `work` is handed the
    /// old one. If that takes too long, the old one is returned, or `None`.
    pub(super) fn answer<A: Answer>(
        &self,
        key: impl Hash,
        changed: Option<SystemTime>,
        work: impl FnOnce(Option<Arc<A>>) -> A + Send + 'static,
    ) -> Option<Arc<A>> {
        let (began, running) = (Instant::now(), self.daemon.state::<Running>());
        let deadline = began + self.patience.get();
        let answer = self.daemon.state::<Cache<A>>().answer(key, changed, deadline, running, work);
        self.patience.set(self.patience.get().saturating_sub(began.elapsed()));
        answer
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
    is_running: bool,
    first_asked: Instant,
    last_asked: Instant,
}

/// Ends a piece of work, even one that panics.
struct Job<A: Answer> {
    cache: Arc<Cache<A>>,
    running: Arc<Running>,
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
            threads: ScheduledThreadPool::new(2),
        }
    }
}

impl<A: Answer> Cache<A> {
    fn answer(
        self: &Arc<Self>,
        key: impl Hash,
        changed: Option<SystemTime>,
        deadline: Instant,
        running: Arc<Running>,
        work: impl FnOnce(Option<Arc<A>>) -> A + Send + 'static,
    ) -> Option<Arc<A>> {
        let (key, asked) = (self.keys.hash_one(key), SystemTime::now());
        // A file from the future would otherwise outdate every answer.
        let needed = changed.filter(|time| *time <= asked);
        let needed = needed.map(|time| asked.min(time + FILE_CLOCK_LAG));
        let (mut entries, mut unstarted) = (self.entries.lock(), Some((work, running)));
        loop {
            let now = Instant::now();
            let entry = entries.entry(key).or_insert_with(|| Entry::new(now));
            entry.last_asked = now;
            let will_do = entry.answer.is_some() && Some(entry.as_of) >= needed;
            let is_due = !will_do || (A::EXPIRES && entry.expires < now);
            if let Some((work, running)) = unstarted.take_if(|_| is_due && !entry.is_running) {
                entry.is_running = true;
                running.0.fetch_add(1, Ordering::SeqCst);
                let (cache, old) = (Arc::clone(self), entry.answer.clone());
                let job = Job { cache, running, key, as_of: asked, answer: None };
                self.threads.execute(move || job.finish(work(old)));
            }
            if will_do || !entry.is_running || now >= deadline {
                return entry.answer.clone();
            }
            self.answered.wait_until(&mut entries, deadline);
        }
    }
}

impl<A: Answer> Entry<A> {
    fn new(now: Instant) -> Self {
        Self {
            answer: None,
            as_of: SystemTime::UNIX_EPOCH,
            expires: now,
            is_running: false,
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
            entry.is_running = false;
            if let Some(answer) = self.answer.take() {
                let lifetime = entry.first_asked.elapsed().clamp(MIN_LIFETIME, MAX_LIFETIME);
                (entry.answer, entry.as_of) = (Some(Arc::new(answer)), self.as_of);
                entry.expires = Instant::now() + lifetime;
            }
        }
        self.running.0.fetch_sub(1, Ordering::SeqCst);
        self.cache.answered.notify_all();
    }
}

/// Drops the half of the entries that has not been asked for the longest, if they are too large.
fn make_room<A: Answer>(entries: &mut HashMap<u64, Entry<A>>) {
    if entries.values().map(Entry::bytes).sum::<usize>() > BYTES_KEPT {
        let mut times: Vec<_> = entries.values().map(|entry| entry.last_asked).collect();
        let (_, median, _) = times.select_nth_unstable(entries.len() / 2);
        entries.retain(|_, entry| entry.is_running || entry.last_asked > *median);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    impl Answer for u8 {
        const EXPIRES: bool = false;

        fn bytes(&self) -> usize {
            1
        }
    }

    #[test]
    fn work_that_is_not_waited_for_answers_the_next_request() {
        let (cache, running) = (Arc::new(Cache::<u8>::default()), Arc::new(Running::default()));
        let patient = || Instant::now() + Duration::from_secs(600);
        let (release, released) = mpsc::channel();
        let slow = move |_| released.recv().unwrap();
        assert_eq!(cache.answer("key", None, Instant::now(), running.clone(), slow), None);
        assert_eq!(running.0.load(Ordering::SeqCst), 1);

        release.send(1).unwrap();
        assert_eq!(cache.answer("key", None, patient(), running.clone(), |_| 2), Some(1.into()));
        assert_eq!(running.0.load(Ordering::SeqCst), 0);

        let (changed, next) = (Some(SystemTime::now()), |old: Option<Arc<u8>>| *old.unwrap() + 2);
        assert_eq!(cache.answer("key", changed, patient(), running.clone(), next), Some(3.into()));
        assert_eq!(cache.answer("other", None, patient(), running, |_| panic!("a fault")), None);
    }
}
