//! What is in a map or a run, and what is wrong with it.

use crate::{Map, TaughtRun, image_size};
use hereabouts_core::{Calibration, Channels, FloorPlan, Image, Pose, PoseKind, Progress, Run, Size, pose};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// Neighbouring poses further apart than this are a jump, and no part of the distance driven.
const JUMP_M: f64 = 2.0;

/// What a map holds.
#[derive(Clone, Debug, Serialize)]
pub struct MapSummary {
    /// The method that made it.
    pub method: &'static str,
    /// Whose poses it answers with.
    pub pose_kind: PoseKind,
    /// The method's own counts.
    pub counts: BTreeMap<&'static str, usize>,
    /// The least and the greatest x and y of the taught route.
    pub extent_m: Option<[[f64; 2]; 2]>,
    /// Its rooms.
    pub rooms: Vec<String>,
    /// How many outlines it has.
    pub outlines: usize,
    /// Its floor plan's cells, and their side in metres.
    pub floor_plan: Option<(Size, f64)>,
    /// The runs that it was taught from.
    pub runs: Vec<TaughtRun>,
}

/// What a run holds.
#[derive(Clone, Debug, Serialize)]
pub struct RunSummary {
    /// Its name.
    pub run: String,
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
    /// Along its poses.
    pub distance_m: f64,
    /// The least and the greatest x and y of its poses.
    pub extent_m: Option<[[f64; 2]; 2]>,
    /// The size of most of its images.
    pub image_size: Option<Size>,
    /// Its camera, as far as it is given.
    pub calibration: Calibration,
    /// The frames labelled with each room.
    pub rooms: BTreeMap<String, usize>,
    /// How many outlines it has.
    pub outlines: usize,
    /// Its floor plan's cells, and their side in metres.
    pub floor_plan: Option<(Size, f64)>,
    /// What would stop or weaken teaching, in plain words.
    pub problems: Vec<String>,
}

/// Describes a map.
pub fn summarise_map(map: &Map) -> MapSummary {
    MapSummary {
        method: map.method(),
        pose_kind: map.pose_kind(),
        counts: map.model.counts().into_iter().collect(),
        extent_m: extent(map.site.route.iter().map(|waypoint| waypoint.position)),
        rooms: map.rooms().to_vec(),
        outlines: map.site.outlines.len(),
        floor_plan: map.floor_plan().map(grid_of),
        runs: map.runs().to_vec(),
    }
}

/// Describes a run. It decodes every image.
pub fn summarise_run(run: &Run, progress: &dyn Progress) -> RunSummary {
    let poses: Vec<Pose> = run.frames.iter().filter_map(|frame| frame.map_from_base).collect();
    let times: Vec<f64> = run.frames.iter().filter_map(|frame| frame.time).collect();
    let steps = poses.windows(2).map(|pair| pose::gap(&pair[0], &pair[1]).0);
    let mut rooms = BTreeMap::new();
    run.frames.iter().filter_map(|frame| frame.room.clone()).for_each(|room| *rooms.entry(room).or_default() += 1);

    let (image_size, mut problems) = check_images(run, progress);
    problems.extend(crate::methods::default().check_run(run).err().map(|error| error.to_string()));
    let counted = [
        (
            if poses.is_empty() { 0 } else { run.frames.len() - poses.len() },
            "frames without a pose, which teach skips".into(),
        ),
        (steps.clone().filter(|&step| step > JUMP_M).count(), format!("jumps of more than {JUMP_M} m between poses")),
        (times.windows(2).filter(|pair| pair[1] < pair[0]).count(), "places where time goes back".into()),
    ];
    problems.extend(
        counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what): &(usize, String)| format!("{what}: {count}")),
    );
    RunSummary {
        run: run.name.clone(),
        pose_kind: run.pose_kind,
        frames: run.frames.len(),
        with_pose: poses.len(),
        with_odometry: run.frames.iter().filter(|frame| frame.odom_from_base.is_some()).count(),
        duration_s: times.first().zip(times.last()).map(|(first, last)| last - first),
        distance_m: steps.filter(|&step| step <= JUMP_M).fold(0.0, |sum, step| sum + step),
        extent_m: extent(poses.iter().map(|pose| pose.translation.vector.into())),
        image_size,
        calibration: run.calibration,
        rooms,
        outlines: run.outlines.len(),
        floor_plan: run.floor_plan.as_ref().map(grid_of),
        problems,
    }
}

fn check_images(run: &Run, progress: &dyn Progress) -> (Option<Size>, Vec<String>) {
    let usual = match image_size::usual(run) {
        Ok(usual) => usual,
        Err(error) => return (None, vec![error.to_string()]),
    };
    progress.begin("Reading images", run.frames.len());
    let faults = run.frames.par_iter().enumerate().map_init(Image::default, |image, (index, frame)| {
        progress.step();
        run.read_sized(index, usual, Channels::Grey, image).err().map(|cause| format!("{}: {cause}", frame.image))
    });
    let faults: Vec<String> = faults.flatten().collect();
    let unusable =
        faults.first().map(|first| format!("images that cannot be used: {}; the first is {first}", faults.len()));
    let calibration = image_size::check_calibration(run, usual).err().map(|error| error.to_string());
    (Some(usual), unusable.into_iter().chain(calibration).collect())
}

fn grid_of(plan: &FloorPlan) -> (Size, f64) {
    (plan.size, plan.resolution_m)
}

fn extent(positions: impl Iterator<Item = [f64; 3]>) -> Option<[[f64; 2]; 2]> {
    let boxes = positions.map(|[x, y, _]| [[x, y]; 2]);
    boxes.reduce(|[least, most], [[x, y], _]| [[least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]])
}
