//! Tries to place the query at one place: matches blind, solves, then matches again by the pose.

use super::guided::Guided;
use super::matches::Matches;
use super::places::{LandmarkSet, Place};
use super::ransac::{self, LIMIT_PX};
use super::refine::refine;
use super::sightings::{GRID, Sightings};
use super::stance::Stance;
use crate::distinct::Distinct;
use crate::model::LandmarkMap;
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::Pose;
use hereabouts_vision::Matcher;
use nalgebra::{Matrix6, Vector3};

const MAX_RATIO: f32 = 0.95;
/// Landmarks this close are one corner, taught at two scales or from two sides.
const SAME_PLACE_M: f32 = 0.15;
/// The error at which a match counts half in the final pose.
const SCALE_PX: f32 = 1.0;

/// A pose, and the evidence for it.
pub struct Fix {
    pub local_from_base: Pose,
    /// From the scatter of its inliers alone: over position, then rotation, in local axes.
    pub covariance: Matrix6<f64>,
    /// Inliers among the matches picked blind, and among those that the pose guided.
    pub blind_inliers: usize,
    pub inliers: usize,
    /// Which cells of the grid hold an inlier.
    pub cells: Vec<bool>,
    pub debug: String,
}

impl Fix {
    /// The cells that hold an inlier. Unlike a count of inliers, one busy patch cannot run it up.
    pub fn support(&self) -> usize {
        self.cells.iter().filter(|&&held| held).count()
    }
}

/// Working memory.
#[derive(Default)]
pub struct Solver {
    pub landmarks: LandmarkSet,
    /// Holds the sightings' codes as its queries.
    pub matcher: Matcher,
    distinct: Distinct,
    blind: Matches,
    guided: Guided,
}

impl Solver {
    /// `wanted` is the least number of blind inliers that could matter.
    #[simd]
    pub fn fix<S: Simd>(&mut self, simd: S, map: &LandmarkMap, sightings: &Sightings, stance: &Stance, place: &Place, wanted: usize) -> Option<Fix> {
        self.match_blind(map, sightings, place);
        let (mut pose, blind_inliers) = ransac::best_pose(simd, &self.blind, stance, wanted)?;
        self.landmarks.gather_around(map, place, &pose);
        let scale = crate::knob("SC", SCALE_PX as f64) as f32;
        let limit = crate::knob("GL", LIMIT_PX as f64) as f32;
        for _ in 0..crate::knob("GN", 2.0) as usize {
            let before = self.guided.matches.len();
            self.guided.search(simd, map, &self.landmarks.members, sightings, &pose, 1.5 * limit);
            pose = refine(simd, &self.guided.matches, pose, scale, 1.5 * limit)?;
            let _ = before;
        }
        if !stance.allows(&pose, 1.0) {
            return None;
        }

        let matches = &self.guided.matches;
        let inliers = matches.inliers(simd, &pose, limit * crate::knob("IL", 0.75) as f32);
        let mut cells = vec![false; GRID[0] * GRID[1]];
        for &inlier in &inliers {
            cells[sightings.cell_of(sightings.all[usize::from(matches.sightings[inlier])].point)] = true;
        }
        let normal = matches.normal(simd, &pose, scale, limit);
        let local_from_base = stance.local_from_base(&pose);
        // A turn w and a shift s of the scene in optical axes turn the base by -w, and move it by lever x w - s.
        let (local_from_optical, lever) = (pose.rotation.transpose(), stance.lever(&local_from_base, &pose));
        let mut by_step = Matrix6::zeros();
        by_step.fixed_view_mut::<3, 3>(0, 0).copy_from(&(lever.cross_matrix() * local_from_optical));
        by_step.fixed_view_mut::<3, 3>(0, 3).copy_from(&-local_from_optical);
        by_step.fixed_view_mut::<3, 3>(3, 0).copy_from(&-local_from_optical);
        let covariance = by_step * normal.matrix.cholesky()?.inverse() * by_step.transpose() * normal.mean_square_px;
        let mut debug = String::new();
        if crate::knob("DBG", 0.0) > 0.0 {
            let big = |c: usize| (c / 40 / 5) * 8 + c % 40 / 5;
            let (mut e, mut k, mut i) = ([0usize; 48], [0usize; 48], [0usize; 48]);
            self.guided.expected_cells.iter().for_each(|&c| e[big(c as usize)] += 1);
            sightings.all.iter().for_each(|s| k[big(sightings.cell_of(s.point))] += 1);
            inliers.iter().for_each(|&n| i[big(sightings.cell_of(sightings.all[usize::from(matches.sightings[n])].point))] += 1);
            let both = (0..48).filter(|&c| e[c] >= 4 && k[c] >= 4);
            let t = local_from_base.translation.vector + map.origin; let r = hereabouts_core::pose::rpy(&local_from_base);
            debug = format!("{:.3} {:.3} {:.4} {:.3} {:.3} {:.3} {} {} {} {} {} {} {} {} {} {} {} {:.4} {:.2}", t.x, t.y, r[2], t.z, r[0].hypot(r[1]), place.likeness, self.blind.len(), blind_inliers, inliers.len(), cells.iter().filter(|c| **c).count(), sightings.all.len(), self.guided.expected_cells.len(), both.clone().count(), both.filter(|&c| i[c] > 0).count(), (0..48).filter(|&c| k[c]>=4).count(), i.iter().filter(|c| **c>0).count(), (0..48).map(|c| e[c].min(k[c])).sum::<usize>(), (covariance[(0,0)]+covariance[(1,1)]).sqrt(), normal.mean_square_px);
        }
        Some(Fix { local_from_base, covariance, blind_inliers, inliers: inliers.len(), cells, debug })
    }

    fn match_blind(&mut self, map: &LandmarkMap, sightings: &Sightings, place: &Place) {
        self.landmarks.gather(map, place.views.iter().copied());
        let members = &self.landmarks.members;
        let position = |target: usize| map.positions[members[target] as usize];
        let same_place = |a, b| (Vector3::from(position(a)) - Vector3::from(position(b))).norm_squared() < SAME_PLACE_M * SAME_PLACE_M;
        let nearest = self.matcher.nearest(members.iter().map(|&landmark| &map.codes[landmark as usize]));
        self.blind.clear();
        for pick in self.distinct.pick(nearest, members.len(), crate::knob("QR", MAX_RATIO as f64) as f32, same_place) {
            self.blind.push(pick.query.into(), &sightings.all[usize::from(pick.query)], position(pick.target.into()));
        }
    }
}
