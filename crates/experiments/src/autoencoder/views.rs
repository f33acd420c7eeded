//! The paper's four sets of views, in a simulated world.

use crate::ExperimentError;
use crate::folder::Folder;
use hereabouts::sim::{Drive, DriveOptions, RobotCamera, Scene, Simulated, simulate};
use hereabouts::{Channels, Error, Image, Pose, Progress, Run, Size};
use hereabouts_core::stats;
use hereabouts_learn::dense::{Table, Values};
use hereabouts_regress::{Describer, Examples, Feature};
use hereabouts_vision::THUMBNAIL_SIDE;
use rayon::prelude::*;
use std::sync::Arc;

/// Enough for a thumbnail, and 30 times as quick to render as the camera's own size.
pub const SMALL: Size = Size { width: 112, height: 84 };
/// A view shows more than bare wall if this share of its grey thumbnail's pixels differ from the next by so many levels.
const DETAILED_SHARE: f64 = 0.1;
const DETAIL_LEVELS: u8 = 8;
/// Views driven for each that is wanted, since some are of bare wall.
const SURPLUS: usize = 2;

/// How many views each set has.
#[derive(Clone, Copy)]
pub struct Counts {
    pub labelled: usize,
    /// For validation, and as many for the test.
    pub held: usize,
}

pub struct Views<'a> {
    pub folder: Folder,
    pub scene: Arc<Scene>,
    pub seed: u64,
    pub progress: &'a dyn Progress,
    /// The survey, the validation drive and the test drive.
    pub runs: [Run; 3],
}

impl<'a> Views<'a> {
    /// Drives the three runs with poses, with images of `size`.
    pub fn record(
        folder: Folder,
        scene: Arc<Scene>,
        counts: Counts,
        size: Size,
        seed: u64,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let small_or = |size| RobotCamera { size, ..RobotCamera::default() }.camera();
        let without_bare_walls = |options: &DriveOptions, wanted: usize| {
            let small = simulate(&scene, &small_or(SMALL)?, options)?.run;
            let greys = describe(&small, Feature::Grey, progress).map_err(|cause| Error::NoImages {
                run: small.name.clone(),
                image: String::new(),
                cause,
            })?;
            let detailed = greys.chunks_exact(Feature::Grey.width()).enumerate().filter(|(_, grey)| shows_detail(grey));
            let detailed = Vec::from_iter(detailed.map(|(frame, _)| frame));
            let kept = Vec::from_iter(stats::spread(detailed.len(), wanted).map(|index| detailed[index]));
            let Simulated { run, truth } = simulate(&scene, &small_or(size)?, options)?;
            Ok(Simulated { truth: kept.iter().map(|&frame| truth[frame]).collect(), run: run.select(kept) })
        };
        // One pass of the survey, at the frame rate that gives the views: more passes would turn at more spots.
        let survey = || {
            let pass = DriveOptions { drive: Drive::Survey, seed, ..DriveOptions::default() };
            let frames = simulate(&scene, &small_or(SMALL)?, &pass)?.truth.len();
            let rate_hz = pass.rate_hz * (SURPLUS * counts.labelled) as f64 / frames as f64;
            without_bare_walls(&DriveOptions { rate_hz, ..pass }, counts.labelled)
        };
        // Both keep off the survey. The first part of one long drive validates, and the second tests.
        let held = |part: usize| {
            let options = DriveOptions {
                drive: Drive::Test,
                frames: Some(2 * SURPLUS * counts.held),
                seed,
                ..DriveOptions::default()
            };
            let Simulated { run, truth } = without_bare_walls(&options, 2 * counts.held)?;
            let frames = part * truth.len() / 2..(part + 1) * truth.len() / 2;
            Ok(Simulated { truth: truth[frames.clone()].into(), run: run.select(frames.collect()) })
        };
        let runs = [
            folder.run("survey", survey, progress)?,
            folder.run("validation", || held(0), progress)?,
            folder.run("test", || held(1), progress)?,
        ];
        Ok(Self { folder, scene, seed, progress, runs })
    }

    pub fn poses(&self, run: usize) -> Vec<Pose> {
        self.runs[run].frames.iter().filter_map(|frame| frame.map_from_base).collect()
    }

    /// The features of one of the three runs.
    pub fn features(&self, run: usize, feature: Feature) -> Result<Vec<u8>, ExperimentError> {
        let name = format!("{feature:?}-{run}.features");
        self.folder.cached(&name, || describe(&self.runs[run], feature, self.progress).map_err(ExperimentError::Data))
    }

    /// The survey and the validation drive, then so many views of a random exploration.
    pub fn examples(&self, feature: Feature, unlabelled: usize) -> Result<Examples, ExperimentError> {
        let mut bytes = [self.features(0, feature)?, self.features(1, feature)?].concat();
        let mut drives = Vec::new();
        if unlabelled > 0 {
            let size =
                if matches!(feature, Feature::Grey | Feature::Hsv) { SMALL } else { RobotCamera::default().size };
            let options = DriveOptions {
                drive: Drive::Explore,
                frames: Some(unlabelled),
                seed: self.seed,
                ..DriveOptions::default()
            };
            let run = simulate(&self.scene, &RobotCamera { size, ..RobotCamera::default() }.camera()?, &options)?.run;
            drives.push((
                bytes.len() / feature.width(),
                run.frames.iter().filter_map(|frame| frame.odom_from_base).collect(),
            ));
            let name = format!("{feature:?}-unlabelled-{unlabelled}.features");
            bytes.extend(
                self.folder.cached(&name, || describe(&run, feature, self.progress).map_err(ExperimentError::Data))?,
            );
        }
        let (labelled, poses) = (self.runs[0].frames.len() as u32, [self.poses(0), self.poses(1)].concat());
        Ok(Examples {
            features: Table { width: feature.width(), values: Values::Bytes(bytes) },
            training: (0..labelled).collect(),
            validation: (labelled..poses.len() as u32).collect(),
            poses,
            reclaims: false,
            drives,
        })
    }
}

fn describe(run: &Run, feature: Feature, progress: &dyn Progress) -> Result<Vec<u8>, String> {
    progress.begin("Describing views", run.frames.len());
    let mut bytes = vec![0; run.frames.len() * feature.width()];
    let rows = bytes.par_chunks_mut(feature.width()).enumerate();
    rows.try_for_each_init(<(Image, Describer)>::default, |(image, describer), (frame, row)| {
        progress.step();
        run.images
            .read(frame, Channels::Rgb, image)
            .map_err(|cause| format!("{}: frame {frame}: {cause}", run.name))?;
        row.copy_from_slice(&describer.describe(feature, image));
        Ok::<_, String>(())
    })?;
    Ok(bytes)
}

/// Only steps across count: the line where a bare wall meets the floor runs level, and says nothing of where along it.
fn shows_detail(grey: &[u8]) -> bool {
    let pairs = grey.chunks_exact(THUMBNAIL_SIDE).flat_map(|row| row.windows(2));
    pairs.filter(|pair| pair[0].abs_diff(pair[1]) >= DETAIL_LEVELS).count() as f64 >= DETAILED_SHARE * grey.len() as f64
}
