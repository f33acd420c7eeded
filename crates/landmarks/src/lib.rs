//! The landmarks method of Hereabouts: a 3D map of corners, taught from posed images.
//!
//! `teach/mod.rs` and `locate/mod.rs` each give their half of the method on one screen.

mod distinct;
mod lists;
mod locate;
mod model;
mod scenes;
mod storage;
mod teach;

use hereabouts_core::{ArrayError, Arrays, Lesson, Method, Model, Run, Taught, TeachError};
use std::sync::Arc;

const NAME: &str = "landmarks";

/// The method. It gives a pose, a covariance and a room, and needs a run with poses.
pub struct Landmarks;

impl Method for Landmarks {
    fn name(&self) -> &'static str {
        NAME
    }

    fn check_run(&self, run: &Run) -> Result<(), TeachError> {
        teach::check_poses(run)
    }

    fn teach(&self, lesson: &Lesson) -> Result<Taught, TeachError> {
        teach::teach(lesson)
    }

    fn load(&self, arrays: &Arrays, rooms: usize) -> Result<Arc<dyn Model>, ArrayError> {
        Ok(Arc::new(storage::load(arrays, rooms)?))
    }
}
//KNOB
pub(crate) fn knob(name: &str, default: f64) -> f64 {
    static ALL: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_string(), v.parse().ok()?))).collect()
    });
    ALL.iter().find(|(k, _)| k == name).map_or(default, |x| x.1)
}
