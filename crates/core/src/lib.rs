//! Poses, cameras, frames, answers and the method interface of Hereabouts. Nothing here reads or writes a file.

mod arrays;
mod camera;
mod checkpoints;
mod image;
mod lens;
mod method;
pub mod pose;
mod progress;
mod run;
mod settings;
mod site;
pub mod stats;
pub mod stretches;
pub mod timeline;
mod verdict;

pub use arrays::{Array, ArrayError, Arrays, Element, ElementType};
pub use camera::{Calibration, Camera, Mount};
pub use checkpoints::{Checkpoints, Forgetful};
pub use image::{Channels, Image, ImageError, Size, to_grey};
pub use lens::{LENS_PARAMETERS, Lens, LensError, LensModel, Projected};
pub use method::{Answerer, FrameId, Lesson, Method, Model, Query, RunFindings, Taught, TeachError, Tie, Trial};
pub use pose::{Pose, PoseKind};
pub use progress::{Progress, Silent};
pub use run::{Frame, ImageSource, Placement, Run, Trajectory};
pub use settings::{Backbone, Choice, Classifier, Corruption, Device, Recipe, Settings, VggLayer};
pub use site::{FloorPlan, Occupancy, Outline};
pub use verdict::{Estimate, Refusal, Verdict};

/// The one generator in use. Its sequence for a seed is fixed, so results repeat on any machine.
pub type Random = rand_pcg::Pcg64Mcg;

/// A generator that starts from `seed`.
pub fn seeded(seed: u64) -> Random {
    rand::SeedableRng::seed_from_u64(seed)
}
