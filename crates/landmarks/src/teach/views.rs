//! Reads every posed frame, and keeps its features.

use super::poses::{median_position, posed_frames, require_frames};
use hereabouts_core::{Channels, FrameId, Image, Lesson, Pose, Random, TeachError, stats};
use hereabouts_scenes::{Basis, Look};
use hereabouts_vision::{Extractor, Features, Keypoint};
use nalgebra::{Translation3, Vector3};
use rayon::prelude::*;

/// Frames that the descriptors' principal axes are learned from.
const BASIS_FRAMES: usize = 60;

/// A frame that can be taught from.
pub struct View {
    pub id: FrameId,
    /// As recorded.
    pub local_from_base: Pose,
    pub keypoints: Vec<Keypoint>,
    pub looks: Vec<Look>,
}

/// All that is kept of the runs.
pub struct Drive {
    /// The local frame's place in the map frame.
    pub origin: Vector3<f64>,
    pub basis: Basis,
    /// In the order of the runs and their frames.
    pub views: Vec<View>,
    pub unreadable: Vec<(FrameId, String)>,
}

/// The local frame is at `origin`, or else near the middle of the poses.
pub fn describe(lesson: &Lesson, origin: Option<Vector3<f64>>, random: &mut Random) -> Result<Drive, TeachError> {
    let posed = posed_frames(lesson)?;
    let origin = origin.unwrap_or_else(|| median_position(posed.iter().map(|(_, pose)| pose)).map(f64::round));

    lesson.progress.begin("Finding corners", posed.len());
    let sample: Vec<usize> = stats::spread(posed.len(), BASIS_FRAMES).collect();
    let sample = sample.par_iter().map_init(Reader::default, |reader, &index| {
        reader.features(lesson, posed[index].0).map_or(Vec::new(), |features| features.descriptors.clone())
    });
    let basis = Basis::learn(&sample.collect::<Vec<_>>().concat(), random);
    let outcomes = posed.par_iter().map_init(Reader::default, |reader, &(id, map_from_base)| {
        lesson.progress.step();
        let features = reader.features(lesson, id).map_err(|cause| (id, cause))?;
        let local_from_base = Translation3::from(-origin) * map_from_base;
        Ok(View {
            id,
            local_from_base,
            keypoints: features.keypoints.clone(),
            looks: basis.looks(&features.descriptors),
        })
    });

    let (mut views, mut unreadable) = (Vec::new(), Vec::new());
    for outcome in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(view) => views.push(view),
            Err(skipped) => unreadable.push(skipped),
        }
    }
    for (index, run) in lesson.runs.iter().enumerate() {
        require_frames(&run.name, of_run(&views, index).len())?;
    }
    Ok(Drive { origin, basis, views, unreadable })
}

/// The views of one run.
pub fn of_run(views: &[View], run: usize) -> std::ops::Range<usize> {
    views.partition_point(|view| view.id.run < run)..views.partition_point(|view| view.id.run <= run)
}

#[derive(Default)]
struct Reader {
    image: Image,
    extractor: Extractor,
}

impl Reader {
    fn features(&mut self, lesson: &Lesson, id: FrameId) -> Result<&Features, String> {
        lesson.read(id, Channels::Grey, &mut self.image)?;
        Ok(self.extractor.extract(&self.image))
    }
}
