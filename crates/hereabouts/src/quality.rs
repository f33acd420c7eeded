//! How good a new map is, without a second drive.

use crate::Bound;
use hereabouts_core::{FloorPlan, Occupancy, Pose, PoseKind, Run, Trial, pose, stats};
use nalgebra::{Point3, Vector2};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

/// A place is a square of this side. A frame taken this near its middle covers its heading there.
const PLACE_M: f64 = 1.0;
const REACH_M: f64 = 1.25;
/// The headings that are told apart.
pub const HEADINGS: usize = 8;
/// A place on the floor plan needs this much room around its middle for a robot to stand there.
const CLEARANCE_M: f64 = 0.25;
/// Floor further than this from the route is taken to be outside what was meant to be taught.
const INTEREST_M: f64 = 4.0;
/// A held-out frame agrees if it is this near its recorded pose, which has its own noise.
const AGREES: Bound = Bound { metres: 0.25, degrees: 5.0 };
/// Twins and advice this near one another are given once.
const SAME_SPOT_M: f64 = 2.0;
const MAX_ADVICE: usize = 5;

/// What teaching can tell of its own map.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quality {
    /// Taught frames that were located without the views of their own metre of the drive.
    pub held_out: usize,
    /// Those within 25 cm and 5 degrees of their recorded poses.
    pub agreeing: usize,
    /// Those that were answered wrongly.
    pub wrong: usize,
    /// The median distance of the answered ones from their recorded poses.
    pub median_m: Option<f64>,
    /// The square metres of floor where the robot may go. Empty for a hand-held camera.
    pub places: Vec<Place>,
    /// Pairs of x and y that look alike.
    pub twins: Vec<[[f64; 2]; 2]>,
    /// Where a full turn would help most, best first.
    pub drive_again: Vec<[f64; 2]>,
}

/// A square metre of floor.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// Its middle's x and y.
    pub middle: [f64; 2],
    /// Whether the base was taught near here facing each way: along x first, then anticlockwise.
    pub headings: [bool; HEADINGS],
    /// Held-out frames here that did not agree.
    pub misses: usize,
}

impl Quality {
    /// The share of all places' headings that were taught.
    pub fn coverage(&self) -> Option<f64> {
        let taught = self.places.iter().flat_map(|place| place.headings).filter(|&taught| taught).count();
        (!self.places.is_empty()).then(|| taught as f64 / (HEADINGS * self.places.len()) as f64)
    }

    pub(crate) fn of(runs: &[Run], trials: &[Trial], kind: PoseKind, floor_plan: Option<&FloorPlan>) -> Option<Self> {
        let recorded = |trial: &Trial| {
            runs[trial.frame.run].frames[trial.frame.frame].rigid_pose(runs[trial.frame.run].calibration.mount)
        };
        let (mut errors, mut misses, mut twins) = (Vec::new(), BTreeMap::new(), Vec::<[Vector2<f64>; 2]>::new());
        for (trial, recorded) in trials.iter().filter_map(|trial| Some((trial, recorded(trial)?))) {
            let error_of = |found: &Pose| {
                let (metres, radians) =
                    pose::gap(&recorded, &if kind == PoseKind::Base { pose::flattened(found) } else { *found });
                Bound { metres, degrees: radians.to_degrees() }
            };
            let error = <&[_; 1]>::try_from(trial.candidates.as_deref().unwrap_or_default())
                .ok()
                .map(|[only]| error_of(&only.map_from_base));
            *misses.entry(place_of(at(&recorded))).or_default() +=
                usize::from(!error.is_some_and(|error| AGREES.holds(error)));
            errors.extend(error);
            for pair in trial
                .lookalikes
                .iter()
                .filter(|other| error_of(other).metres > SAME_SPOT_M / 2.0)
                .map(|other| [at(&recorded), at(other)])
            {
                let is_near = |a: Vector2<f64>, b: Vector2<f64>| (a - b).norm() < SAME_SPOT_M;
                if !twins.iter().any(|&[a, b]| {
                    is_near(a, pair[0]) && is_near(b, pair[1]) || is_near(a, pair[1]) && is_near(b, pair[0])
                }) {
                    twins.push(pair);
                }
            }
        }
        let poses = runs
            .iter()
            .flat_map(|run| &run.frames)
            .filter_map(|frame| frame.map_from_base)
            .filter(|_| kind == PoseKind::Base);
        let places = places(poses, floor_plan, &misses);
        (!trials.is_empty()).then(|| Self {
            held_out: trials.len(),
            agreeing: errors.iter().filter(|&&error| AGREES.holds(error)).count(),
            wrong: errors.iter().filter(|&&error| !Bound::WRONG.holds(error)).count(),
            median_m: stats::median(errors.iter().map(|error| error.metres)),
            twins: twins.iter().map(|pair| pair.map(Into::into)).collect(),
            drive_again: advice(&places),
            places,
        })
    }
}

/// With a floor plan, its open floor near the route; else the places that the route passes through.
fn places(
    poses: impl Iterator<Item = Pose>,
    floor_plan: Option<&FloorPlan>,
    misses: &BTreeMap<[i64; 2], usize>,
) -> Vec<Place> {
    let (mut headings, mut driven) = (BTreeMap::<[i64; 2], [bool; HEADINGS]>::new(), BTreeSet::new());
    for pose in poses {
        let heading =
            (pose::rpy(&pose)[2] / TAU * HEADINGS as f64).round().rem_euclid(HEADINGS as f64) as usize % HEADINGS;
        around(at(&pose), REACH_M).for_each(|place| headings.entry(place).or_default()[heading] = true);
        driven.insert(place_of(at(&pose)));
    }
    let near = floor_plan.into_iter().flat_map(|plan| {
        driven
            .iter()
            .flat_map(|&place| around(middle_of(place), INTEREST_M))
            .filter(|&place| is_open(plan, middle_of(place)))
    });
    let place = |key: [i64; 2]| Place {
        middle: middle_of(key).into(),
        headings: headings.get(&key).copied().unwrap_or_default(),
        misses: misses.get(&key).copied().unwrap_or(0),
    };
    BTreeSet::from_iter(near.chain(driven.iter().copied())).into_iter().map(place).collect()
}

/// Greedily, the places where a turn would make up the most that is lacking around them.
fn advice(places: &[Place]) -> Vec<[f64; 2]> {
    let lack = |place: &Place| place.headings.iter().filter(|&&taught| !taught).count() + 2 * place.misses;
    let lacks = BTreeMap::from_iter(places.iter().map(|place| (place_of(place.middle.into()), lack(place))));
    let gain = |place: &Place| around(place.middle.into(), REACH_M).filter_map(|near| lacks.get(&near)).sum::<usize>();
    let mut ranked = Vec::from_iter(places.iter().filter(|place| 2 * lack(place) >= HEADINGS));
    ranked.sort_by_cached_key(|place| std::cmp::Reverse(gain(place)));
    let mut chosen: Vec<[f64; 2]> = Vec::new();
    for Place { middle, .. } in ranked {
        if chosen.len() < MAX_ADVICE
            && chosen.iter().all(|other| (other[0] - middle[0]).hypot(other[1] - middle[1]) > SAME_SPOT_M)
        {
            chosen.push(*middle);
        }
    }
    chosen
}

fn is_open(plan: &FloorPlan, middle: Vector2<f64>) -> bool {
    let plan_from_map = pose::planar(plan.origin[0], plan.origin[1], plan.origin[2]).inverse();
    (0..9).all(|step| {
        let point = middle + Vector2::new(f64::from(step % 3 - 1), f64::from(step / 3 - 1)) * CLEARANCE_M;
        let cell = plan_from_map * Point3::new(point.x, point.y, 0.0) / plan.resolution_m;
        let inside =
            (0.0..plan.size.width as f64).contains(&cell.x) && (0.0..plan.size.height as f64).contains(&cell.y);
        inside
            && plan.cells.get((plan.size.height - 1 - cell.y as usize) * plan.size.width + cell.x as usize)
                == Some(&Occupancy::Free)
    })
}

fn at(pose: &Pose) -> Vector2<f64> {
    pose.translation.vector.xy()
}

fn place_of(position: Vector2<f64>) -> [i64; 2] {
    position.map(|metres| i64::from((metres / PLACE_M).floor() as i32)).into()
}

fn middle_of(place: [i64; 2]) -> Vector2<f64> {
    Vector2::from(place).map(|index| (index as f64 + 0.5) * PLACE_M)
}

fn around(position: Vector2<f64>, reach_m: f64) -> impl Iterator<Item = [i64; 2]> {
    let ([x, y], steps) = (place_of(position), (reach_m / PLACE_M).ceil() as i64);
    let square = (-steps..=steps).flat_map(move |down| (-steps..=steps).map(move |across| [x + across, y + down]));
    square.filter(move |&place| (middle_of(place) - position).norm() <= reach_m)
}
