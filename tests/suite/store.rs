//! Finding, locking and saving a family, and what is kept beside it.

mod crashes;
mod finding;
mod frozen;
mod new_job;
mod privacy;
mod queue;
mod saving;
