//! Decides whether a predicted pose can be trusted, and how far.
//!
//! A network gives a pose for any image at all. If that pose is right, the views taught near it look like the image. So
//! an image's *strangeness* is its distance to the most alike of those: between their principal components, plus its
//! own error when it is rebuilt from them. The held-out frames show how error grows with strangeness.
//! A bare wall is strange nowhere, so they also show how much detail an image needs.

use crate::Examples;
use crate::examples::Label;
use hereabouts_core::{ArrayError, Arrays, Estimate, Pose, Refusal, pose, seeded, stats};
use hereabouts_learn::{dot_products, principal_components};
use nalgebra::{Matrix6, Vector6};
use std::collections::HashSet;

const COMPONENTS: usize = 64;
const COMPONENT_SAMPLE: usize = 3000;
/// One taught view is kept in each cell of so many metres and radians.
const CELL: [f64; 2] = [0.25, 0.05];
/// Views this near a pose can vouch for it.
const REACH: [f64; 2] = [1.0, 0.15];
/// Fine detail that the components miss says little of the error, but much of a change of light or place.
const UNEXPLAINED_WEIGHT: f32 = 0.25;
/// An answer is wrong past these, and the held-out frames that are answered may be wrong this often.
const WRONG: [f64; 2] = [0.5, 0.175];
const WRONG_SHARE: f64 = 0.05;
/// The 95th percentiles of the normal distribution's radius in two dimensions, and in one.
const RADIUS_95: [f64; 2] = [2.448, 1.96];

pub struct Guard {
    mean: Vec<f32>,
    /// Unit axes, one after another.
    axes: Vec<f32>,
    /// Each kept view's x, y and yaw, and its components.
    places: Vec<[f64; 3]>,
    codes: Vec<f32>,
    /// The greatest strangeness that is answered.
    limit: f64,
    least_detail: f64,
    /// The deviations in metres and radians for each unit of strangeness.
    deviations: [f64; 2],
    /// The held-out frames within that limit. It is not saved.
    pub vouched: usize,
}

/// A held-out frame, and its errors in metres and radians.
struct Trial {
    strangeness: f64,
    detail: f64,
    errors: [f64; 2],
}

impl Guard {
    /// `predicted` holds the network's pose for each validation frame.
    pub fn fit(examples: &Examples, labels: &[Label], predicted: &[Pose], seed: u64) -> Self {
        let (width, training) = (examples.features.width, &examples.training);
        let sample = Vec::from_iter(stats::spread(training.len(), COMPONENT_SAMPLE).map(|index| training[index]));
        let found = principal_components(examples.select(&sample), width, COMPONENTS, &mut seeded(seed));
        let mut axes = found.axes.concat();
        axes.resize(COMPONENTS * width, 0.0);
        let mut guard = Self {
            mean: found.mean,
            axes,
            places: Vec::new(),
            codes: Vec::new(),
            limit: 0.0,
            least_detail: 0.0,
            deviations: [0.0; 2],
            vouched: 0,
        };
        guard.remember(examples, labels);
        let trials = examples.validation.iter().zip(predicted).filter_map(|(&row, predicted)| {
            let (metres, radians) = pose::gap(predicted, &pose::flattened(&examples.poses[row as usize]));
            let features = examples.select(&[row]);
            Some(Trial {
                strangeness: guard.strangeness(&features, predicted)?,
                detail: detail(&features),
                errors: [metres, radians],
            })
        });
        let trials = trials.collect();
        guard.calibrate(trials);
        guard
    }

    /// Lets these frames, and no others, vouch for the poses near them.
    pub fn remember(&mut self, examples: &Examples, labels: &[Label]) {
        let mut cells = HashSet::new();
        (self.codes, self.places) = Default::default();
        for &(row, ref pose) in labels {
            let place @ [x, y, yaw] = place_of(pose);
            if cells.insert([x / CELL[0], y / CELL[0], yaw / CELL[1]].map(|steps| steps.floor() as i64)) {
                self.codes.extend(self.encode(&examples.select(&[row])).0);
                self.places.push(place);
            }
        }
    }

    fn calibrate(&mut self, mut trials: Vec<Trial>) {
        trials.sort_by(|a, b| a.strangeness.total_cmp(&b.strangeness));
        let bars = (1..=10)
            .filter_map(|step| stats::quantile(trials.iter().map(|trial| trial.detail), 0.05 * f64::from(step)));
        let each = [0.0].into_iter().chain(bars).map(|least| (least, answerable(&trials, least)));
        let (least_detail, answered) = each.rev().max_by_key(|(_, answered)| answered.len()).unwrap_or_default();
        (self.least_detail, self.vouched) = (least_detail, answered.len());
        self.limit = stats::quantile(answered.iter().map(|trial| trial.strangeness), 0.99).unwrap_or(0.0);
        self.deviations = [0, 1].map(|kind| {
            let ratios = answered.iter().map(|trial| trial.errors[kind] / trial.strangeness);
            stats::quantile(ratios, 0.95).unwrap_or(0.0) / RADIUS_95[kind]
        });
    }

    pub fn judge(&self, features: &[f32], map_from_base: Pose) -> Result<Estimate, Refusal> {
        if detail(features) < self.least_detail {
            return Err(Refusal::Featureless);
        }
        let strangeness = self.strangeness(features, &map_from_base).filter(|&strangeness| strangeness <= self.limit);
        // An image that is all but a taught one still has the network's own error.
        let strangeness = strangeness.ok_or(Refusal::Unrecognised)?.max(self.limit / 3.0);
        let [position, yaw] = self.deviations.map(|deviation| (deviation * strangeness).powi(2).max(1e-6));
        let covariance = Matrix6::from_diagonal(&Vector6::new(position, position, 1e-6, 1e-6, 1e-6, yaw));
        Ok(Estimate { map_from_base, covariance, inliers: 0 })
    }

    /// `None` if no view was taught near the pose.
    fn strangeness(&self, features: &[f32], map_from_base: &Pose) -> Option<f64> {
        let ((code, unexplained), [x, y, yaw]) = (self.encode(features), place_of(map_from_base));
        let is_near = |place: &[f64; 3]| {
            let turn = (place[2] - yaw).abs();
            (turn.min(std::f64::consts::TAU - turn) < REACH[1])
                & ((place[0] - x).powi(2) + (place[1] - y).powi(2) < REACH[0].powi(2))
        };
        let near = self.places.iter().zip(self.codes.chunks_exact(COMPONENTS)).filter(|(place, _)| is_near(place));
        let distances = near.map(|(_, taught)| taught.iter().zip(&code).map(|(a, b)| (a - b) * (a - b)).sum::<f32>());
        let distance = distances.min_by(f32::total_cmp)?;
        Some(f64::from(distance + UNEXPLAINED_WEIGHT * unexplained).sqrt().max(1e-3))
    }

    /// The components, and the squared error that they leave.
    fn encode(&self, features: &[f32]) -> (Vec<f32>, f32) {
        let centred = Vec::from_iter(features.iter().zip(&self.mean).map(|(value, mean)| value - mean));
        let (code, squares) = (dot_products(&centred, &self.axes, centred.len()), |values: &[f32]| {
            values.iter().map(|value| value * value).sum::<f32>()
        });
        let unexplained = (squares(&centred) - squares(&code)).max(0.0);
        (code, unexplained)
    }

    pub fn views(&self) -> usize {
        self.places.len()
    }

    pub fn save(&self, arrays: &mut Arrays) {
        arrays.put("guard.mean", self.mean.len(), &self.mean);
        arrays.put("guard.axes", self.mean.len(), &self.axes);
        arrays.put("guard.places", 3, self.places.as_flattened());
        arrays.put("guard.codes", COMPONENTS, &self.codes);
        arrays.put("guard.calibration", 4, &[self.limit, self.least_detail, self.deviations[0], self.deviations[1]]);
    }

    pub fn load(arrays: &Arrays, width: usize) -> Result<Self, ArrayError> {
        let (places, [limit, least_detail, metres, radians]) =
            (arrays.rows("guard.places", None)?, arrays.row("guard.calibration")?);
        Ok(Self {
            mean: arrays.get("guard.mean", Some(1), width)?,
            axes: arrays.get("guard.axes", Some(COMPONENTS), width)?,
            codes: arrays.get("guard.codes", Some(places.len()), COMPONENTS)?,
            places,
            limit,
            least_detail,
            deviations: [metres, radians],
            vouched: 0,
        })
    }
}

/// As many of the trials with this much detail as can be taken, in order, while few enough are wrong.
fn answerable(trials: &[Trial], least_detail: f64) -> Vec<&Trial> {
    let mut detailed = Vec::from_iter(trials.iter().filter(|trial| trial.detail >= least_detail));
    let (mut wrong, mut answered) = (0.0, 0);
    for (index, Trial { errors, .. }) in detailed.iter().enumerate() {
        let right = errors[0] <= WRONG[0] && errors[1] <= WRONG[1];
        wrong += f64::from(!right);
        if right && wrong <= WRONG_SHARE * (index + 1) as f64 {
            answered = index + 1;
        }
    }
    detailed.truncate(answered);
    detailed
}

/// How much the features vary. Values three apart are of the same channel.
fn detail(features: &[f32]) -> f64 {
    features.iter().zip(features.iter().skip(3)).map(|(a, b)| (a - b).abs()).sum::<f32>().into()
}

fn place_of(map_from_base: &Pose) -> [f64; 3] {
    [map_from_base.translation.x, map_from_base.translation.y, pose::rpy(map_from_base)[2]]
}
