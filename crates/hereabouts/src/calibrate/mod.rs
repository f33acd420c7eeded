//! Checks a camera against a map, or calibrates it from one.

mod hand_eye;
mod lens;

use crate::{Answer, Error, Locator, Map, image_size, synchronise};
use hereabouts_core::{
    Camera, Channels, Image, LENS_PARAMETERS, Lens, Mount, Pose, PoseKind, Progress, Query, Run, pose, stats,
};
use lens::Shot;
use nalgebra::{UnitQuaternion, Vector3};
use rayon::prelude::*;

/// A run with fewer answers is not checked, and so many of them are looked at again.
const LEAST_ANSWERS: usize = 30;
const CHECKED_FRAMES: usize = 10;
/// What is reported: a focal length off by this share, a pan by these radians, an offset by these metres.
const TOLERATED: (f64, f64, f64) = (0.02, 0.07, 0.15);

/// Frames that each first guess is tried on, that the lens is fitted to, and that the mount is.
const TRIED_FRAMES: usize = 12;
const LENS_FRAMES: usize = 80;
const MOUNT_FRAMES: usize = 1000;
const LEAST_SHOTS: usize = 8;
/// The first guesses: focal lengths as shares of the image's width, and pitches.
const FOCAL_SHARES: [f64; 6] = [0.45, 0.55, 0.68, 0.84, 1.05, 1.3];
const PITCHES: [f64; 5] = [0.0, 0.35, -0.35, 0.7, -0.7];

/// What a run's answers show to be wrong with its calibration or its mount, in plain words. Empty as a rule.
///
/// A wrong mount shows only against odometry.
pub fn check_camera(map: &Map, run: &Run, answers: &[Answer]) -> Vec<String> {
    let fixed = Vec::from_iter(
        (0..answers.len().min(run.frames.len()))
            .filter(|&frame| answers[frame].image_refused.is_none() && answers[frame].outcome.is_ok()),
    );
    let size = run.calibration.lens.map(|lens| lens.size).or_else(|| run.usual_size());
    let camera = size.and_then(|size| Locator::new(map, run.calibration).camera(size));
    let Some(camera) = camera.filter(|_| fixed.len() >= LEAST_ANSWERS) else { return Vec::new() };
    let mut shots = Vec::from_iter(
        shoot(map, run, &camera, stats::spread(fixed.len(), CHECKED_FRAMES).map(|index| fixed[index]))
            .into_iter()
            .map(|shot| shot.1),
    );
    let lens =
        lens::fit(&camera.lens, [0.2, 1e-3, 1e-3, 1e-6, 1e-6], &mut shots).filter(|_| 2 * shots.len() > CHECKED_FRAMES);
    let excess =
        lens.map(|lens| camera.lens.focal_px[0] / lens.focal_px[0] - 1.0).filter(|excess| excess.abs() > TOLERATED.0);
    let of_lens = excess.map(|excess| {
        format!(
            "its focal length is about {:.1}% too {}",
            100.0 * excess.abs(),
            if excess > 0.0 { "long" } else { "short" }
        )
    });

    let both = |&frame: &usize| {
        Some((run.frames[frame].odom_from_base?, pose::flattened(&answers[frame].outcome.as_ref().ok()?.map_from_base)))
    };
    let error = hand_eye::base_from_located(&Vec::from_iter(fixed.iter().filter_map(both)))
        .filter(|_| map.pose_kind() == PoseKind::Base);
    let of_mount = error
        .map(|error| (pose::rpy(&error)[2], error.translation.vector.norm()))
        .filter(|(pan, metres)| pan.abs() > TOLERATED.1 || *metres > TOLERATED.2);
    let of_mount = of_mount.map(|(pan, metres)| {
        format!(
            "by odometry, it is panned {:.1} degrees and sits {:.0} cm from where its mount says",
            pan.to_degrees(),
            100.0 * metres
        )
    });
    of_lens.into_iter().chain(of_mount).collect()
}

/// Finds the lens and the mount of a run's camera, from a map of where it drove and from its odometry. Whatever
/// calibration the run has is only a first guess. The drive must go straight and must turn.
pub fn calibrate(map: &Map, run: &Run, progress: &dyn Progress) -> Result<Camera, Error> {
    let fail = |cause: &str| Error::Uncalibrated { run: run.name.clone(), cause: cause.into() };
    if map.pose_kind() != PoseKind::Base || map.model.points().is_none() {
        return Err(fail("that needs a robot's map of landmarks"));
    }
    if run.frames.iter().all(|frame| frame.odom_from_base.is_none()) {
        return Err(fail("it has no odometry, which shows where the camera sits"));
    }
    let (run, size) = (&synchronise(run, progress), image_size::usual(run)?);
    let some = |count: usize| stats::spread(run.frames.len(), count);
    let lenses = run
        .calibration
        .lens
        .map(|lens| lens.resized(size))
        .into_iter()
        .chain(FOCAL_SHARES.map(|share| Lens::pinhole(size, share * size.width as f64)));
    let mounts =
        run.calibration.mount.into_iter().chain(PITCHES.map(|pitch| Mount::from_xyz_rpy([0.0; 3], [0.0, pitch, 0.0])));
    let guesses = Vec::from_iter(lenses.flat_map(|lens| mounts.clone().map(move |mount| Camera { lens, mount })));
    progress.begin("Trying cameras", guesses.len());
    let ties = |camera: &&Camera| {
        shoot(map, run, camera, some(TRIED_FRAMES)).iter().map(|shot| shot.1.ties.len()).sum::<usize>()
    };
    let mut camera =
        *guesses.iter().inspect(|_| progress.step()).max_by_key(ties).ok_or_else(|| fail("there is no guess"))?;

    progress.begin("Calibrating", 4);
    let loose: [f64; LENS_PARAMETERS] = [0.2, 0.02 * size.width as f64, 0.02 * size.width as f64, 0.1, 0.05];
    for _ in 0..4 {
        let mut shots = Vec::from_iter(shoot(map, run, &camera, some(LENS_FRAMES)).into_iter().map(|shot| shot.1));
        let lens = lens::fit(&camera.lens, loose, &mut shots)
            .filter(|_| shots.len() >= LEAST_SHOTS.max(some(LENS_FRAMES).len() / 5));
        camera = Camera {
            lens: lens.ok_or_else(|| fail("too few of its images are found in the map"))?,
            mount: level_mount(&shots),
        };
        progress.step();
    }
    let level = camera.mount.base_from_optical;
    let both = |(frame, shot): (usize, Shot)| {
        Some((run.frames[frame].odom_from_base?, pose::flattened(&(level * shot.optical_from_map).inverse())))
    };
    let poses = Vec::from_iter(shoot(map, run, &camera, some(MOUNT_FRAMES)).into_iter().filter_map(both));
    let base_from_level = hand_eye::base_from_located(&poses)
        .ok_or_else(|| fail("its odometry does not agree with its images, or it drives too little"))?;
    Ok(Camera { mount: Mount { base_from_optical: base_from_level * level }, ..camera })
}

/// The frames among these that get one pose, whatever the camera's height.
fn shoot(map: &Map, run: &Run, camera: &Camera, frames: impl Iterator<Item = usize>) -> Vec<(usize, Shot)> {
    let start = || (map.model.clone().answerer(), Image::default());
    let frames = Vec::from_iter(frames).into_par_iter().with_min_len(CHECKED_FRAMES / 2);
    let shots = frames.map_init(start, |(answerer, image), frame| {
        run.read_sized(frame, camera.lens.size, Channels::Grey, image).ok()?;
        let camera = Camera { mount: run.frames[frame].mount.unwrap_or(camera.mount), ..*camera };
        let verdict = answerer.answer(&Query { image, camera: Some(&camera), mount_height_known: false, prior: None });
        let (optical_from_map, ties) = answerer.ties().filter(|_| matches!(verdict.candidates.as_deref(), Ok([_])))?;
        Some((frame, Shot { optical_from_map, ties }))
    });
    shots.flatten().collect()
}

/// The camera's usual height and tilt, over a frame on the floor that faces as it does.
fn level_mount(shots: &[Shot]) -> Mount {
    let middle = |value: &dyn Fn(&Shot) -> f64| stats::median(shots.iter().map(value)).unwrap_or(0.0);
    let up = Vector3::from_fn(|axis, _| middle(&|shot| (shot.optical_from_map * Vector3::z())[axis]));
    let upright = pose::link_from_optical().rotation;
    let tilt = UnitQuaternion::rotation_between(&(upright * up), &Vector3::z())
        .unwrap_or(UnitQuaternion::from_euler_angles(std::f64::consts::PI, 0.0, 0.0));
    Mount {
        base_from_optical: Pose::from_parts(
            (Vector3::z() * middle(&|shot| shot.optical_from_map.inverse().translation.z)).into(),
            tilt * upright,
        ),
    }
}
