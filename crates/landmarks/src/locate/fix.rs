//! Tries to place the query at one place: matches blind, solves, then matches again by the pose.

use super::evidence::{self, Evidence, Inlier};
use super::guided::Guided;
use super::matches::Matches;
use super::places::{LandmarkSet, Place};
use super::ransac;
use super::refine::refine;
use super::sightings::{REACH_PX, Sightings};
use super::stance::Stance;
use crate::distinct::Distinct;
use crate::model::{LandmarkMap, REVERSAL_PENALTY};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::Pose;
use hereabouts_vision::Matcher;
use nalgebra::{Matrix6, Vector3};

const MAX_RATIO: f32 = 0.93;
/// Landmarks this close are one corner, taught at two scales or from two sides.
const SAME_PLACE_M: f32 = 0.15;
/// The error at which a match counts half in the final pose.
const SCALE_PX: f32 = 1.0;
const INLIER_PX: f32 = 3.5;
const GUIDED_ROUNDS: usize = 3;
const SETTLED_M: f64 = 0.01;

/// A pose, and the evidence for it.
pub struct Fix {
    pub local_from_base: Pose,
    /// From the scatter of its inliers alone: over position, then rotation, in local axes.
    pub covariance: Matrix6<f64>,
    /// Inliers among the matches picked blind, and among those that the pose guided.
    pub blind_inliers: usize,
    pub inliers: usize,
    pub evidence: Evidence,
}

/// Working memory.
#[derive(Default)]
pub struct Solver {
    pub landmarks: LandmarkSet,
    /// Holds the sightings' codes as its queries.
    pub matcher: Matcher,
    distinct: Distinct,
    /// Each sighting's similarity to the most alike landmark of the place.
    best_blind: Vec<f32>,
    blind: Matches,
    guided: Guided,
}

impl Solver {
    /// `wanted` is the least number of blind inliers that could matter.
    #[simd]
    pub fn fix<S: Simd>(
        &mut self,
        simd: S,
        map: &LandmarkMap,
        sightings: &Sightings,
        stance: &Stance,
        place: &Place,
        wanted: usize,
    ) -> Option<Fix> {
        self.match_blind(map, sightings, place);
        let (mut pose, blind_inliers) = ransac::best_pose(simd, &self.blind, stance, wanted)?;
        self.landmarks.gather_around(map, place, &pose);
        for _ in 0..GUIDED_ROUNDS {
            let before = pose;
            self.guided.search(simd, map, &self.landmarks.members, sightings, &pose);
            pose = refine(simd, &self.guided.matches, pose, SCALE_PX, REACH_PX)?;
            // A pose that hardly moved would find the same matches again.
            if (pose.centre() - before.centre()).norm() < SETTLED_M {
                break;
            }
        }
        if !stance.allows(&pose, 1.0) {
            return None;
        }

        let matches = &self.guided.matches;
        let inliers = matches.inliers(simd, &pose, INLIER_PX);
        let votes = inliers.iter().map(|&inlier| {
            let sighting = usize::from(matches.sightings[inlier]);
            Inlier {
                cell: sightings.cell_of(sightings.all[sighting].point),
                shortfall: self.best_blind[sighting] - self.guided.similarity(sighting),
            }
        });
        let normal = matches.normal(simd, &pose, SCALE_PX, INLIER_PX);
        let (local_from_base, by_step) = stance.local_from_base(&pose);
        Some(Fix {
            local_from_base,
            covariance: by_step * normal.matrix.cholesky()?.inverse() * by_step.transpose() * normal.mean_square_px,
            blind_inliers,
            inliers: inliers.len(),
            evidence: evidence::weigh(sightings, &self.guided.expected, votes),
        })
    }

    fn match_blind(&mut self, map: &LandmarkMap, sightings: &Sightings, place: &Place) {
        self.landmarks.gather(map, place.views.iter().copied());
        let members = &self.landmarks.members;
        let position = |target: usize| map.positions[members[target] as usize];
        let same_place = |a, b| {
            (Vector3::from(position(a)) - Vector3::from(position(b))).norm_squared() < SAME_PLACE_M * SAME_PLACE_M
        };
        let nearest =
            self.matcher.nearest(members.iter().map(|&landmark| &map.codes[landmark as usize]), REVERSAL_PENALTY);
        self.best_blind.clear();
        self.best_blind.extend(nearest.iter().map(|[best, ..]| best.similarity()));
        self.blind.clear();
        for pick in self.distinct.pick(nearest, members.len(), MAX_RATIO, same_place) {
            self.blind.push(pick.query.into(), &sightings.all[usize::from(pick.query)], position(pick.target.into()));
        }
    }
}
