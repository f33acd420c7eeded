//! Locating: from one image to a pose, or a refusal.

mod evidence;
mod fix;
mod guided;
mod judge;
mod level;
mod matches;
mod p3p;
mod places;
mod ransac;
mod refine;
mod shortlist;
mod sightings;
mod stance;

use crate::model::LandmarkMap;
use fearless_simd::{Level, dispatch};
use fix::{Fix, Scene, Solver};
use hereabouts_core::{Answerer, Pose, Query, Refusal, Tie, Verdict};
use hereabouts_scenes::SceneSearch;
use hereabouts_vision::{Code, Extractor};
use nalgebra::{Rotation3, Translation3, UnitQuaternion, Vector3};
use sightings::Sightings;
use stance::Stance;
use std::ops::Range;
use std::sync::Arc;

/// An image with fewer keypoints is not searched for.
const MIN_KEYPOINTS: usize = 20;
const MAX_PLACES: usize = 6;
const LEVEL_PLACES: usize = 8;
/// A fix with this much support, and this share of the best one's, is of a place that looks the same.
const LOOKALIKE_SUPPORT: f32 = 30.0;
const LOOKALIKE_SHARE: f32 = 0.4;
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
    /// Those of the latest image, best first.
    fixes: Vec<Fix>,
}

impl Locator {
    pub fn new(map: Arc<LandmarkMap>) -> Self {
        let (extractor, sightings, search, solver) = Default::default();
        Self { map, extractor, sightings, search, solver, fixes: Vec::new() }
    }

    /// Answers from now on as if these views were not in the map.
    pub fn hide(&mut self, views: Range<usize>) {
        self.solver.landmarks.hidden = views;
    }

    /// The poses that the latest image fitted well, whether or not it could tell them apart.
    pub fn lookalikes(&self) -> Vec<Pose> {
        let least =
            self.fixes.first().map_or(0.0, |best| LOOKALIKE_SHARE * best.evidence.support).max(LOOKALIKE_SUPPORT);
        self.fixes
            .iter()
            .filter(|fix| fix.evidence.support > least)
            .map(|fix| judge::estimate(&self.map, fix).map_from_base)
            .collect()
    }

    /// The code of each of the latest image's keypoints.
    pub fn all_codes(&self) -> Vec<Code> {
        self.sightings.all_codes()
    }
}

impl Answerer for Locator {
    fn ties(&self) -> Option<(Pose, Vec<Tie>)> {
        let (Fix { camera, inliers, .. }, origin) = (self.fixes.first()?, self.map.origin);
        let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(camera.rotation));
        let tie = |&(sighting, local): &(u16, [f32; 3])| {
            Some(Tie {
                pixel: self.sightings.pixel(sighting.into())?,
                position: (origin + Vector3::from(local).cast()).into(),
            })
        };
        Some((
            Pose::from_parts(camera.translation.into(), rotation) * Translation3::from(-origin),
            inliers.iter().filter_map(tie).collect(),
        ))
    }

    fn answer(&mut self, query: &Query) -> Verdict {
        let Self { map, extractor, sightings, search, solver, fixes } = self;
        fixes.clear();
        let refuse = |refusal| Verdict { candidates: Err(refusal), room_scores: Vec::new() };
        let Some(camera) = query.camera else { return refuse(Refusal::WrongSize) };
        let features = extractor.extract(query.image);
        dispatch!(Level::new(), simd => sightings.fill(simd, map, features, &camera.lens));
        if sightings.all.len() < MIN_KEYPOINTS {
            return refuse(Refusal::Featureless);
        }
        solver.matcher.set_queries(&sightings.codes);
        let stance = Stance::new(map.pose_kind, &camera.mount, query.mount_height_known);
        let scene = Scene { map, sightings, stance: &stance };
        let near = |prior| dispatch!(Level::new(), simd => solver.fix_near(simd, scene, prior));
        if let Some(estimate) = query.prior.and_then(near).and_then(|fix| judge::judge_expected(map, &fix)) {
            return Verdict { candidates: Ok(vec![estimate]), room_scores: Vec::new() };
        }
        map.scenes.score(&sightings.codes, &mut solver.matcher, search);
        let mut shortlist = shortlist::of(&search.ranked, &solver.landmarks.hidden);
        let room_scores = shortlist::room_scores(map, &shortlist);

        *fixes = search_places(scene, &mut shortlist.clone(), solver);
        let mut candidates = judge::judge(map, fixes);
        if matches!(candidates, Err(Refusal::Unrecognised | Refusal::WeakMatch)) && stance.level_mount().is_some() {
            search_level(scene, &mut shortlist, solver, fixes);
            candidates = judge::judge(map, fixes);
        }
        Verdict { candidates, room_scores }
    }
}

/// A second, slower try for a hard image.
fn search_level(scene: Scene, shortlist: &mut Vec<(f32, usize)>, solver: &mut Solver, fixes: &mut Vec<Fix>) {
    for _ in 0..LEVEL_PLACES {
        let Some(place) = places::take_place(scene.map, shortlist, &mut solver.landmarks) else { break };
        fixes.extend(dispatch!(Level::new(), simd => solver.fix_level(simd, scene, &place)));
    }
}

/// Tries the shortlist's places in turn. A good fix does not end the search while a place nearly as alike remains.
fn search_places(scene: Scene, shortlist: &mut Vec<(f32, usize)>, solver: &mut Solver) -> Vec<Fix> {
    let (mut fixes, best_likeness) = (Vec::<Fix>::new(), shortlist.first().map_or(0.0, |&(likeness, _)| likeness));
    for _ in 0..MAX_PLACES {
        let Some(place) = places::take_place(scene.map, shortlist, &mut solver.landmarks) else { break };
        let best = fixes.iter().max_by(|a, b| a.evidence.support.total_cmp(&b.evidence.support));
        if best.is_some_and(|best| best.evidence.support > STRONG_SUPPORT)
            && place.likeness < RIVAL_LIKENESS * best_likeness
        {
            break;
        }
        let wanted = best.map_or(0, |best| best.blind_inliers / RIVAL_INLIER_DIVISOR);
        dispatch!(Level::new(), simd => solver.fix(simd, scene, &place, wanted, &mut fixes));
    }
    fixes
}
