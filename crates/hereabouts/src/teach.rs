//! From runs to a map, by any method.

use crate::site::{Site, TaughtRun, Waypoint};
use crate::{Error, Map, image_size, methods};
use hereabouts_core::{Frame, FrameId, Lesson, Outline, Progress, Run, RunFindings, Size};
use std::collections::BTreeSet;
use std::sync::Arc;

/// How to teach. The defaults suit any run with poses.
#[derive(Clone, Debug, Default)]
pub struct TeachOptions {
    /// One of [`method_names`](crate::method_names), or `None` for the default.
    pub method: Option<String>,
    /// The same runs and seed give the same map.
    pub seed: u64,
}

/// A new map, and the frames that it does without.
#[derive(Debug)]
pub struct Teaching {
    /// The map. It is not saved yet.
    pub map: Map,
    /// For each run.
    pub left_out: Vec<LeftOut>,
}

/// A run's frames that could not be taken as they were.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct LeftOut {
    /// Those skipped for their images.
    pub unreadable: Vec<LeftOutFrame>,
    /// Those whose recorded poses the images contradict.
    pub rejected_poses: Vec<LeftOutFrame>,
}

/// One such frame.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct LeftOutFrame {
    /// Its index in the run.
    pub frame: usize,
    /// Its image's name.
    pub image: String,
    /// What is wrong, in plain words.
    pub cause: String,
}

/// Learns a site from runs whose poses are in one map frame. Outlines and the floor plan are the first that a run has.
pub fn teach(runs: &[Run], options: &TeachOptions, progress: &dyn Progress) -> Result<Teaching, Error> {
    let method = match &options.method {
        Some(name) => methods::by_name(name).ok_or_else(|| Error::UnknownMethod(name.clone()))?,
        None => methods::default(),
    };
    let pose_kind = runs.first().ok_or(Error::NoRuns)?.pose_kind;
    let sizes = runs.iter().map(|run| {
        if run.pose_kind != pose_kind {
            return Err(Error::MixedPoseKinds { run: run.name.clone() });
        }
        method.check_run(run)?;
        image_size::usual(run).and_then(|size| image_size::check_calibration(run, size).map(|()| size))
    });
    let image_sizes: &[Size] = &sizes.collect::<Result<Vec<_>, _>>()?;

    let outlines =
        runs.iter().map(|run| &run.outlines).find(|outlines| !outlines.is_empty()).cloned().unwrap_or_default();
    let labels = runs.iter().flat_map(|run| &run.frames).filter_map(|frame| label(&outlines, frame));
    let rooms = Vec::from_iter(
        labels.chain(outlines.iter().map(|outline| &outline.room)).collect::<BTreeSet<_>>().into_iter().cloned(),
    );
    let room_of = |id: FrameId| rooms.binary_search(label(&outlines, &runs[id.run].frames[id.frame])?).ok();

    let lesson =
        Lesson { runs, pose_kind, image_sizes, rooms: rooms.len(), room_of: &room_of, seed: options.seed, progress };
    let taught = method.teach(&lesson)?;

    let (mut route, mut records, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (run, findings)) in runs.iter().zip(&taught.runs).enumerate() {
        let trusted = (0..run.frames.len()).filter(|frame| findings.rejected_poses.binary_search(frame).is_err());
        route.extend(trusted.filter_map(|frame| {
            let position = run.frames[frame].map_from_base?.translation.vector.into();
            Some(Waypoint { position, room: room_of(FrameId { run: index, frame }) })
        }));
        records.push(record(run, findings, image_sizes[index]));
        let entry = |frame: usize, cause: &str| LeftOutFrame {
            frame,
            image: run.frames[frame].image.clone(),
            cause: cause.into(),
        };
        left_out.push(LeftOut {
            unreadable: findings.unreadable.iter().map(|(frame, cause)| entry(*frame, cause)).collect(),
            rejected_poses: findings
                .rejected_poses
                .iter()
                .map(|&frame| entry(frame, "the images contradict its pose"))
                .collect(),
        });
    }
    let floor_plan = runs.iter().find_map(|run| run.floor_plan.clone());
    let site = Site { pose_kind, runs: records, rooms, outlines, route, floor_plan };
    Ok(Teaching { map: Map { method, site: Arc::new(site), model: taught.model }, left_out })
}

/// An outline that holds a frame's pose overrules its own label.
fn label<'a>(outlines: &'a [Outline], frame: &'a Frame) -> Option<&'a String> {
    let outline = frame.map_from_base.and_then(|pose| Outline::nearest(outlines, pose.translation.vector.xy().into()));
    outline.map(|(outline, _)| &outline.room).or(frame.room.as_ref())
}

fn record(run: &Run, findings: &RunFindings, image_size: Size) -> TaughtRun {
    TaughtRun {
        image_size,
        given: run.calibration,
        camera: findings.camera,
        mount_height_known: findings.mount_height_known,
        frames: run.frames.len(),
        without_pose: run.frames.iter().filter(|frame| frame.map_from_base.is_none()).count(),
        unreadable: findings.unreadable.len(),
        rejected_poses: findings.rejected_poses.len(),
        pose_noise: findings.pose_noise,
    }
}
