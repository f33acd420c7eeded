//! What is trained on: every frame's features, the poses of some, and which of those are held out.

use crate::{Describer, Feature, Regression};
use hereabouts_core::{FrameId, Image, Lesson, Pose, RunFindings, TeachError, pose, stretches};
use hereabouts_learn::dense::{Table, Values};
use rayon::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};

/// One stretch in so many is held out.
const HELD_OUT_EVERY: usize = 8;
const LEAST_STRETCHES: usize = 3;
/// A held-out frame this close to the trained frame at either end of its stretch is its neighbour, and tests nothing.
const NEIGHBOUR: (f64, f64) = (0.15, 0.25);
/// Their features alone then take a few gigabytes.
const MAX_FRAMES: usize = 1_000_000;

/// A row and its pose.
pub type Label = (u32, Pose);

/// Features and poses.
pub struct Examples {
    /// A row for each frame. Those with poses come first.
    pub features: Table,
    /// The poses of the first rows.
    pub poses: Vec<Pose>,
    /// The rows that train the head.
    pub training: Vec<u32>,
    /// The rows that choose among its checkpoints, and set the covariance and when to refuse.
    pub validation: Vec<u32>,
    /// Whether those are part of the site's survey, and so worth a last round of training once they have served.
    pub reclaims: bool,
    /// The drives that have odometry but no poses: each one's first row, and its odometry from there on.
    pub drives: Vec<(usize, Vec<Pose>)>,
}

impl Examples {
    pub(crate) fn read(
        lesson: &Lesson,
        method: Regression,
        feature: Feature,
    ) -> Result<(Self, Vec<RunFindings>), TeachError> {
        let pose_of = |id: FrameId| lesson.runs[id.run].frames[id.frame].map_from_base;
        let mut frames = Vec::from_iter(lesson.frames().filter(|&id| method.autoencoder || pose_of(id).is_some()));
        frames.sort_by_key(|&id| pose_of(id).is_none());
        let run = lesson.name();
        if frames.len() > MAX_FRAMES {
            return Err(TeachError::TooManyFrames { run, actual: frames.len(), limit: MAX_FRAMES });
        }
        let posed = |frames: &[FrameId]| Vec::from_iter(frames.iter().map_while(|&id| pose_of(id)));
        // Before the images are read too, so that a hopeless run fails at once.
        if posed(&frames).is_empty() {
            return Err(lesson.runs[0].lacks_poses(method.name));
        }
        split(&posed(&frames), &run)?;

        lesson.progress.begin("Describing images", frames.len());
        let mut bytes = vec![0; frames.len() * feature.width()];
        let describe = |(image, describer): &mut (Image, Describer), (row, &id): (&mut [u8], &FrameId)| {
            lesson.progress.step();
            lesson
                .read(id, feature.channels(), image)
                .map(|()| row.copy_from_slice(&describer.describe(feature, image)))
        };
        let rows = bytes.par_chunks_mut(feature.width()).zip(&frames);
        let outcomes: Vec<Result<(), String>> = rows.map_init(Default::default, describe).collect();

        let (mut findings, mut kept) = (vec![RunFindings::default(); lesson.runs.len()], Vec::new());
        for (row, (id, outcome)) in frames.into_iter().zip(outcomes).enumerate() {
            if let Err(cause) = outcome {
                findings[id.run].unreadable.push((id.frame, cause));
                continue;
            }
            bytes.copy_within(row * feature.width()..(row + 1) * feature.width(), kept.len() * feature.width());
            kept.push(id);
        }
        bytes.truncate(kept.len() * feature.width());
        let (features, poses) = (Table { width: feature.width(), values: Values::Bytes(bytes) }, posed(&kept));
        let [training, validation] = split(&poses, &run)?;
        let (mut drives, mut first) = (Vec::new(), poses.len());
        for frames in kept[first..].chunk_by(|a, b| a.run == b.run && b.frame <= a.frame + 2) {
            let odometry = frames.iter().map(|id| lesson.runs[id.run].frames[id.frame].odom_from_base);
            drives.extend(odometry.collect::<Option<Vec<_>>>().map(|odometry| (first, odometry)));
            first += frames.len();
        }
        Ok((Self { features, poses, training, validation, reclaims: true, drives }, findings))
    }

    /// The features of some rows.
    pub(crate) fn select(&self, rows: &[u32]) -> Vec<f32> {
        self.features.select(rows.iter().map(|&row| row as usize))
    }

    /// Some rows with their poses.
    pub(crate) fn labels(&self, rows: &[u32]) -> Vec<Label> {
        rows.iter().map(|&row| (row, self.poses[row as usize])).collect()
    }

    /// The rows that the autoencoder learns from.
    pub(crate) fn unheld(&self) -> Vec<u32> {
        self.training.iter().copied().chain(self.poses.len() as u32..self.features.rows() as u32).collect()
    }

    /// Differs whenever the features, the poses or their split do.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match &self.features.values {
            Values::Bytes(bytes) => bytes.hash(&mut hasher),
            Values::Floats(floats) => floats.iter().for_each(|value| value.to_bits().hash(&mut hasher)),
        }
        (self.features.width, &self.training, &self.validation, format!("{:?}", self.poses)).hash(&mut hasher);
        hasher.finish()
    }
}

/// The rows to train on, and those to validate on.
fn split(poses: &[Pose], run: &str) -> Result<[Vec<u32>; 2], TeachError> {
    let stretch_of = stretches::by_travel(poses);
    let count = stretch_of.last().map_or(0, |last| last + 1);
    if count < LEAST_STRETCHES {
        return Err(TeachError::TooFewStretches { run: run.into(), actual: count, needed: LEAST_STRETCHES });
    }
    let (every, mut first) = (HELD_OUT_EVERY.min(count), 0);
    let [mut training, mut validation] = [Vec::new(), Vec::new()];
    for (number, stretch) in stretch_of.chunk_by(usize::eq).enumerate() {
        let rows = first..first + stretch.len();
        first = rows.end;
        if number % every != every / 2 {
            training.extend(rows.map(|row| row as u32));
            continue;
        }
        let ends = [poses.get(rows.start - 1), poses.get(rows.end)];
        let nearness = |row: usize| {
            let gaps = ends.iter().flatten().map(|end| pose::gap(end, &poses[row]));
            gaps.map(|(metres, radians)| (metres / NEIGHBOUR.0).max(radians / NEIGHBOUR.1))
                .fold(f64::INFINITY, f64::min)
        };
        // The frame that is furthest from both ends always stays.
        let least = rows.clone().map(nearness).fold(0.0, f64::max).min(1.0);
        validation.extend(rows.filter(|&row| nearness(row) >= least).map(|row| row as u32));
    }
    Ok([training, validation])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_validation_frame_has_a_trained_neighbour() {
        let poses = Vec::from_iter((0..2000).map(|step| pose::planar(f64::from(step) * 0.01, 0.0, 0.0)));
        let [training, validation] = split(&poses, "run").unwrap();
        assert!((100..300).contains(&validation.len()) && training.len() > 1700);
        assert!(validation.iter().all(|held| training.iter().all(|trained| trained.abs_diff(*held) >= 15)));
    }
}
