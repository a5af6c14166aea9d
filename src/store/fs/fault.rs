//! Fault injection: named points at which a test can make a write fail.
//!
//! Code calls [`point`] before each step that changes the disk, and passes on its error as that step's. Outside tests
//! the call does nothing.

#[cfg(test)]
pub use self::injection::{inject, point};

#[cfg(not(test))]
pub fn point(_: &'static str) -> std::io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod injection {
    use std::cell::RefCell;
    use std::io;
    use std::ops::Range;

    thread_local! {
        /// The numbers of the points that are to fail, and the names of those passed so far.
        static PLAN: RefCell<(Range<usize>, Vec<&'static str>)> = RefCell::default();
    }

    pub fn point(name: &'static str) -> io::Result<()> {
        PLAN.with_borrow_mut(|(failing, passed)| {
            passed.push(name);
            if failing.contains(&(passed.len() - 1)) {
                Err(io::ErrorKind::StorageFull.into())
            } else {
                Ok(())
            }
        })
    }

    /// Runs `work` with the points numbered `failing` out of order, and gives the names of all that it came to.
    pub fn inject<T>(failing: Range<usize>, work: impl FnOnce() -> T) -> (T, Vec<&'static str>) {
        PLAN.set((failing, Vec::new()));
        (work(), PLAN.take().1)
    }
}
