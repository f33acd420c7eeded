//! Locating: from one image to a pose, or a refusal.

mod evidence;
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
const MAX_PLACES: usize = 6;
/// After a fix with this much support, only places with this share of the best likeness are tried.
const STRONG_SUPPORT: f32 = 70.0;
const RIVAL_LIKENESS: f32 = 0.6;
/// A rival is sought hard enough to find it if it has the best fix's blind inliers divided by this.
const RIVAL_INLIER_DIVISOR: usize = 5;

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
        let fixes = search_places(map, sightings, &stance, &mut search.ranked, solver);
        Verdict { candidates: judge::judge(map, fixes), room_scores }
    }
}

/// Tries the shortlist's places in turn. A good fix does not end the search while a place nearly as alike remains.
fn search_places(
    map: &LandmarkMap,
    sightings: &Sightings,
    stance: &Stance,
    shortlist: &mut Vec<(f32, usize)>,
    solver: &mut Solver,
) -> Vec<Fix> {
    let (mut fixes, best_likeness) = (Vec::<Fix>::new(), shortlist.first().map_or(0.0, |&(likeness, _)| likeness));
    for _ in 0..MAX_PLACES {
        let Some(place) = places::take_place(map, shortlist, &mut solver.landmarks) else { break };
        let best = fixes.iter().max_by(|a, b| a.evidence.support.total_cmp(&b.evidence.support));
        if best.is_some_and(|best| best.evidence.support > STRONG_SUPPORT)
            && place.likeness < RIVAL_LIKENESS * best_likeness
        {
            break;
        }
        let wanted = best.map_or(0, |best| best.blind_inliers / RIVAL_INLIER_DIVISOR);
        fixes.extend(dispatch!(Level::new(), simd => solver.fix(simd, map, sightings, stance, &place, wanted)));
    }
    fixes
}
