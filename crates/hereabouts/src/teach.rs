//! From runs to a map, by any method.

use crate::site::{Site, TaughtRun, Waypoint};
use crate::{CheckpointFolder, Error, Map, Quality, image_size, keyframes, methods, synchronise};
use hereabouts_core::{Checkpoints, Forgetful, Method, Taught};
use hereabouts_core::{Frame, FrameId, Lesson, Outline, Progress, Run, RunFindings, Settings, Size, TeachError};
use std::collections::BTreeSet;
use std::sync::Arc;

/// How to teach. The defaults suit any run with poses.
#[derive(Clone, Debug, Default)]
pub struct TeachOptions {
    /// One of [`method_names`](crate::method_names), or `None` for the default.
    pub method: Option<String>,
    /// The method's own choices.
    pub settings: Settings,
    /// Where long training keeps its state. Teaching the same runs in the same way resumes from there.
    pub checkpoints: Option<CheckpointFolder>,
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
    /// How good the map is, for methods that can tell.
    pub quality: Option<Quality>,
}

/// A run's frames that could not be taken as they were.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct LeftOut {
    /// What else teaching had to work around.
    pub warnings: Vec<String>,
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
pub fn teach(given: &[Run], options: &TeachOptions, progress: &dyn Progress) -> Result<Teaching, Error> {
    let method = methods::choose(options.method.as_deref(), given)?;
    if let Some(name) = options.settings.given().find(|name| !method.settings().contains(name)) {
        return Err(
            TeachError::Setting { name, fault: format!("does not apply to the {} method", method.name()) }.into()
        );
    }
    let pose_kind = given.first().ok_or(Error::NoRuns)?.pose_kind;
    let sizes = given.iter().map(|run| {
        if run.pose_kind != pose_kind
            && method.gives_poses()
            && run.frames.iter().any(|frame| frame.map_from_base.is_some())
        {
            return Err(Error::MixedPoseKinds { run: run.name.clone() });
        }
        method.check_run(run)?;
        let size = image_size::usual(run)?;
        if method.gives_poses() { image_size::check_calibration(run, size).map(|()| size) } else { Ok(size) }
    });
    let image_sizes = sizes.collect::<Result<_, _>>()?;
    let timed = Vec::from_iter(given.iter().map(|run| synchronise(run, progress)));
    let keyframes_of = |run: &Run| {
        if method.takes_every_frame() { (0..run.frames.len()).collect() } else { keyframes::choose(run, progress) }
    };
    let keyframes = timed.iter().map(keyframes_of).collect();
    let prepared = Prepared::new(given, image_sizes, timed, keyframes);
    let (runs, image_sizes) = (&prepared.runs, &prepared.image_sizes);
    let outlines =
        runs.iter().map(|run| &run.outlines).find(|outlines| !outlines.is_empty()).cloned().unwrap_or_default();
    let labels = runs.iter().flat_map(|run| &run.frames).filter_map(|frame| label(&outlines, frame));
    let rooms = Vec::from_iter(
        labels.chain(outlines.iter().map(|outline| &outline.room)).collect::<BTreeSet<_>>().into_iter().cloned(),
    );
    let room_of = |id: FrameId| rooms.binary_search(label(&outlines, &runs[id.run].frames[id.frame])?).ok();

    let checkpoints = options.checkpoints.as_ref().map_or(&Forgetful as &dyn Checkpoints, |folder| folder);
    let lesson = Lesson {
        runs,
        pose_kind,
        image_sizes,
        rooms: rooms.len(),
        room_of: &room_of,
        settings: &options.settings,
        checkpoints,
        seed: options.seed,
        progress,
    };
    let taught = method.teach(&lesson)?;

    let floor_plan = runs.iter().find_map(|run| run.floor_plan.clone());
    let site = Site {
        pose_kind,
        runs: Vec::new(),
        rooms: rooms.clone(),
        outlines: outlines.clone(),
        route: Vec::new(),
        floor_plan,
    };
    Ok(conclude(method, site, &prepared, &room_of, taught))
}

/// The runs in each form that teaching needs, by the same index.
pub struct Prepared<'a> {
    given: &'a [Run],
    pub image_sizes: Vec<Size>,
    /// With their time offsets settled.
    timed: Vec<Run>,
    keyframes: Vec<Vec<usize>>,
    /// The keyframes alone.
    pub runs: Vec<Run>,
}

impl<'a> Prepared<'a> {
    pub fn new(given: &'a [Run], image_sizes: Vec<Size>, timed: Vec<Run>, keyframes: Vec<Vec<usize>>) -> Self {
        let runs = timed.iter().zip(&keyframes).map(|(run, kept)| run.select(kept.clone())).collect();
        Self { given, image_sizes, timed, keyframes, runs }
    }
}

/// Enters the runs in the site's records, and makes the map.
pub fn conclude(
    method: &'static dyn Method,
    mut site: Site,
    prepared: &Prepared,
    room_of: &dyn Fn(FrameId) -> Option<usize>,
    taught: Taught,
) -> Teaching {
    let (Prepared { given, image_sizes, timed, keyframes, runs }, mut left_out) = (prepared, Vec::new());
    for (index, (run, findings)) in runs.iter().zip(&taught.runs).enumerate() {
        let trusted = (0..run.frames.len()).filter(|frame| findings.rejected_poses.binary_search(frame).is_err());
        site.route.extend(trusted.filter_map(|frame| {
            let position = run.frames[frame].map_from_base?.translation.vector.into();
            Some(Waypoint { position, room: room_of(FrameId { run: index, frame }) })
        }));
        site.runs.push(record(&timed[index], run.frames.len(), findings, image_sizes[index]));
        let entry = |frame: usize, cause: &str| LeftOutFrame {
            frame: keyframes[index][frame],
            image: run.frames[frame].image.clone(),
            cause: cause.into(),
        };
        left_out.push(LeftOut {
            warnings: run.warnings[given[index].warnings.len()..].iter().chain(&findings.warning).cloned().collect(),
            unreadable: findings.unreadable.iter().map(|(frame, cause)| entry(*frame, cause)).collect(),
            rejected_poses: findings
                .rejected_poses
                .iter()
                .map(|&frame| entry(frame, "the images contradict its pose"))
                .collect(),
        });
    }
    let quality = Quality::of(runs, &taught.trials, site.pose_kind, site.floor_plan.as_ref());
    Teaching { map: Map { method, site: Arc::new(site), model: taught.model }, left_out, quality }
}

/// An outline that holds a frame's pose overrules its own label.
fn label<'a>(outlines: &'a [Outline], frame: &'a Frame) -> Option<&'a String> {
    let outline = frame.map_from_base.and_then(|pose| Outline::nearest(outlines, pose.translation.vector.xy().into()));
    outline.map(|(outline, _)| &outline.room).or(frame.room.as_ref())
}

fn record(run: &Run, keyframes: usize, findings: &RunFindings, image_size: Size) -> TaughtRun {
    TaughtRun {
        image_size,
        given: run.calibration,
        camera: findings.camera,
        mount_height_known: findings.mount_height_known,
        frames: run.frames.len(),
        keyframes: Some(keyframes),
        time_offset_s: run.time_offset_s,
        without_pose: run.frames.iter().filter(|frame| frame.map_from_base.is_none()).count(),
        unreadable: findings.unreadable.len(),
        rejected_poses: findings.rejected_poses.len(),
        pose_noise: findings.pose_noise,
    }
}
