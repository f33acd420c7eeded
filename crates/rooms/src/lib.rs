//! Room recognition (Wozniak, Afrisal, Esparza and Kwolek, 2018), and our own `vlad`. None of it needs poses.
//!
//! A [`Descriptor`] turns an image into a vector, and a [`Judge`] turns that into a room or "unknown".

mod album;
mod bag_of_words;
mod houp;
mod judge;
mod memory;
mod model;
mod trials;
mod vlad;

pub use album::Album;
pub use bag_of_words::BOW_SIFT;
#[cfg(feature = "surf")]
pub use bag_of_words::BOW_SURF;
pub use houp::HOUP;
pub use judge::{Judge, Novelty};
pub use model::{Describer, Descriptor, RoomModel, unit};
pub use vlad::VLAD;

use hereabouts_core::{ArrayError, Arrays, Classifier, Lesson, Method, Model, Run, Taught, TeachError};
use std::sync::Arc;

/// A room method whose descriptor is fixed before its classifier is trained.
pub struct RoomMethod {
    /// See [`Method::name`].
    pub name: &'static str,
    /// See [`Method::settings`].
    pub settings: &'static [&'static str],
    /// Makes the descriptor.
    pub learn: fn(&Album) -> Result<Arc<dyn Descriptor>, TeachError>,
    /// Rebuilds it from what [`Descriptor::save`] stored.
    pub load: fn(&Arrays) -> Result<Arc<dyn Descriptor>, ArrayError>,
}

const SETTINGS: &[&str] = &["classifier", "never-unknown"];

impl Method for RoomMethod {
    fn name(&self) -> &'static str {
        self.name
    }

    fn settings(&self) -> &'static [&'static str] {
        self.settings
    }

    fn gives_poses(&self) -> bool {
        false
    }

    fn check_run(&self, _: &Run) -> Result<(), TeachError> {
        Ok(())
    }

    fn teach(&self, lesson: &Lesson) -> Result<Taught, TeachError> {
        let mut album = Album::new(lesson, self.name)?;
        let descriptor = (self.learn)(&album)?;
        let vectors = album.describe(&descriptor)?;
        // Adding the nearest images' votes to the machines' needs a level of chance to measure them by.
        let usual = if descriptor.novelty() == Novelty::Unlike { Classifier::Svm } else { Classifier::Both };
        let judge = Judge::fit(&album, &vectors, lesson.settings.classifier.unwrap_or(usual), descriptor.novelty());
        Ok(Taught { model: Arc::new(RoomModel { descriptor, judge }), runs: album.findings, trials: Vec::new() })
    }

    fn load(&self, arrays: &Arrays, rooms: usize) -> Result<Arc<dyn Model>, ArrayError> {
        let descriptor = (self.load)(arrays)?;
        Ok(Arc::new(RoomModel { judge: Judge::load(arrays, descriptor.width(), rooms)?, descriptor }))
    }
}
