//! One scenario over many seeds, on every core.

use std::ops::RangeInclusive;
use std::thread;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::{Outcome, Scenario, simulate};

/// Each seed with its outcome, in order. Drills share nothing, so the number of threads changes no result.
pub fn simulate_seeds(scenario: &Scenario, seeds: RangeInclusive<u64>) -> Result<Vec<(u64, Outcome)>> {
    // Drills differ tenfold in length, so each thread takes the next seed and not a fixed share.
    let seeds = Mutex::new(seeds);
    let next = || seeds.lock().next();
    let work = || std::iter::from_fn(next).map(|seed| (seed, simulate(scenario, seed))).collect::<Vec<_>>();
    let mut runs: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|runs| runs.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    runs.sort_by_key(|&(seed, _)| seed);
    runs.into_iter().map(|(seed, outcome)| Ok((seed, outcome.with_context(|| format!("with seed {seed}"))?))).collect()
}
