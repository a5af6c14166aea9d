//! Spreads independent jobs over the processor's cores. Results keep the order of their items.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// `job` for each item, where a job is short. Threads are started only if there are enough items to pay for them.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const LEAST_PER_THREAD: usize = 16;
    if items.len() < 2 * LEAST_PER_THREAD {
        return items.iter().map(job).collect();
    }
    items.par_iter().with_min_len(LEAST_PER_THREAD).map(&job).collect()
}

/// `job` for each item, where a job is long and holds some megabytes. Few run at once, which bounds the memory.
pub fn by_turns<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const MOST_THREADS: usize = 4;
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&job).collect()),
        Err(_) => items.iter().map(job).collect(),
    }
}
