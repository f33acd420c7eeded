//! What is in a run, whether it will teach well, and what to do if not.

use crate::inspect::{extent, grid_of};
use crate::{Error, image_size, methods, synchronise};
use hereabouts_core::{Calibration, Channels, Image, Pose, PoseKind, Progress, Run, Size, pose, stats};
use hereabouts_recordings::{Bag, RunOptions, Topic, is_bag, open_run};
use hereabouts_vision::sharpness;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

/// Neighbouring poses further apart than this are a jump, and no part of the distance driven.
const JUMP_M: f64 = 2.0;
/// Distance is summed over steps of at least this, so that a fast source's jitter does not count.
const LEAST_STEP_M: f64 = 0.15;
/// Images that are decoded, at most.
const SAMPLED: usize = 2000;
/// An image less sharp than this is blurred, and one with a lower mean level is dark.
const LEAST_SHARPNESS: f32 = 0.075;
const LEAST_LEVEL: usize = 20;
/// Shares of the frames past which blur, darkness or missing poses are a problem.
const TOLERATED_SHARE: f64 = 0.1;
/// A wait for an image this many times the usual one, and this long, is a gap.
const GAP: (f64, f64) = (5.0, 1.0);

/// What a recording holds. A bag may hold no run at all.
#[derive(Clone, Debug, Serialize)]
pub struct RecordingSummary {
    /// A bag's topics.
    pub topics: Vec<Topic>,
    /// Its run, if it has one.
    #[serde(flatten)]
    pub run: Option<RunSummary>,
    /// What would stop or weaken teaching, and what to do about it, in plain words.
    pub problems: Vec<String>,
}

/// What a run holds.
#[derive(Clone, Debug, Serialize)]
pub struct RunSummary {
    /// Its name.
    pub run: String,
    /// Where its parts were found.
    pub sources: Vec<(&'static str, String)>,
    /// Whose poses it holds.
    pub pose_kind: PoseKind,
    /// All its frames.
    pub frames: usize,
    /// Those with a pose.
    pub with_pose: usize,
    /// Those with odometry.
    pub with_odometry: usize,
    /// From the first time to the last.
    pub duration_s: Option<f64>,
    /// What is added to an image's stamp to find its pose.
    pub time_offset_s: Option<f64>,
    /// Along its poses.
    pub distance_m: f64,
    /// The least and the greatest x and y of its poses.
    pub extent_m: Option<[[f64; 2]; 2]>,
    /// The size of most of its images.
    pub image_size: Option<Size>,
    /// The share of its images that are blurred.
    pub blurred_share: f64,
    /// Its camera, as far as it is given.
    pub calibration: Calibration,
    /// The frames labelled with each room.
    pub rooms: BTreeMap<String, usize>,
    /// How many outlines it has.
    pub outlines: usize,
    /// Its floor plan's cells, and their side in metres.
    pub floor_plan: Option<(Size, f64)>,
}

/// Describes whatever [`open_run`] takes. It decodes up to 2,000 of the images.
pub fn summarise_recording(
    path: &Path,
    options: &RunOptions,
    progress: &dyn Progress,
) -> Result<RecordingSummary, Error> {
    if !is_bag(path) {
        return Ok(summarise_run(&open_run(path, options)?, progress));
    }
    let bag = Bag::open(path)?;
    Ok(match bag.run(options) {
        Ok(run) => RecordingSummary { topics: bag.topics(), ..summarise_run(&run, progress) },
        Err(error) => RecordingSummary {
            topics: bag.topics(),
            run: None,
            problems: [bag.warnings(), &[error.problem.to_string()]].concat(),
        },
    })
}

/// Describes a run. It decodes up to 2,000 of the images.
pub fn summarise_run(run: &Run, progress: &dyn Progress) -> RecordingSummary {
    let run = &synchronise(run, progress);
    let poses: Vec<Pose> = run.frames.iter().filter_map(|frame| frame.map_from_base).collect();
    let times: Vec<f64> = run.frames.iter().filter_map(|frame| frame.time).collect();
    let mut stops = poses.clone();
    stops.dedup_by(|later, earlier| pose::gap(later, earlier).0 < LEAST_STEP_M);
    let (steps, waits) =
        (stops.windows(2).map(|pair| pose::gap(&pair[0], &pair[1]).0), times.windows(2).map(|pair| pair[1] - pair[0]));
    let (mut rooms, mut problems, method) =
        (BTreeMap::new(), run.warnings.clone(), methods::default(std::slice::from_ref(run)));
    run.frames.iter().filter_map(|frame| frame.room.clone()).for_each(|room| *rooms.entry(room).or_default() += 1);
    let (image_size, blurred_share) = check_images(run, method.gives_poses(), &mut problems, progress);
    problems.extend(method.check_run(run).err().map(|error| error.to_string()));

    let least_gap = (GAP.0 * stats::median(waits.clone()).unwrap_or(0.0)).max(GAP.1);
    let unposed = if poses.is_empty() { 0 } else { run.frames.len() - poses.len() };
    let counted = [
        (
            // A bag's first and last frames often lie just outside its poses.
            if run.notes.is_empty() || unposed as f64 > TOLERATED_SHARE * run.frames.len() as f64 {
                unposed
            } else {
                0
            },
            "frames without a pose, which teach skips".into(),
            "keep the localizer running for the whole drive",
        ),
        (
            steps.clone().filter(|&step| step > JUMP_M).count(),
            format!("jumps of more than {JUMP_M} m between poses"),
            "check that the localizer had settled",
        ),
        (
            waits.clone().filter(|&wait| wait < 0.0).count(),
            "places where time goes back".into(),
            "put the frames in order",
        ),
        (
            waits.filter(|&wait| wait > least_gap).count(),
            format!("gaps of more than {least_gap:.1} s between images"),
            "record compressed images, or to a faster disk",
        ),
    ];
    problems.extend(
        counted
            .iter()
            .filter(|entry| entry.0 > 0)
            .map(|(count, what, cure): &(_, String, _)| format!("{what}: {count}; {cure}")),
    );
    let summary = RunSummary {
        run: run.name.clone(),
        sources: run.notes.clone(),
        pose_kind: run.pose_kind,
        frames: run.frames.len(),
        with_pose: poses.len(),
        with_odometry: run.frames.iter().filter(|frame| frame.odom_from_base.is_some()).count(),
        duration_s: times.first().zip(times.last()).map(|(first, last)| last - first),
        time_offset_s: run.time_offset_s,
        distance_m: steps.filter(|&step| step <= JUMP_M).fold(0.0, |sum, step| sum + step),
        extent_m: extent(poses.iter().map(|pose| pose.translation.vector.into())),
        image_size,
        blurred_share,
        calibration: run.calibration,
        rooms,
        outlines: run.outlines.len(),
        floor_plan: run.floor_plan.as_ref().map(grid_of),
    };
    RecordingSummary { topics: Vec::new(), run: Some(summary), problems }
}

/// The usual size, and the share that is blurred.
fn check_images(run: &Run, one_size: bool, problems: &mut Vec<String>, progress: &dyn Progress) -> (Option<Size>, f64) {
    let Ok(usual) = image_size::usual(run).inspect_err(|error| problems.push(error.to_string())) else {
        return (None, 0.0);
    };
    let sampled = Vec::from_iter(stats::spread(run.frames.len(), SAMPLED));
    progress.begin("Reading images", sampled.len());
    let looks = sampled.par_iter().map_init(Image::default, |image, &frame| {
        progress.step();
        let read = match one_size {
            true => run.read_sized(frame, usual, Channels::Grey, image),
            false => run.images.read(frame, Channels::Grey, image).map_err(|error| error.to_string()),
        };
        read.map_err(|cause| format!("{}: {cause}", run.frames[frame].image))?;
        let levels = image.pixels().iter().step_by(101);
        Ok([
            sharpness(image) < LEAST_SHARPNESS,
            levels.clone().map(|&level| usize::from(level)).sum::<usize>() < LEAST_LEVEL * levels.len(),
        ])
    });
    let looks: Vec<Result<[bool; 2], String>> = looks.collect();
    let faults = Vec::from_iter(looks.iter().filter_map(|look| look.as_ref().err()));
    problems.extend(
        faults.first().map(|first| {
            format!("images that cannot be used: {} of {}; the first is {first}", faults.len(), looks.len())
        }),
    );
    problems
        .extend(image_size::check_calibration(run, usual).err().filter(|_| one_size).map(|error| error.to_string()));
    let shares =
        [0, 1].map(|kind| looks.iter().flatten().filter(|look| look[kind]).count() as f64 / looks.len() as f64);
    let advice =
        ["blurred; turn more slowly, or shorten the exposure", "dark; switch the lights on, or raise the gain"];
    let excessive = shares.iter().zip(advice).filter(|(share, _)| **share > TOLERATED_SHARE);
    problems.extend(excessive.map(|(share, advice)| format!("{:.0}% of the images are {advice}", 100.0 * share)));
    (Some(usual), shares[0])
}
