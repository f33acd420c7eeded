//! Tries to place the query at one place: matches blind, solves, then matches again by the pose.

use super::evidence::{self, Evidence, Inlier};
use super::guided::Guided;
use super::matches::Matches;
use super::p3p::OpticalFromLocal;
use super::places::{LandmarkSet, Place, VIEWS_A_PLACE, VIEWS_AROUND};
use super::refine::refine;
use super::sightings::{REACH_PX, Sightings};
use super::stance::Stance;
use super::{level, ransac};
use crate::distinct::Distinct;
use crate::model::{LandmarkMap, REVERSAL_PENALTY};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::{Estimate, Pose, pose};
use hereabouts_vision::Matcher;
use nalgebra::{Matrix6, Translation3, Vector3};

const MAX_RATIO: f32 = 0.93;
const LEVEL_RATIO: f32 = 1.0;
/// A fix with less purity and more support than these may be of a repeating pattern. A second fix is sought hard
/// enough to find it if it has the first one's blind inliers divided by this.
const SUSPECT_PURITY: f32 = 0.4;
const SUSPECT_SUPPORT: f32 = 25.0;
const SECOND_DIVISOR: usize = 5;
/// Landmarks this close are one corner, taught at two scales or from two sides.
const SAME_PLACE_M: f32 = 0.15;
/// The error at which a match counts half in the final pose.
const SCALE_PX: f32 = 1.0;
const INLIER_PX: f32 = 3.5;
const GUIDED_ROUNDS: usize = 3;
const SETTLED_M: f64 = 0.01;
/// How far from a prior a pose is sought, in metres and radians: a least, and so many of the prior's deviations. A
/// prior that would need more than the most is no help.
const LEAST_SLACK: [f64; 2] = [0.08, 0.04];
const SLACK_DEVIATIONS: f64 = 3.0;
const MAX_SLACK: [f64; 2] = [0.6, 0.7];

/// A pose, and the evidence for it.
pub struct Fix {
    pub local_from_base: Pose,
    /// From the scatter of its inliers alone: over position, then rotation, in local axes.
    pub covariance: Matrix6<f64>,
    pub camera: OpticalFromLocal,
    /// Inliers among the matches picked blind.
    pub blind_inliers: usize,
    /// Among the matches that the pose guided: each inlier's sighting, and its landmark's position.
    pub inliers: Vec<(u16, [f32; 3])>,
    /// How far the nearest taught view is, in metres with turning counted in.
    pub nearest_view: f32,
    pub evidence: Evidence,
}

/// What a query is solved against.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub map: &'a LandmarkMap,
    pub sightings: &'a Sightings,
    pub stance: &'a Stance,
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
    left_over: Matches,
    guided: Guided,
}

impl Solver {
    /// Adds the place's best fix to `fixes`, and a second if the matches that the first leaves over agree on one, as
    /// they do before a repeating pattern. `wanted` is the least number of blind inliers that could matter.
    #[simd]
    pub fn fix<S: Simd>(&mut self, simd: S, scene: Scene, place: &Place, wanted: usize, fixes: &mut Vec<Fix>) {
        self.landmarks.gather(scene.map, place.views.iter().copied());
        self.match_blind(scene, MAX_RATIO, |_, _| true);
        let Some(first) = ransac::best_pose(simd, &self.blind, scene.stance, wanted) else { return };
        let Some(fix) = self.follow_up(simd, scene, &place.views, first) else { return };
        let is_suspect = fix.evidence.purity < SUSPECT_PURITY && fix.evidence.support > SUSPECT_SUPPORT;
        fixes.push(fix);
        if is_suspect {
            self.left_over.fill_without(&self.blind, &self.blind.inliers(simd, &first.0, 3.0 * ransac::LIMIT_PX));
            if let Some(second) = ransac::best_pose(simd, &self.left_over, scene.stance, first.1 / SECOND_DIVISOR) {
                fixes.extend(self.follow_up(simd, scene, &place.views, second));
            }
        }
    }

    /// As [`Self::fix`], for a base that stands level, with matches that are far less distinct.
    #[simd]
    pub fn fix_level<S: Simd>(&mut self, simd: S, scene: Scene, place: &Place) -> Option<Fix> {
        self.landmarks.gather(scene.map, place.views.iter().copied());
        self.match_blind(scene, LEVEL_RATIO, |_, _| true);
        let found = level::best_pose(simd, &self.blind, scene.stance)?;
        self.follow_up(simd, scene, &place.views, found)
    }

    /// Matches only with the landmarks taught near the prior, and only where they could appear from there.
    #[simd]
    pub fn fix_near<S: Simd>(&mut self, simd: S, scene: Scene, prior: &Estimate) -> Option<Fix> {
        let Scene { map, stance, .. } = scene;
        let expected = Translation3::from(-map.origin) * prior.map_from_base;
        let [metres, radians] = [0, 1].map(|kind| {
            LEAST_SLACK[kind]
                + SLACK_DEVIATIONS * prior.covariance.fixed_view::<3, 3>(3 * kind, 3 * kind).trace().sqrt()
        });
        (metres < MAX_SLACK[0] && radians < MAX_SLACK[1]).then_some(())?;
        let pose = stance.optical_from_local(&expected);
        self.landmarks.gather_around(map, &[], &pose, VIEWS_A_PLACE);
        let (rotation, translation) = (pose.rotation.cast::<f32>(), pose.translation.cast::<f32>());
        self.match_blind(scene, MAX_RATIO, |[u, v], position| {
            let seen = rotation * position + translation;
            (seen - Vector3::new(u, v, 1.0) * seen.z).norm() < metres as f32 + radians as f32 * seen.norm()
        });
        let found = ransac::best_pose(simd, &self.blind, stance, 0)?;
        let fix = self.follow_up(simd, scene, &[], found)?;
        let (moved, turned) = pose::gap(&fix.local_from_base, &expected);
        let own = |first: usize| SLACK_DEVIATIONS * fix.covariance.fixed_view::<3, 3>(first, first).trace().sqrt();
        (moved < (metres + own(0)).min(MAX_SLACK[0]) && turned < radians + own(3)).then_some(fix)
    }

    /// Matches again by a pose and its blind inliers, refines it, and weighs the evidence.
    #[simd]
    fn follow_up<S: Simd>(
        &mut self,
        simd: S,
        scene: Scene,
        views: &[usize],
        found: (OpticalFromLocal, usize),
    ) -> Option<Fix> {
        let (Scene { map, sightings, stance }, (mut pose, blind_inliers)) = (scene, found);
        let nearest_view = self.landmarks.gather_around(map, views, &pose, VIEWS_AROUND);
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
                similarity: self.guided.similarity(sighting),
                shortfall: self.best_blind[sighting] - self.guided.similarity(sighting),
            }
        });
        let normal = matches.normal(simd, &pose, SCALE_PX, INLIER_PX);
        let (local_from_base, by_step) = stance.local_from_base(&pose);
        Some(Fix {
            local_from_base,
            covariance: by_step * normal.matrix.cholesky()?.inverse() * by_step.transpose() * normal.mean_square_px,
            blind_inliers,
            inliers: inliers.iter().map(|&inlier| (matches.sightings[inlier], matches.position(inlier))).collect(),
            camera: pose,
            nearest_view,
            evidence: evidence::weigh(sightings, &self.guided.expected, votes),
        })
    }

    /// Matches with the gathered landmarks. `could_be` is given a sighting's point and a landmark's position.
    fn match_blind(&mut self, scene: Scene, max_ratio: f32, could_be: impl Fn([f32; 2], Vector3<f32>) -> bool) {
        let Scene { map, sightings, .. } = scene;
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
        for pick in self.distinct.pick(nearest, members.len(), max_ratio, same_place) {
            let (sighting, position) = (&sightings.all[usize::from(pick.query)], position(pick.target.into()));
            if could_be(sighting.point, position.into()) {
                self.blind.push(pick.query.into(), sighting, position);
            }
        }
    }
}
