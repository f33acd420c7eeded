//! Looks for each landmark where a pose says it should appear.
//!
//! This finds the matches that were too like others to be picked blind, and shows what a wrong pose fails to find.

use super::matches::Matches;
use super::p3p::OpticalFromLocal;
use super::sightings::Sightings;
use crate::model::LandmarkMap;
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_vision::similarity;
use nalgebra::Vector3;

/// The least cosine between the codes of a match. Unrelated codes scatter around 0 by about 0.2.
const MIN_SIMILARITY: f32 = 0.6;
const NEAREST_M: f32 = 0.1;

/// Working memory, and the outcome of the latest search.
#[derive(Default)]
pub struct Guided {
    /// Each sighting's most similar landmark.
    best: Vec<(f32, Option<u32>)>,
    pub matches: Matches,
    /// The grid cell of each landmark that should be in view.
    pub expected_cells: Vec<u16>,
}

impl Guided {
    #[simd]
    pub fn search<S: Simd>(&mut self, _: S, map: &LandmarkMap, landmarks: &[u32], sightings: &Sightings, pose: &OpticalFromLocal, limit_px: f32) {
        let (rotation, translation) = (pose.rotation.cast::<f32>(), pose.translation.cast::<f32>());
        self.best.clear();
        self.best.resize(sightings.all.len(), (crate::knob("GS", MIN_SIMILARITY as f64) as f32, None));
        self.expected_cells.clear();
        for &landmark in landmarks {
            let seen = rotation * Vector3::from(map.positions[landmark as usize]) + translation;
            let point = [seen.x / seen.z, seen.y / seen.z];
            if seen.z > NEAREST_M && sightings.covers(point) {
                self.expected_cells.push(sightings.cell_of(point) as u16);
                sightings.near(point, limit_px, |index| {
                    let similarity = similarity(&sightings.codes[index], &map.codes[landmark as usize]);
                    if similarity > self.best[index].0 {
                        self.best[index] = (similarity, Some(landmark));
                    }
                });
            }
        }
        self.matches.clear();
        for (index, &(_, landmark)) in self.best.iter().enumerate() {
            if let Some(landmark) = landmark {
                self.matches.push(index, &sightings.all[index], map.positions[landmark as usize]);
            }
        }
    }
}
