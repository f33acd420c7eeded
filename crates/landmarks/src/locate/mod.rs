//! Locating: from one image to a pose, or a refusal.

mod fix;
mod guided;
mod judge;
mod matches;
mod p3p;
mod places;
mod ransac;
mod refine;
mod shortlist;
mod sightings;
mod stance;

use crate::model::LandmarkMap;
use crate::scenes::SceneSearch;
use fearless_simd::{Level, dispatch};
use fix::{Fix, Solver};
use hereabouts_core::{Answerer, Query, Refusal, Verdict};
use hereabouts_vision::Extractor;
use sightings::Sightings;
use stance::Stance;
use std::sync::Arc;

/// An image with fewer keypoints is not searched for.
const MIN_KEYPOINTS: usize = 20;

pub struct Locator {
    map: Arc<LandmarkMap>,
    extractor: Extractor,
    sightings: Sightings,
    search: SceneSearch,
    solver: Solver,
}

impl Locator {
    pub fn new(map: Arc<LandmarkMap>) -> Self {
        let (extractor, sightings, search, solver) = Default::default();
        Self { map, extractor, sightings, search, solver }
    }
}

impl Answerer for Locator {
    fn answer(&mut self, query: &Query) -> Verdict {
        let Self { map, extractor, sightings, search, solver } = self;
        let refuse = |refusal| Verdict { candidates: Err(refusal), room_scores: Vec::new() };
        let Some(camera) = query.camera else { return refuse(Refusal::WrongSize) };
        sightings.fill(map, extractor.extract(query.image), &camera.lens);
        if sightings.all.len() < MIN_KEYPOINTS {
            return refuse(Refusal::Featureless);
        }
        solver.matcher.set_queries(&sightings.codes);
        map.scenes.score(&sightings.codes, &mut solver.matcher, search);
        shortlist::cut(map, &mut search.ranked, query.prior);
        let room_scores = shortlist::room_scores(map, &search.ranked);

        let stance = Stance::new(map.pose_kind, &camera.mount, query.mount_height_known);
        let (mut fixes, mut tried) = (Vec::<Fix>::new(), 0);
        let top = search.ranked.first().map_or(0.0, |x| x.0);
        while let Some(place) = places::take_place(map, &mut search.ranked, &mut solver.landmarks) {
            tried += 1;
            let best = fixes.iter().max_by_key(|fix| fix.inliers);
            if tried > crate::knob("NP", 5.0) as usize || best.is_some_and(|b| b.support() > crate::knob("SURE", 60.0) as usize && place.likeness < crate::knob("LK", 0.6) as f32 * top) {
                break;
            }
            let wanted = best.map_or(0, |best| best.blind_inliers / 2);
            fixes.extend(dispatch!(Level::new(), simd => solver.fix(simd, map, sightings, &stance, &place, wanted)));
        }
        if crate::knob("DBG", 0.0) > 0.0 { eprintln!("FIX {}", fixes.iter().map(|f| f.debug.clone()).collect::<Vec<_>>().join(" | ")); }
        Verdict { candidates: judge::judge(map, fixes), room_scores }
    }
}
