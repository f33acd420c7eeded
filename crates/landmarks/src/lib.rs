//! The landmarks method of Hereabouts: a 3D map of corners, taught from posed images.
//!
//! `teach/mod.rs` and `locate/mod.rs` each give their half of the method on one screen.

mod distinct;
mod lens_table;
mod lists;
mod locate;
mod model;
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

    fn can_extend(&self) -> bool {
        true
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
