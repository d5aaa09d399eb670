//! Three stores with clocks that disagree, changed, tidied and synced in a random order.
//!
//! `WAYMARK_TEST_SEEDS=7..9` picks the seeds. `WAYMARK_TEST_PROGRAM` names another `waymark` to check.

mod machine;
mod model;

use std::{env, ops::Range, sync::Mutex, thread};

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};

use self::model::Model;
use super::interruptions::STEPS;

/// The stores are brought into step, and checked, after each round.
const ROUNDS: usize = 2;
const STEPS_A_ROUND: usize = 28;

#[derive(Debug, Clone, Copy)]
enum Step {
    Remember,
    /// Saves one text on this machine and the next.
    Duplicate,
    Capture,
    Propose,
    Edit,
    Approve,
    Reject,
    Forget,
    Restore,
    Purge,
    Compact,
    /// Goes back to the backup that the machine made at its last such step, and makes another.
    RollBack,
    Sync,
    KilledSync {
        at: usize,
        after_it: bool,
        daemon_too: bool,
    },
}

fn steps() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => Just(Step::Remember),
        1 => Just(Step::Duplicate),
        1 => Just(Step::Capture),
        1 => Just(Step::Propose),
        14 => Just(Step::Edit),
        4 => Just(Step::Approve),
        2 => Just(Step::Reject),
        5 => Just(Step::Forget),
        2 => Just(Step::Restore),
        1 => Just(Step::Purge),
        7 => Just(Step::Compact),
        2 => Just(Step::RollBack),
        7 => Just(Step::Sync),
        3 => (0..STEPS.len(), any::<bool>(), any::<bool>())
            .prop_map(|(at, after_it, daemon_too)| Step::KilledSync { at, after_it, daemon_too }),
    ]
}

fn check(seed: u64) {
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let script = (0..3_usize, steps(), 0..1000_usize, 0..72_usize);
    let script = prop::collection::vec(script, ROUNDS * STEPS_A_ROUND);
    let mut model = Model::new();
    for round in script.new_tree(&mut runner).unwrap().current().chunks(STEPS_A_ROUND) {
        for (machine, step, choice, hour) in round {
            model.set_clock(*machine, *hour);
            model.apply(*machine, *step, *choice);
        }
        model.settle_and_check();
    }
}

fn seeds() -> Range<u64> {
    let Ok(seeds) = env::var("WAYMARK_TEST_SEEDS") else { return 0..1 };
    let (from, to) = seeds.split_once("..").expect("a range such as 0..200");
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn stores_converge_lose_no_text_and_revive_nothing() {
    let (seeds, failed) = (Mutex::new(seeds()), Mutex::new(Vec::new()));
    let next = || seeds.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next() {
            let run =
                thread::Builder::new().name(format!("seed {seed}")).spawn(move || check(seed));
            failed.lock().unwrap().extend(run.unwrap().join().is_err().then_some(seed));
        }
    };
    thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "the seeds that failed");
}
