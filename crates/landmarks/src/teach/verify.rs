//! Matches neighbouring views, and keeps the matches that one motion near the recorded one explains.

use super::bundle::Bundle;
use super::epipolar::Motion;
use super::least_squares::cauchy_weight;
use super::matching::{Match, PairMatcher};
use super::pairs;
use hereabouts_core::{Progress, stats};
use nalgebra::{Matrix6, Rotation3, Vector3, Vector6};
use rayon::prelude::*;

const MAX_RATIO: f32 = 0.9;
const MIN_MATCHES: usize = 15;
/// The most distinct matches, which the motion is fitted to.
const FITTED: usize = 100;
/// Few enough that no thread is left with a long tail of work.
const PAIRS_A_TASK: usize = 64;
const FIT_STEPS: usize = 7;
/// How far a match may lie from its epipolar line, in pixels of its level.
const LIMIT_PX: f64 = 1.5;
/// Matches this many times further off than is usual for the run contradict the recorded poses.
const MAX_MISS_FACTOR: f64 = 4.0;
const LEAST_MISS_LIMIT: f64 = 0.05;

/// Two views and their verified matches.
pub struct Link {
    pub views: (usize, usize),
    pub matches: Vec<Match>,
}

pub struct Links {
    pub agreeing: Vec<Link>,
    /// Pairs that plainly show the same scene, but not from the recorded poses.
    pub contradicting: Vec<(usize, usize)>,
}

pub fn link_neighbours(bundle: &Bundle, progress: &dyn Progress) -> Links {
    let pairs = pairs::choose(&bundle.local_from_optical);
    progress.begin("Matching neighbouring frames", pairs.len());
    let rays = bundle.rays();
    let outcomes = pairs.par_iter().with_max_len(PAIRS_A_TASK).map_init(PairMatcher::default, |matcher, &views| {
        progress.step();
        verify(bundle, &rays, views, matcher.matches(bundle.views, views, MAX_RATIO))
    });
    let mut links = Links { agreeing: Vec::new(), contradicting: Vec::new() };
    for (outcome, views) in outcomes.collect::<Vec<_>>().into_iter().zip(pairs) {
        match outcome {
            Outcome::Agreeing(matches) => links.agreeing.push(Link { views, matches }),
            Outcome::Contradicting => links.contradicting.push(views),
            Outcome::Unrelated => {}
        }
    }
    links
}

enum Outcome {
    Agreeing(Vec<Match>),
    Contradicting,
    Unrelated,
}

fn verify(
    bundle: &Bundle,
    rays: &[Vec<Vector3<f32>>],
    (first, second): (usize, usize),
    mut matches: Vec<Match>,
) -> Outcome {
    let rays_of = |&[a, b]: &Match| [rays[first][usize::from(a)].cast(), rays[second][usize::from(b)].cast()];
    matches.retain(|found| !rays_of(found).contains(&Vector3::zeros()));
    if matches.len() < MIN_MATCHES {
        return Outcome::Unrelated;
    }
    let recorded = Motion::of(&bundle.local_from_optical[second].inv_mul(&bundle.local_from_optical[first]));
    let (rig, keypoints) = (bundle.rig(second), &bundle.views[second].keypoints);
    let limit =
        |keypoint: u16| LIMIT_PX * f64::from(keypoints[usize::from(keypoint)].scale) / rig.camera.lens.focal_px[0];
    let best: Vec<_> = matches.iter().take(FITTED.min(MIN_MATCHES.max(matches.len() / 2))).map(rays_of).collect();
    let motion = fit(recorded, &best, limit(0));

    let offered = matches.len();
    matches.retain(|found| off_line(&motion, &rays_of(found)).0.abs() < limit(found[1]));
    if matches.len() < MIN_MATCHES.max(offered / 8) {
        return Outcome::Unrelated;
    }
    let miss_limit = LEAST_MISS_LIMIT.max(MAX_MISS_FACTOR * rig.usual_miss.max(bundle.rig(first).usual_miss));
    match recorded.usual_miss(matches.iter().take(FITTED).map(rays_of)) < miss_limit {
        true => Outcome::Agreeing(matches),
        false if matches.len() > offered / 2 => Outcome::Contradicting,
        false => Outcome::Unrelated,
    }
}

/// Moves `motion` to fit the rays, tightening what counts as an outlier down to `limit`. Its translation becomes a unit.
///
/// The recorded poses start it near enough that no random sampling is needed.
fn fit(mut motion: Motion, rays: &[[Vector3<f64>; 2]], limit: f64) -> Motion {
    motion.translation = motion.translation.try_normalize(1e-6).unwrap_or_else(Vector3::x);
    for _ in 0..FIT_STEPS {
        let misses: Vec<_> = rays.iter().map(|rays| off_line(&motion, rays)).collect();
        let scale = stats::median(misses.iter().map(|(miss, _)| miss.abs())).unwrap_or(0.0).max(limit / 3.0);
        // Damping holds the translation where a turn on the spot leaves it free.
        let (mut normal, mut gradient) = (Matrix6::identity() * 4.0 * scale * scale, Vector6::zeros());
        for (&(miss, gain), [first, second]) in misses.iter().zip(rays) {
            let far = motion.rotation * first;
            let by_turn = far.cross(&second.cross(&motion.translation));
            let by_shift = far.cross(second) - motion.translation * (miss / gain);
            let slope = Vector6::new(by_turn.x, by_turn.y, by_turn.z, by_shift.x, by_shift.y, by_shift.z) * gain;
            let weighted = slope * cauchy_weight(miss * miss, scale);
            normal += weighted * slope.transpose();
            gradient += weighted * miss;
        }
        let Some(step) = normal.cholesky().map(|factor| -factor.solve(&gradient)) else { break };
        motion.rotation = Rotation3::new(step.xyz()) * motion.rotation;
        motion.translation = (motion.translation + step.fixed_rows::<3>(3)).normalize();
    }
    motion
}

/// The angle by which the rays miss a common plane (Sampson's error), and the factor that made it an angle.
#[inline]
fn off_line(motion: &Motion, [first, second]: &[Vector3<f64>; 2]) -> (f64, f64) {
    let plane = motion.translation.cross(&(motion.rotation * first));
    let gain = (plane.norm_squared() + motion.translation.cross(second).norm_squared() + 1e-6).sqrt().recip();
    (plane.dot(second) * gain, gain)
}
