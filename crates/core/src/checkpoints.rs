//! Where long training keeps its state, so that it can be resumed.

use crate::{Arrays, TeachError};

/// States by key. A key stands for all that led to its state, so one that is found can be trusted.
pub trait Checkpoints: Sync {
    /// The state last saved under `key`, if there is a whole one.
    fn load(&self, key: u64) -> Option<Arrays>;
    /// Replaces the state under `key`. `state` is called only if it will be kept.
    fn save(&self, key: u64, state: &dyn Fn() -> Arrays) -> Result<(), TeachError>;
}

/// Keeps nothing.
pub struct Forgetful;

impl Checkpoints for Forgetful {
    fn load(&self, _: u64) -> Option<Arrays> {
        None
    }

    fn save(&self, _: u64, _: &dyn Fn() -> Arrays) -> Result<(), TeachError> {
        Ok(())
    }
}
