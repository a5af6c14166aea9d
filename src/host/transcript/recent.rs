//! A map that keeps only its latest entries, so that its memory is bounded.
//!
//! It holds replies and tool calls by their ids. That is enough to spot repeats, since a host repeats one only soon
//! after its first line.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// At least this many of the latest ids are remembered, and at most twice as many. A bookmark holds them all.
const KEPT: usize = 250;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recent<T> {
    newer: HashMap<String, T>,
    older: HashMap<String, T>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { newer: HashMap::new(), older: HashMap::new() }
    }
}

impl<T> Recent<T> {
    pub fn get_mut(&mut self, id: &str) -> Option<&mut T> {
        self.newer.get_mut(id).or_else(|| self.older.get_mut(id))
    }

    /// Sets the value of `id`, and gives the one that it had before.
    pub fn insert(&mut self, id: String, value: T) -> Option<T> {
        if let Some(known) = self.get_mut(&id) {
            return Some(std::mem::replace(known, value));
        }
        if self.newer.len() >= KEPT {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(id, value)
    }
}
