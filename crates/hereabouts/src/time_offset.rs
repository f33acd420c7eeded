//! Finds how far a camera's stamps are from the clock of the poses.
//!
//! The picture slides when the robot turns, and the two start and stop together. For each trial offset, the slides
//! between pairs of frames are fitted as a linear function of the recorded motion; the true offset leaves the least
//! error. That needs no calibration.

use hereabouts_core::timeline::nanoseconds;
use hereabouts_core::{Channels, Image, Placement, Pose, Progress, Run, Trajectory, seeded, stats};
use hereabouts_scenes::{Basis, plain_code};
use hereabouts_vision::{Code, Extractor, Matcher, NO_REVERSAL};
use nalgebra::{Matrix3, SMatrix, SVector, Vector2, Vector3};
use rayon::prelude::*;

const MAX_OFFSET_S: f64 = 1.0;
const COARSE_S: f64 = 0.02;
const FINE_S: f64 = 0.001;
/// So many bursts of so many frames are looked at, each frame at least so long after the last.
const BURSTS: usize = 40;
const BURST_FRAMES: usize = 16;
const FRAME_GAP_S: f64 = 0.15;
const LEAST_PAIRS: usize = 20;
const LEAST_MATCHES: usize = 15;
/// A match counts if its code is this much nearer than that of the third best. The second is often the same corner.
const MAX_RATIO: f32 = 0.5;
/// A slide that the motion misses by this many radians counts half.
const SCALE: f64 = 0.03;
/// The best offset must leave less than this share of the usual one's error.
const CLEAR_SHARE: f64 = 0.7;

/// Two frames' times, and how far the picture slid across and down, and rolled, in radians.
struct Slide {
    times: [f64; 2],
    angles: Vector3<f64>,
}

/// The run with its poses taken at the times that its images show. One whose images come with their own poses, or
/// that has been corrected, is returned as it is.
pub fn synchronise(run: &Run, progress: &dyn Progress) -> Run {
    let has_motion = run.frames.iter().any(|frame| frame.map_from_base.or(frame.odom_from_base).is_some());
    let Some(trajectory) = run.trajectory.as_ref().filter(|_| has_motion) else { return run.clone() };
    match best_offset(&slides(run, progress), &**trajectory) {
        Some(offset_s) => run.clone().retimed(offset_s),
        None => {
            let mut run = Run { trajectory: None, ..run.clone() };
            run.warnings.push(
                "the camera's time offset cannot be measured, for want of turns that start and stop; it is taken as 0"
                    .into(),
            );
            run
        }
    }
}

fn slides(run: &Run, progress: &dyn Progress) -> Vec<Slide> {
    let mut timed =
        Vec::from_iter(run.frames.iter().enumerate().filter_map(|(index, frame)| Some((index, frame.time?))));
    timed.dedup_by(|later, earlier| later.1 - earlier.1 < FRAME_GAP_S);
    let all = Vec::from_iter(timed.chunks(BURST_FRAMES));
    let bursts = Vec::from_iter(stats::spread(all.len(), BURSTS).map(|burst| all[burst]));
    progress.begin("Measuring the camera's time offset", bursts.len());
    let (mut image, mut extractor) = (Image::default(), Extractor::default());
    let sample = stats::spread(timed.len(), 12).flat_map(|index| {
        run.images
            .read(timed[index].0, Channels::Grey, &mut image)
            .map_or(Vec::new(), |()| extractor.extract(&image).descriptors.clone())
    });
    let basis = Basis::learn(&Vec::from_iter(sample), &mut seeded(0));
    let each =
        bursts.par_iter().map_init(<(Image, Extractor, Matcher)>::default, |(image, extractor, matcher), burst| {
            progress.step();
            let views = Vec::from_iter(burst.iter().filter_map(|&(frame, time)| {
                run.images.read(frame, Channels::Grey, image).ok()?;
                let (features, size) = (extractor.extract(image), image.size());
                let focal_px =
                    run.calibration.lens.map_or(0.8 * size.width as f64, |lens| lens.resized(size).focal_px[0]);
                let middle = Vector2::new(size.width as f64, size.height as f64) / 2.0;
                let angles = features
                    .keypoints
                    .iter()
                    .map(|keypoint| ((Vector2::from(keypoint.pixel).cast() - middle) / focal_px).map(f64::atan));
                Some((
                    time,
                    Vec::from_iter(angles),
                    Vec::from_iter(basis.looks(&features.descriptors).iter().map(plain_code)),
                ))
            }));
            Vec::from_iter(views.windows(2).filter_map(|pair| {
                Some(Slide {
                    times: [pair[0].0, pair[1].0],
                    angles: slide(matcher, [&pair[0].1, &pair[1].1], [&pair[0].2, &pair[1].2])?,
                })
            }))
        });
    each.flatten_iter().collect()
}

fn slide(matcher: &mut Matcher, angles: [&[Vector2<f64>]; 2], codes: [&[Code]; 2]) -> Option<Vector3<f64>> {
    (codes[1].len() >= LEAST_MATCHES).then_some(())?;
    matcher.set_queries(codes[0]);
    let nearest = matcher.nearest(codes[1], NO_REVERSAL).iter().zip(angles[0]);
    let clear =
        nearest.filter(|([best, _, third], _)| 1.01 - best.similarity() < MAX_RATIO * (1.01 - third.similarity()));
    let moves = Vec::from_iter(clear.map(|([best, ..], from)| (from, angles[1][best.index()] - from)));
    (moves.len() >= LEAST_MATCHES).then_some(())?;
    // A shift, a roll and a zoom, fitted robustly from the median shift. The zoom is what driving forward does.
    let [across, down] = [0, 1].map(|axis| stats::median(moves.iter().map(|(_, way)| way[axis])).unwrap_or(0.0));
    let mut fit = SVector::<f64, 4>::new(across, down, 0.0, 0.0);
    for scale in [0.1, 0.05, 0.02] {
        let (mut normal, mut target) = (SMatrix::<f64, 4, 4>::identity() * 1e-6, SVector::zeros());
        for (from, way) in &moves {
            let by_fit = SMatrix::<f64, 2, 4>::new(1.0, 0.0, -from.y, from.x, 0.0, 1.0, from.x, from.y);
            let weight = (1.0 + (by_fit * fit - way).norm_squared() / (scale * scale)).powi(-2);
            normal += by_fit.tr_mul(&by_fit) * weight;
            target += by_fit.tr_mul(way) * weight;
        }
        fit = normal.cholesky()?.solve(&target);
    }
    Some(fit.xyz())
}

fn best_offset(slides: &[Slide], trajectory: &dyn Trajectory) -> Option<f64> {
    // Odometry is on the poses' clock too, and free of a localizer's jitter.
    let pose_at = |time: f64| {
        let Placement { map_from_base, odom_from_base, mount } = trajectory.at(nanoseconds(time));
        Some(odom_from_base.or(map_from_base)? * mount.map_or(Pose::identity(), |mount| mount.base_from_optical))
    };
    let turn = |slide: &Slide, offset: f64| {
        Some(pose_at(slide.times[0] + offset)?.inv_mul(&pose_at(slide.times[1] + offset)?).rotation.scaled_axis())
    };
    let slides = Vec::from_iter(
        slides.iter().filter(|slide| [-MAX_OFFSET_S, MAX_OFFSET_S].iter().all(|&offset| turn(slide, offset).is_some())),
    );
    (slides.len() >= LEAST_PAIRS).then_some(())?;
    let trial = |offset: f64| {
        (error(&Vec::from_iter(slides.iter().filter_map(|slide| Some((turn(slide, offset)?, slide.angles))))), offset)
    };
    let search = |middle: f64, step: f64, steps: i32| {
        Vec::from_par_iter((-steps..=steps).into_par_iter().map(|index| trial(middle + step * f64::from(index))))
    };
    let least = |trials: &[(f64, f64)]| trials.iter().copied().min_by(|a, b| a.0.total_cmp(&b.0));
    let coarse = search(0.0, COARSE_S, (MAX_OFFSET_S / COARSE_S) as i32 + 2);
    let (error, offset) = least(&search(least(&coarse)?.1, FINE_S, (COARSE_S / FINE_S) as i32))?;
    let is_clear = error < CLEAR_SHARE * stats::median(coarse.iter().map(|trial| trial.0))?
        && offset.abs() < MAX_OFFSET_S + COARSE_S;
    is_clear.then(|| (offset / FINE_S).round() * FINE_S)
}

/// The mean robust loss of the best linear map from turns to slides.
fn error(pairs: &[(Vector3<f64>, Vector3<f64>)]) -> f64 {
    let mut map: Option<Matrix3<f64>> = None;
    let miss = |map: Matrix3<f64>, (turn, slide): &(Vector3<f64>, Vector3<f64>)| {
        (map * turn - slide).norm_squared() / (SCALE * SCALE)
    };
    for _ in 0..4 {
        let (mut normal, mut target) = (Matrix3::identity() * 1e-4, Matrix3::zeros());
        for pair @ (turn, slide) in pairs {
            let weight = map.map_or(1.0, |map| (1.0 + miss(map, pair)).recip());
            normal += turn * turn.transpose() * weight;
            target += slide * turn.transpose() * weight;
        }
        map = normal.try_inverse().map(|inverse| target * inverse);
    }
    pairs.iter().map(|pair| miss(map.unwrap_or_default(), pair).ln_1p()).sum::<f64>() / pairs.len().max(1) as f64
}
