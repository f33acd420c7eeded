//! A first calibration of each run's camera, from how well matched rays meet under the recorded poses.
//!
//! It only has to be near: the adjustment finishes it. It is also where poses that cannot be right are caught.

use super::bundle::{Rig, share_heights};
use super::epipolar::Motion;
use super::least_squares::{cauchy_loss, minimise};
use super::lens_fit::RoughLens;
use super::matching::PairMatcher;
use super::pairs;
use super::views::{self, View};
use hereabouts_core::{Camera, Lens, Lesson, Mount, Pose, PoseKind, Run, Size, TeachError, pose, stats};
use nalgebra::{SVector, UnitQuaternion, Vector2, Vector3};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

/// Pairs tried, and matches kept from each.
const PAIRS: usize = 400;
const MATCHES: usize = 20;
/// Only clear matches: nothing geometric has checked them.
const MAX_RATIO: f32 = 0.75;
const MIN_PAIRS: usize = 5;
/// A pair shows the focal length and the vertical if it turns this far, in radians.
const MIN_TURN: f64 = 0.06;
/// The miss at which a match starts to count less, in image widths: in the search, and in the final fit.
const SEARCH_SCALE: f64 = 0.04;
const FIT_SCALE: f64 = 0.01;
/// Guesses that are followed up.
const STARTS: usize = 4;
/// Poses whose rays usually miss by more than this, in radians, do not belong to the images.
const MAX_USUAL_MISS: f64 = 0.08;
/// A given mount further than this from the one found, in radians, is a mistake and not an inaccuracy.
const MAX_MOUNT_ERROR: f64 = 0.45;

/// Matches between two frames, as points of the starting lens.
struct Pair {
    second_from_first: Pose,
    points: Vec<[Vector2<f64>; 2]>,
}

#[derive(Clone, Copy)]
struct Guess {
    lens: RoughLens,
    base_from_optical: Pose,
}

struct Search<'a> {
    run: &'a Run,
    start: Lens,
    pairs: Vec<Pair>,
}

pub fn each_run(lesson: &Lesson, views: &[View]) -> Result<Vec<Rig>, TeachError> {
    lesson.progress.begin("Checking the camera against the poses", lesson.runs.len());
    let rigs = lesson.runs.iter().enumerate().map(|(index, run)| {
        let rig =
            Search::new(run, lesson.image_sizes[index], &views[views::of_run(views, index)], |pose| pose)?.calibrate();
        lesson.progress.step();
        rig
    });
    let mut rigs: Vec<Rig> = rigs.collect::<Result<_, _>>()?;
    share_heights(&mut rigs, |run| lesson.runs[run].calibration.mount.is_some());
    Ok(rigs)
}

/// How far matched rays usually miss, in radians, with the best camera for a run whose poses are read another way.
pub fn miss_if(lesson: &Lesson, views: &[View], run: usize, reread: impl Fn(Pose) -> Pose) -> Option<f64> {
    let search =
        Search::new(&lesson.runs[run], lesson.image_sizes[run], &views[views::of_run(views, run)], reread).ok()?;
    Some(search.usual_miss(&search.best(None).0)).filter(|&miss| miss < MAX_USUAL_MISS)
}

impl<'a> Search<'a> {
    fn new(run: &'a Run, size: Size, views: &[View], reread: impl Fn(Pose) -> Pose) -> Result<Self, TeachError> {
        let poses = Vec::from_iter(views.iter().map(|view| reread(view.local_from_base)));
        let start = run.calibration.lens.unwrap_or_else(|| Lens::pinhole(size, size.width.max(size.height) as f64));
        let all = pairs::choose(&poses);
        let chosen: Vec<_> = stats::spread(all.len(), PAIRS).map(|index| all[index]).collect();
        let pairs = chosen.par_iter().map_init(PairMatcher::default, |matcher, &(first, second)| {
            let point = |view: usize, keypoint: u16| {
                start.unproject(Vector2::from(views[view].keypoints[usize::from(keypoint)].pixel).cast())
            };
            let matches = matcher.matches(views, (first, second), MAX_RATIO);
            let points = matches.iter().filter_map(|&[a, b]| Some([point(first, a)?, point(second, b)?]));
            let second_from_first = poses[second].inv_mul(&poses[first]);
            Pair { second_from_first, points: points.take(MATCHES).collect() }
        });
        let pairs: Vec<Pair> = pairs.filter(|pair| pair.points.len() == MATCHES).collect();
        if pairs.len() < MIN_PAIRS {
            return Err(TeachError::NoOverlap { run: run.name.clone() });
        }
        Ok(Self { run, start, pairs })
    }

    fn calibrate(&self) -> Result<Rig, TeachError> {
        let (run, given) = (self.run, self.run.calibration);
        let known_mount = match run.pose_kind {
            PoseKind::Base => given.mount.map(|mount| mount.base_from_optical),
            PoseKind::Camera => Some(Pose::identity()),
        };
        let turns = self.pairs.iter().filter(|pair| pair.second_from_first.rotation.angle() > MIN_TURN).count();
        if turns < 3 && (given.lens.is_none() || known_mount.is_none()) {
            return Err(TeachError::NeverTurned { run: run.name.clone() });
        }

        let (found, cost) = self.best(known_mount);
        let usual_miss = self.usual_miss(&found);
        let unfit = |evidence| Err(TeachError::PosesDoNotFit { run: run.name.clone(), evidence });
        if let Some(known) = known_mount {
            let (free, free_cost) = self.best(None);
            let better = if free_cost < 0.8 * cost { free } else { found };
            if pose::gap(&better.base_from_optical, &known).1 > MAX_MOUNT_ERROR
                && self.usual_miss(&better) < MAX_USUAL_MISS
            {
                return unfit(mount_advice(&better, run.pose_kind));
            }
        }
        if usual_miss > MAX_USUAL_MISS {
            return unfit(format!(
                "with the best camera, matched points still miss each other by {:.0} degrees; \
                 check that each pose belongs to its image, and that yaw is in radians, anticlockwise",
                usual_miss.to_degrees()
            ));
        }

        let lens = if given.lens.is_some() { found.lens.zoomed(&self.start) } else { found.lens.to_lens(&self.start) };
        let camera = Camera { lens, mount: Mount { base_from_optical: found.base_from_optical } };
        Ok(Rig::new(camera, given.lens, known_mount, run.pose_kind, usual_miss))
    }

    /// The best fit and its cost, from the most promising of a grid of guesses.
    fn best(&self, known_mount: Option<Pose>) -> (Guess, f64) {
        let zooms: &[f64] = if self.run.calibration.lens.is_some() { &[1.0] } else { &[0.35, 0.55, 0.85, 1.3, 2.0] };
        let mounts = known_mount.map_or_else(mount_grid, |mount| vec![mount]);
        let guesses = mounts.iter().flat_map(|&base_from_optical| {
            zooms.iter().map(move |&zoom| Guess { lens: RoughLens { zoom, bend: 0.0 }, base_from_optical })
        });
        let few: Vec<&Pair> = stats::spread(self.pairs.len(), PAIRS / 3).map(|index| &self.pairs[index]).collect();
        let rough_cost = |guess: Guess| {
            let misses = self.misses(&guess, few.iter().copied(), MATCHES / 4, SEARCH_SCALE);
            (guess, misses.iter().map(|miss| cauchy_loss(miss.norm_squared(), 1.0)).sum::<f64>())
        };
        let mut ranked: Vec<_> = guesses.collect::<Vec<_>>().into_par_iter().map(rough_cost).collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked.truncate(STARTS);
        ranked
            .par_iter_mut()
            .for_each(|start| *start = self.fit(start.0, known_mount.is_some(), MATCHES / 4, SEARCH_SCALE));
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.fit(ranked[0].0, known_mount.is_some(), MATCHES, FIT_SCALE)
    }

    fn fit(&self, start: Guess, mount_known: bool, matches: usize, scale: f64) -> (Guess, f64) {
        let (zoom, bend) = if self.run.calibration.lens.is_some() { (0.05, 1e-4) } else { (1.0, 0.1) };
        // Noisy poses shrink the lever that this fit sees, so a known offset is left to the adjustment.
        let (turn, offset) = if mount_known { (0.05, 1e-4) } else { (0.5, 0.1) };
        let moved = |step: &SVector<f64, 7>| Guess {
            lens: RoughLens::within_reason(start.lens.zoom * step[0].exp(), start.lens.bend + step[1]),
            base_from_optical: Pose::from_parts(
                (start.base_from_optical.translation.vector + Vector3::new(step[5], step[6], 0.0)).into(),
                UnitQuaternion::new(step.fixed_rows::<3>(2).into_owned()) * start.base_from_optical.rotation,
            ),
        };
        let deviations = [zoom, bend, turn, turn, turn, offset, offset].into();
        let (step, cost) =
            minimise(deviations, 15, |step| self.misses(&moved(step), self.pairs.iter(), matches, scale));
        (moved(&step), cost)
    }

    /// In units of `scale` image widths: in radians, a longer lens would always look better. Wide lenses all count as
    /// one of 90 degrees, or a focal length of zero would look best of all.
    fn misses<'p>(
        &self,
        guess: &Guess,
        pairs: impl Iterator<Item = &'p Pair>,
        matches: usize,
        scale: f64,
    ) -> Vec<Vector3<f64>> {
        let per_radian = (guess.lens.zoom * self.start.focal_px[0] / self.start.size.width as f64).max(0.5) / scale;
        let mut misses = Vec::with_capacity(pairs.size_hint().0 * matches);
        for pair in pairs {
            let motion = pair.motion(guess);
            misses.extend(pair.rays(guess).take(matches).map(|rays| motion.miss(&rays) * per_radian));
        }
        misses
    }

    /// What two thirds of the pairs stay within, in radians. Straight stretches fit many wrong poses; turns do not.
    fn usual_miss(&self, guess: &Guess) -> f64 {
        let misses = self.pairs.iter().map(|pair| pair.motion(guess).usual_miss(pair.rays(guess)));
        stats::quantile(misses, 0.67).unwrap_or(f64::INFINITY)
    }
}

impl Pair {
    fn motion(&self, guess: &Guess) -> Motion {
        Motion::of(&guess.base_from_optical.inv_mul(&(self.second_from_first * guess.base_from_optical)))
    }

    fn rays(&self, guess: &Guess) -> impl Iterator<Item = [Vector3<f64>; 2]> {
        self.points.iter().map(|&[first, second]| [guess.lens.ray(first), guess.lens.ray(second)])
    }
}

/// Ways to mount a camera, 45 degrees apart, with level and forward first.
fn mount_grid() -> Vec<Pose> {
    let mut mounts = Vec::new();
    for (pitch, rolls) in [(0.0, 4), (1.0, 4), (-1.0, 4), (2.0, 1), (-2.0, 1)] {
        for (roll, yaw) in (0..rolls).flat_map(|roll| (0..8).map(move |yaw| (f64::from(roll), f64::from(yaw)))) {
            let rpy = [roll * FRAC_PI_2, pitch * FRAC_PI_4, yaw * FRAC_PI_4];
            mounts.push(Mount::from_xyz_rpy([0.0; 3], rpy).base_from_optical);
        }
    }
    mounts
}

fn mount_advice(found: &Guess, kind: PoseKind) -> String {
    let (_, [roll, pitch, yaw]) = Mount { base_from_optical: found.base_from_optical }.xyz_rpy(kind);
    let rpy = format!("rpy [{roll:.2}, {pitch:.2}, {yaw:.2}]");
    match kind {
        PoseKind::Base => format!(
            "they would fit a mount with {rpy}, far from the one given; \
             the mount's axes are x forward, y left, z up, and yaw is anticlockwise"
        ),
        PoseKind::Camera => format!(
            "they would fit a camera turned by {rpy}; poses must be camera-to-world, with x right, y down, z forward"
        ),
    }
}
