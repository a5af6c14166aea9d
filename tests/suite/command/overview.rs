//! Looking across families: `ps`, signs of life, `prune` and the dashboard.

#[cfg(unix)]
mod dashboard;
mod following;
mod life;
mod listing;
mod pruning;
mod scene;
