//! Looks for each landmark where a pose says it should appear.
//!
//! This finds the matches that were too like others to be picked blind, and shows what a wrong pose fails to find.

use super::matches::Matches;
use super::p3p::OpticalFromLocal;
use super::sightings::{REACH_PX, Sighting, Sightings};
use crate::model::{LandmarkMap, REVERSAL_PENALTY};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_vision::similarity;
use nalgebra::Vector3;

/// The least cosine between the codes of a match. Unrelated codes scatter around 0 by about 0.2.
const MIN_SIMILARITY: f32 = 0.45;
const NEAREST_M: f32 = 0.1;

/// Working memory, and the outcome of the latest search.
#[derive(Default)]
pub struct Guided {
    /// The landmarks that should be in view.
    pub expected: Vec<Expected>,
    /// Sightings and landmarks that lie close together.
    close: Vec<(u16, u32)>,
    /// Each sighting's most similar landmark.
    best: Vec<(f32, u32)>,
    pub matches: Matches,
}

#[derive(Clone, Copy, Default)]
pub struct Expected {
    landmark: u32,
    point: [f32; 2],
    pub cell: u16,
}

impl Guided {
    /// Each stage writes always and advances sometimes, since which entries pass cannot be predicted.
    #[simd]
    pub fn search<S: Simd>(
        &mut self,
        _: S,
        map: &LandmarkMap,
        landmarks: &[u32],
        sightings: &Sightings,
        pose: &OpticalFromLocal,
    ) {
        self.project(map, landmarks, sightings, pose);
        self.pair_up(sightings);
        self.best.clear();
        self.best.resize(sightings.all.len(), (MIN_SIMILARITY, 0));
        for &(index, landmark) in &self.close {
            let found =
                similarity(&sightings.codes[usize::from(index)], &map.codes[landmark as usize], REVERSAL_PENALTY);
            let best = &mut self.best[usize::from(index)];
            *best = std::hint::select_unpredictable(found > best.0, (found, landmark), *best);
        }
        self.matches.clear();
        for (index, &(_, landmark)) in self.best.iter().enumerate().filter(|(_, best)| best.0 > MIN_SIMILARITY) {
            self.matches.push(index, &sightings.all[index], map.positions[landmark as usize]);
        }
    }

    /// A matched sighting's similarity to its landmark.
    pub fn similarity(&self, sighting: usize) -> f32 {
        self.best[sighting].0
    }

    #[inline(always)]
    fn project(&mut self, map: &LandmarkMap, landmarks: &[u32], sightings: &Sightings, pose: &OpticalFromLocal) {
        let (rotation, translation, mut count) = (pose.rotation.cast::<f32>(), pose.translation.cast::<f32>(), 0);
        self.expected.resize(landmarks.len(), Expected::default());
        for &landmark in landmarks {
            let seen = rotation * Vector3::from(map.positions[landmark as usize]) + translation;
            let point = [seen.x / seen.z, seen.y / seen.z];
            let (cell, in_view) = sightings.cell_holding(point);
            self.expected[count] = Expected { landmark, point, cell: cell as u16 };
            count += usize::from(in_view & (seen.z > NEAREST_M));
        }
        self.expected.truncate(count);
    }

    #[inline(always)]
    fn pair_up(&mut self, sightings: &Sightings) {
        let mut count = 0;
        self.close
            .resize(self.expected.iter().map(|expected| sightings.around(expected.cell.into()).len()).sum(), (0, 0));
        for &Expected { landmark, point, cell } in &self.expected {
            for &index in sightings.around(cell.into()) {
                let Sighting { point: [u, v], px_per_unit } = sightings.all[usize::from(index)];
                self.close[count] = (index, landmark);
                count += usize::from(
                    ((u - point[0]).powi(2) + (v - point[1]).powi(2)) * px_per_unit * px_per_unit < REACH_PX * REACH_PX,
                );
            }
        }
        self.close.truncate(count);
    }
}
