//! Spreads independent jobs over the processor's cores. Results keep the order of their items.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Runs a short `job` on each item. A few items are done on this thread, since starting others would take longer.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const LEAST_PER_THREAD: usize = 16;
    if items.len() < 2 * LEAST_PER_THREAD {
        return items.iter().map(job).collect();
    }
    items.par_iter().with_min_len(LEAST_PER_THREAD).map(&job).collect()
}

/// Runs a long `job` on each item. Such a job can hold megabytes, so only a few run at once.
pub fn long_jobs_in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const MOST_THREADS: usize = 4;
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&job).collect()),
        Err(_) => items.iter().map(job).collect(),
    }
}
