//! Adds runs to a map that exists, without its recordings. The runs need no poses.

use crate::teach::{Prepared, conclude};
use crate::{Error, Locator, Map, Teaching, image_size, keyframes, rooms, synchronise, track_run};
use hereabouts_core::{Calibration, Estimate, Forgetful, FrameId, Lesson, Progress, Run, Settings, pose, stats};

/// A run is placed if images fix this share of its frames; or, if it has its own poses, this many that agree with them.
const LEAST_FIXED_SHARE: f64 = 0.5;
const LEAST_AGREEING: usize = 10;
const AGREEMENT_M: f64 = 0.3;
/// A pose that odometry has carried until its deviation is this large, in metres, is not taught from.
const MAX_DEVIATION_M: f64 = 0.1;

/// A new map that also knows what `given` shows, such as another light or new furniture. The old one is not changed.
///
/// Each run is placed by tracking it against the map. Its own poses, if it has any, place what tracking cannot.
pub fn extend(map: &Map, given: &[Run], seed: u64, progress: &dyn Progress) -> Result<Teaching, Error> {
    if !map.method.can_extend() {
        return Err(Error::CannotExtend(map.method()));
    }
    given.first().ok_or(Error::NoRuns)?;
    let timed: Vec<Run> = given.iter().map(|run| place(map, run, progress)).collect::<Result<_, _>>()?;
    let keyframes = Vec::from_iter(timed.iter().map(|run| keyframes::choose(run, progress)));
    let prepared =
        Prepared::new(given, timed.iter().map(image_size::usual).collect::<Result<_, _>>()?, timed, keyframes);
    let (site, runs) = (&map.site, &prepared.runs);
    let room_of = |id: FrameId| {
        let frame = &runs[id.run].frames[id.frame];
        let estimate =
            Estimate { map_from_base: frame.map_from_base?, covariance: nalgebra::Matrix6::identity(), inliers: 0 };
        site.rooms.binary_search(&rooms::by_pose(site, &estimate).map(|room| room.name).or(frame.room.clone())?).ok()
    };
    let (pose_kind, image_sizes, settings) = (site.pose_kind, &prepared.image_sizes, &Settings::default());
    let lesson = Lesson {
        runs,
        pose_kind,
        image_sizes,
        rooms: site.rooms.len(),
        room_of: &room_of,
        settings,
        checkpoints: &Forgetful,
        seed,
        progress,
    };
    let taught = map.model.clone().extend(&lesson).ok_or(Error::CannotExtend(map.method()))??;
    Ok(conclude(map.method, (**site).clone(), &prepared, &room_of, taught))
}

/// The run with poses from tracking, and with the camera that tracking used.
fn place(map: &Map, run: &Run, progress: &dyn Progress) -> Result<Run, Error> {
    let mut run = synchronise(run, progress);
    let (answers, frames) = (track_run(map, &run, progress)?, run.frames.len());
    let fixes = || {
        run.frames
            .iter()
            .zip(&answers)
            .filter(|(_, answer)| answer.image_refused.is_none())
            .filter_map(|(frame, answer)| Some((frame, answer.outcome.as_ref().ok()?)))
    };
    let gaps =
        Vec::from_iter(fixes().filter_map(|(frame, fix)| Some(pose::gap(&frame.map_from_base?, &fix.map_from_base).0)));
    let has_own = gaps.len() >= LEAST_AGREEING && stats::quantile(gaps, 0.9).is_some_and(|gap| gap < AGREEMENT_M);
    let fixed = fixes().count();
    if !has_own && (fixed as f64) < LEAST_FIXED_SHARE * frames as f64 {
        return Err(Error::NotPlaced { run: run.name, fixed, frames });
    }
    if let Some(fault) = crate::check_camera(map, &run, &answers).into_iter().next() {
        return Err(Error::CameraOff { run: run.name, fault });
    }
    for (frame, answer) in run.frames.iter_mut().zip(&answers) {
        let tracked = answer
            .outcome
            .as_ref()
            .ok()
            .filter(|fix| fix.covariance[(0, 0)].max(fix.covariance[(1, 1)]) < MAX_DEVIATION_M.powi(2));
        frame.map_from_base = tracked.map(|fix| fix.map_from_base).or(frame.map_from_base.filter(|_| has_own));
    }
    let camera = Locator::new(map, run.calibration).camera(image_size::usual(&run)?);
    run.calibration = Calibration { lens: camera.map(|camera| camera.lens), mount: camera.map(|camera| camera.mount) };
    Ok(run)
}
